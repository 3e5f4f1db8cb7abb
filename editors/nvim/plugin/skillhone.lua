if vim.fn.has("nvim-0.11") == 0 then
  return vim.notify_once("skillhone needs Neovim 0.11 or later", vim.log.levels.WARN)
end

vim.lsp.enable("skillhone")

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
