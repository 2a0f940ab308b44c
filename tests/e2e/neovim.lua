-- Opens a file that has one finding, plays a scenario on it, sees it clear, and saves.
local setup, file, scenario = arg[1], arg[2], arg[3]

local function await(what, condition)
  assert(vim.wait(30000, condition, 20), ('never saw %s: %s'):format(what, vim.inspect(vim.diagnostic.get())))
end

local function act(title)
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return vim.startswith(action.title, title)
    end,
  })
end

local scenarios = {}

function scenarios.fix(finding)
  local marked = vim.api.nvim_buf_get_text(0, finding.lnum, finding.col, finding.end_lnum, finding.end_col, {})[1]
  assert(finding.code == 'prose-enum' and marked:find('open, closed, archived$'), vim.inspect({ finding, marked }))
  assert(vim.fn.exists(':ToolvetProbe') == 2)
  await('the lenses', function()
    return #vim.lsp.codelens.get({ bufnr = 0 }) == 2
  end)
  act('Add an enum')
end

function scenarios.describe()
  act('Add a description')
  await('the cursor in the gap', function()
    return vim.endswith(vim.api.nvim_get_current_line():sub(1, vim.fn.col('.')), 'description=""')
  end)
  vim.cmd.normal("iThe zone's letter.")
end

function scenarios.turn_off()
  act('Turn off')
end

vim.opt.runtimepath:append(setup)
vim.cmd('filetype on')
vim.lsp.enable('toolvet')
vim.cmd.edit(vim.fn.fnameescape(file))

await('the finding', function()
  return #vim.diagnostic.get(0) == 1
end)
local finding = vim.diagnostic.get(0)[1]
vim.api.nvim_win_set_cursor(0, { finding.lnum + 1, finding.col })
scenarios[scenario](finding)
await('it clear', function()
  return #vim.diagnostic.get(0) == 0
end)
vim.cmd.wall()
