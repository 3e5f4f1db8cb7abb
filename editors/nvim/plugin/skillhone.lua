if vim.fn.has("nvim-0.11") == 0 then
  return vim.notify_once("skillhone needs Neovim 0.11 or later", vim.log.levels.WARN)
end

vim.lsp.enable("skillhone")
local group = vim.api.nvim_create_augroup("skillhone", {})

-- Neovim passes over a server whose program is missing, with a word only in its log.
vim.api.nvim_create_autocmd("FileType", {
  group = group,
  pattern = vim.lsp.config.skillhone.filetypes,
  callback = function(event)
    local problem = require("skillhone").missing_program()
    local path = vim.fs.normalize(vim.api.nvim_buf_get_name(event.buf))
    if problem and require("skillhone.project").may_be_ours(path) then
      vim.notify_once(problem, vim.log.levels.WARN)
    end
  end,
})

for event, handler in pairs({ LspAttach = "show_lenses", LspProgress = "show_progress" }) do
  vim.api.nvim_create_autocmd(event, {
    group = group,
    callback = function(it)
      local client = vim.lsp.get_client_by_id(it.data.client_id)
      if client and client.name == "skillhone" then
        require("skillhone.jobs")[handler](it)
      end
    end,
  })
end

local function names()
  return vim.fn.sort(vim.tbl_keys(require("skillhone").commands))
end

vim.api.nvim_create_user_command("Skillhone", function(call)
  local name, rest = call.args:match("^(%S*)%s*(.-)%s*$")
  local command = require("skillhone").commands[name]
  if command then
    command(rest)
  else
    vim.notify(":Skillhone takes one of: " .. table.concat(names(), ", "), vim.log.levels.ERROR)
  end
end, {
  nargs = "?",
  desc = "Run a skillhone command",
  complete = function(typed, line)
    local name = line:match("Skillhone%s+(%S+)%s")
    return vim.tbl_filter(function(word)
      return vim.startswith(word, typed)
    end, name and (require("skillhone.jobs").scopes[name] or {}) or names())
  end,
})
