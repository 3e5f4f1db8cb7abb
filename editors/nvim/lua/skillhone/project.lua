-- Which files the server is attached to, and in which folder.
local M = {}

local PATTERNS = {
  "/skill%.md$",
  "/%.claude/",
  "/claude%.md$",
  "/claude%.local%.md$",
  "/%.mcp%.json$",
  "/agents/.*%.md$",
  "/commands/.*%.md$",
  "/hooks/hooks%.json$",
  "/evals/evals%.json$",
  "/skillhone%.toml$",
}

--- A manifest can give any name to a plugin's files, so the server has the last word.
function M.may_be_ours(path)
  return vim.iter(PATTERNS):any(function(pattern)
    return path:lower():find(pattern) ~= nil
  end) or vim.fs.root(path, { ".claude-plugin", "SKILL.md" }) ~= nil
end

--- The repository, else the outermost marketplace, plugin or project. Never the whole home folder.
function M.root(path)
  local home = vim.fs.normalize("~")
  local root
  for folder in vim.fs.parents(path) do
    local function has(name)
      return vim.uv.fs_stat(vim.fs.joinpath(folder, name)) ~= nil
    end
    if folder == home then
      break
    elseif has(".git") or folder == home .. "/.claude" then
      return folder
    elseif has(".claude-plugin") or has(".claude") or has("skillhone.toml") then
      root = folder
    end
  end
  return root
end

--- On Linux, Neovim watches a tree well only through inotifywait.
function M.can_watch()
  return vim.fn.has("linux") == 0 or vim.fn.executable("inotifywait") == 1
end

return M
