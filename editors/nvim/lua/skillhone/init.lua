local M = {}

--- Says how to install the server, if its program cannot be found.
function M.missing_program()
  local cmd = vim.lsp.config.skillhone.cmd
  if type(cmd) == "table" and vim.fn.executable(cmd[1]) == 0 then
    return ("`%s` is not a program on PATH. "):format(cmd[1])
      .. "Install it with `uv tool install git+REPOSITORY_URL`, or name it: "
      .. 'vim.lsp.config("skillhone", { cmd = { "/path/to/skillhone", "server" } })'
  end
end

--- The subcommands of :Skillhone.
M.commands = vim.deepcopy(require("skillhone.jobs").commands)

function M.commands.fix()
  vim.lsp.buf.code_action({ apply = true, context = { only = { "source.fixAll.skillhone" }, diagnostics = {} } })
end

function M.commands.explain()
  local row, column = unpack(vim.api.nvim_win_get_cursor(0))
  local page
  for _, diagnostic in ipairs(vim.diagnostic.get(0, { lnum = row - 1 })) do
    local link = vim.tbl_get(diagnostic, "user_data", "lsp", "codeDescription", "href")
    if diagnostic.source == "skillhone" and link and (not page or diagnostic.col <= column) then
      page = vim.uri_to_fname(link)
    end
  end
  if page then
    vim.lsp.util.open_floating_preview(vim.fn.readfile(page), "markdown", { focus_id = "skillhone" })
  else
    vim.notify("skillhone has no finding on this line")
  end
end

function M.commands.restart()
  for _, client in ipairs(vim.lsp.get_clients({ name = "skillhone" })) do
    client:stop()
  end
  vim.wait(2000, function()
    return #vim.lsp.get_clients({ name = "skillhone" }) == 0
  end)
  vim.cmd.doautoall("nvim.lsp.enable FileType")
end

function M.commands.log()
  vim.cmd.split(vim.fn.fnameescape(vim.lsp.log.get_filename()))
end

return M
