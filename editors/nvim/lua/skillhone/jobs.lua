-- The on-demand jobs: their subcommands of :Skillhone, and how their lenses, progress and reports are shown.
local M = { commands = {} }

--- What may follow each subcommand that takes a scope.
M.scopes = {
  routing = { "query", "plugin", "workspace" },
  overlap = { "plugin", "workspace" },
  suite = { "plugin", "workspace" },
}

local function execute(command, argument)
  local attached = vim.lsp.get_clients({ name = "skillhone", bufnr = 0 })[1]
  local client = attached or vim.lsp.get_clients({ name = "skillhone" })[1]
  if not client then
    return vim.notify("skillhone is not running. Open a skill or an agent first.", vim.log.levels.WARN)
  end
  -- From another buffer, such as a report, only a command about the whole workspace makes sense.
  if attached then
    argument.uri = vim.uri_from_bufnr(0)
  elseif argument.scope ~= "workspace" then
    return vim.notify("skillhone: open a skill, its evals or an eval case first.", vim.log.levels.WARN)
  end
  client:exec_cmd({ title = command, command = "skillhone." .. command, arguments = { argument } })
end

for name, command in pairs({ routing = "runRouting", overlap = "checkOverlap", suite = "runSuite" }) do
  M.commands[name] = function(scope)
    if scope ~= "" and not vim.list_contains(M.scopes[name], scope) then
      local scopes = table.concat(M.scopes[name], ", ")
      vim.notify((":Skillhone %s takes nothing, or one of: %s"):format(name, scopes), vim.log.levels.ERROR)
    else
      execute(command, scope == "query" and { line = vim.fn.line(".") - 1 } or { scope = scope })
    end
  end
end

function M.commands.transcript(session)
  execute("transcriptReport", { scope = "workspace", session = session })
end

function M.commands.suggest()
  execute("suggestQueries", {})
end

function M.commands.tune()
  execute("improveDescription", {})
end

function M.commands.test()
  execute("runCases", {})
end

--- A subcommand that takes some text, and asks for it if it is left out.
local function with_query(command, prompt)
  local function send(query)
    if query and query ~= "" then
      execute(command, { scope = "workspace", query = query })
    end
  end
  return function(query)
    if query == "" then
      vim.ui.input({ prompt = prompt }, send)
    else
      send(query)
    end
  end
end

M.commands.which = with_query("whichSkills", "A prompt that a user might type: ")
M.commands.try = with_query("tryCall", "A tool call, such as Bash(git push -f): ")

function M.commands.cancel()
  for _, client in ipairs(vim.lsp.get_clients({ name = "skillhone" })) do
    client:exec_cmd({ title = "Cancel", command = "skillhone.cancelJobs" })
  end
end

local codelens = vim.lsp.codelens

function M.show_lenses(event)
  if codelens.enable then
    return codelens.enable(true, { bufnr = event.buf })
  end
  -- Neovim 0.11 leaves the refreshing to plugins.
  local function refresh()
    codelens.refresh({ bufnr = event.buf })
  end
  local group = vim.api.nvim_create_augroup("skillhone.lenses." .. event.buf, {})
  local edits = { "InsertLeave", "TextChanged" }
  vim.api.nvim_create_autocmd(edits, { group = group, buffer = event.buf, callback = refresh })
  refresh()
end

--- Neovim 0.11 has no handler for this, and that of 0.12 skips a buffer once it has been edited.
function M.refresh_lenses(_, _, context)
  for buffer in pairs(vim.lsp.get_client_by_id(context.client_id).attached_buffers) do
    if not codelens.enable then
      codelens.refresh({ bufnr = buffer })
    elseif codelens.is_enabled({ bufnr = buffer }) then
      codelens.enable(false, { bufnr = buffer })
      codelens.enable(true, { bufnr = buffer })
    end
  end
  return vim.NIL
end

function M.show_progress(event)
  local value = event.data.params.value
  local text = value.kind == "end" and "" or ("%s %s (:Skillhone cancel)"):format(value.title, value.message or "")
  -- A longer line would wait for a key.
  vim.api.nvim_echo({ { vim.fn.strcharpart(text, 0, vim.v.echospace) } }, false, {})
end

--- A report opens to the right, and is read again if it is open already.
function M.show_document(err, params, context)
  if not params.takeFocus then
    local buffer = vim.uri_to_bufnr(params.uri)
    if #vim.fn.win_findbuf(buffer) == 0 then
      vim.api.nvim_open_win(buffer, false, { split = "right" })
    end
    vim.cmd.checktime(tostring(buffer))
  end
  return vim.lsp.handlers["window/showDocument"](err, params, context)
end

return M
