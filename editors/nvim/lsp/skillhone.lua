local jobs = require("skillhone.jobs")
local project = require("skillhone.project")

---@type vim.lsp.Config
return {
  cmd = { "skillhone", "server" },
  filetypes = { "markdown", "json", "jsonc", "yaml", "toml", "sh", "bash", "python", "javascript", "typescript" },
  root_dir = function(buffer, on_dir)
    local path = vim.fs.normalize(vim.api.nvim_buf_get_name(buffer))
    if project.may_be_ours(path) then
      on_dir(project.root(path))
    end
  end,
  handlers = {
    ["window/showDocument"] = jobs.show_document,
    ["workspace/codeLens/refresh"] = jobs.refresh_lenses,
  },
  capabilities = {
    -- `:Skillhone explain` opens the page that a finding links to.
    textDocument = { publishDiagnostics = { codeDescriptionSupport = true } },
    workspace = {
      codeLens = { refreshSupport = true },
      didChangeWatchedFiles = { dynamicRegistration = project.can_watch() },
    },
  },
}
