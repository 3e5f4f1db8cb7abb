if vim.fn.has("nvim-0.11") == 0 then
  return vim.notify_once("skillhone needs Neovim 0.11 or later", vim.log.levels.WARN)
end

vim.lsp.enable("skillhone")

-- Neovim passes over a server whose program is missing, with a word only in its log.
vim.api.nvim_create_autocmd("FileType", {
  group = vim.api.nvim_create_augroup("skillhone", {}),
  pattern = vim.lsp.config.skillhone.filetypes,
  callback = function(event)
    local problem = require("skillhone").missing_program()
    local path = vim.fs.normalize(vim.api.nvim_buf_get_name(event.buf))
    if problem and require("skillhone.project").may_be_ours(path) then
      vim.notify_once(problem, vim.log.levels.WARN)
    end
  end,
})

local function names()
  return vim.fn.sort(vim.tbl_keys(require("skillhone").commands))
end

vim.api.nvim_create_user_command("Skillhone", function(call)
  local command = require("skillhone").commands[call.args]
  if command then
    command()
  else
    vim.notify(":Skillhone takes one of: " .. table.concat(names(), ", "), vim.log.levels.ERROR)
  end
end, {
  nargs = "?",
  desc = "Run a skillhone command",
  complete = function(typed)
    return vim.tbl_filter(function(name)
      return vim.startswith(name, typed)
    end, names())
  end,
})
