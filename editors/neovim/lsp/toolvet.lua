-- For Neovim 0.11 or newer. Copy this file to `lsp/toolvet.lua` in your configuration folder, and add
-- `vim.lsp.enable('toolvet')` to `init.lua`.

---@type vim.lsp.Config
return {
  cmd = { 'toolvet', 'lsp' },
  filetypes = {
    'typescript',
    'typescriptreact',
    'javascript',
    'javascriptreact',
    'python',
    'go',
    'rust',
    'json',
    'jsonc',
    'jsonl',
    'yaml',
    'toml',
  },
  root_markers = { 'toolvet.toml', '.git', 'package.json', 'pyproject.toml', 'go.mod', 'Cargo.toml' },
  settings = { toolvet = { showAdvice = true } },
  on_attach = function(client, buffer)
    if vim.lsp.codelens.enable then -- From 0.12.
      vim.lsp.codelens.enable(true, { bufnr = buffer })
    end
    vim.api.nvim_buf_create_user_command(buffer, 'ToolvetProbe', function()
      client:exec_cmd({ title = 'Probe this server', command = 'toolvet.probe', arguments = { vim.uri_from_bufnr(buffer) } })
    end, { desc = 'Probe the MCP server that toolvet.toml names' })
  end,
}
