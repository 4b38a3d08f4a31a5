-- Uses Neovim as a person would, and writes what it saw to $REPORT as JSON.
local seen = {}

local function wait_for(what, condition)
  local user = coroutine.running()
  for _ = 1, 1800 do
    local value = condition()
    if value then
      return value
    end
    vim.defer_fn(function()
      coroutine.resume(user)
    end, 50)
    coroutine.yield()
  end
  error("gave up waiting for " .. what)
end

local function virtual_text(namespace)
  local id = vim.api.nvim_get_namespaces()[namespace]
  local mark = id and vim.api.nvim_buf_get_extmarks(0, id, 0, -1, { details = true })[1]
  return mark and mark[4].virt_text and mark[4].virt_text[1][1]
end

local scenes = {}

function scenes.scores()
  wait_for("diagnostics", function()
    return #vim.diagnostic.get(0) == 3
  end)
  seen.diagnostics = vim.tbl_map(function(item)
    return { item.lnum, item.col }
  end, vim.diagnostic.get(0))
  seen.lenses = vim.tbl_map(
    function(item)
      return item.lens.command.title
    end,
    wait_for("lenses", function()
      local lenses = vim.lsp.codelens.get({ bufnr = 0 })
      return lenses[1] and lenses[1].lens.command.title:find("3 findings") and lenses
    end)
  )
  vim.api.nvim_win_set_cursor(0, { 1, 8 })
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return action.title:find("Remove unused import") ~= nil
    end,
  })
  wait_for("the fix", function()
    return #vim.diagnostic.get(0) == 2
  end)
  seen.first_line = vim.fn.getline(1)
  seen.score = vim.b.burnish_score
end

function scenes.ghost_text()
  wait_for("the model", function()
    return vim.g.burnish_model == "ready"
  end)
  vim.api.nvim_input("GA")
  seen.ghost = wait_for("ghost text", function()
    return virtual_text("nvim.lsp.inline_completion")
  end)
  local before = vim.fn.getline(".")
  vim.api.nvim_input("<Tab>")
  seen.line = wait_for("Tab", function()
    return vim.fn.getline(".") ~= before and vim.fn.getline(".")
  end)
  vim.api.nvim_input("<Esc>")
end

coroutine.wrap(function()
  local fine, problem = pcall(scenes[vim.env.SCENE])
  seen.problem = not fine and problem or nil
  seen.messages = vim.fn.execute("messages")
  for _, client in ipairs(vim.lsp.get_clients()) do
    client:stop()
  end
  pcall(wait_for, "the server to end", function()
    return #vim.lsp.get_clients() == 0
  end)
  vim.fn.writefile({ vim.json.encode(seen) }, vim.env.REPORT)
  vim.cmd("qall!")
end)()
