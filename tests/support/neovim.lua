-- What the Lua in a Neovim test can call.

NOTICES = {}
vim.notify = function(message)
  table.insert(NOTICES, message)
end

vim.lsp.handlers["window/showMessage"] = function(_, params)
  vim.notify(params.message)
end

--- Waits until `probe` gives a true value, and returns it.
function WaitFor(what, probe)
  local value
  local came = vim.wait(30000, function()
    value = probe()
    return value and true or false
  end, 10)
  local messages = vim.tbl_map(function(it)
    return it.message
  end, vim.diagnostic.get())
  assert(came, ("timed out waiting for %s: %s"):format(what, vim.inspect({ NOTICES, messages })))
  return value
end

function Client()
  return vim.lsp.get_clients({ name = "skillhone", bufnr = 0 })[1]
end

function Open(path)
  vim.cmd.edit(vim.fn.fnameescape(path))
  return WaitFor("the server", Client)
end

function Text()
  return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\n") .. "\n"
end

--- Puts the cursor on the first character of `text`.
function GoTo(text)
  vim.api.nvim_win_set_cursor(0, { 1, 0 })
  assert(vim.fn.search("\\V" .. text, "c") > 0, "no " .. text)
end

--- The text under each error and warning in a file.
function Underlined(path)
  local buffer = vim.fn.bufadd(path or vim.api.nvim_buf_get_name(0))
  vim.fn.bufload(buffer)
  return vim.tbl_map(function(it)
    return table.concat(vim.api.nvim_buf_get_text(buffer, it.lnum, it.col, it.end_lnum, it.end_col, {}), "\n")
  end, vim.diagnostic.get(buffer, { severity = { min = vim.diagnostic.severity.WARN } }))
end

function WaitForFindings(count, path)
  return WaitFor(count .. " findings", function()
    local found = Underlined(path)
    return #found == count and found
  end)
end

function FloatText()
  return WaitFor("a floating window", function()
    for _, window in ipairs(vim.api.nvim_list_wins()) do
      if vim.api.nvim_win_get_config(window).relative ~= "" then
        return table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, true), "\n")
      end
    end
  end)
end

--- From now on, answers each question with the option that holds one of these texts, the earlier the better.
ASKED = {}
function Choose(...)
  local wanted = { ... }
  vim.ui.select = function(items, options, on_choice)
    table.insert(ASKED, options.prompt)
    for _, text in ipairs(wanted) do
      for _, item in ipairs(items) do
        if options.format_item(item):find(text, 1, true) then
          return on_choice(item)
        end
      end
    end
    error("no such option in " .. vim.inspect(items))
  end
end

function WaitForNotice(text)
  return WaitFor(text, function()
    return vim.iter(NOTICES):find(function(it)
      return it:find(text, 1, true)
    end)
  end)
end

function WaitForResult(path, text)
  return WaitFor(text, function()
    return vim.iter(vim.diagnostic.get(vim.fn.bufadd(path))):find(function(it)
      return it.message:find(text, 1, true)
    end)
  end)
end

--- The title of the lens that holds this text.
function WaitForLens(text)
  return WaitFor("a lens with " .. text, function()
    for _, it in ipairs(vim.lsp.codelens.get(vim.lsp.codelens.enable and { bufnr = 0 } or 0)) do
      local title = (it.lens or it).command.title
      if title:find(text, 1, true) then
        return title
      end
    end
  end)
end
