local M = {}

local function check_program()
  local problem = require("skillhone").missing_program()
  local cmd = vim.lsp.config.skillhone.cmd
  if problem then
    vim.health.error(problem)
  elseif type(cmd) == "table" then
    -- Keeps whatever comes before "server", such as `uv run skillhone`.
    local before = vim.list_slice(cmd, 1, vim.fn.index(cmd, "server"))
    local result = vim.system(vim.list_extend(before, { "--version" }), { text = true }):wait(10000)
    if result.code == 0 then
      vim.health.ok(("%s at %s"):format(vim.trim(result.stdout), vim.fn.exepath(cmd[1])))
    else
      vim.health.error(("`%s` fails: %s"):format(table.concat(before, " "), result.stderr))
    end
  end
end

function M.check()
  vim.health.start("skillhone")
  if vim.fn.has("nvim-0.11") == 0 then
    return vim.health.error("skillhone needs Neovim 0.11 or later")
  end
  check_program()
  if require("skillhone.project").can_watch() then
    vim.health.ok("Changes made outside Neovim are seen at once")
  else
    vim.health.warn("Changes made outside Neovim are seen when you open or save a file", "Install inotify-tools")
  end
  local clients = vim.lsp.get_clients({ name = "skillhone" })
  for _, client in ipairs(clients) do
    vim.health.ok("Running in " .. (client.root_dir or "single files"))
  end
  if #clients == 0 then
    vim.health.info("Not running. It starts when you open a skill, agent, command, manifest or settings file.")
  end
end

return M
