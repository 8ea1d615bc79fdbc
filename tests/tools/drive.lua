-- Edits the project of lsp.rs in Neovim, and holds each answer of the server to what the source says.
-- Places are found by their text and converted by Neovim, so that the editor is the judge of every position.

local function expect(found, wanted)
  assert(vim.deep_equal(found, wanted), "expected " .. vim.inspect(wanted) .. ", got " .. vim.inspect(found))
end

local function holds(text, part)
  assert(text:find(part, 1, true), "no " .. vim.inspect(part) .. " in " .. vim.inspect(text))
end

local function wait_for(what, condition)
  assert(vim.wait(30000, condition, 10), "waited in vain for " .. what .. ": " .. vim.inspect(vim.diagnostic.get()))
end

local function lines()
  return vim.api.nvim_buf_get_lines(0, 0, -1, true)
end

local function open(name)
  vim.cmd("hide edit " .. vim.fn.fnameescape(name))
  wait_for("the server", function()
    return next(vim.lsp.buf_get_clients(0)) ~= nil
  end)
end

-- Puts the cursor where `|` stands in `pattern`.
local function go_to(pattern)
  local before, after = pattern:match("^(.-)|(.*)$")
  for number, line in ipairs(lines()) do
    local at = line:find(before .. after, 1, true)
    if at then
      return vim.api.nvim_win_set_cursor(0, { number, at - 1 + #before })
    end
  end
  error("no " .. pattern)
end

local function ask(method, extra)
  local params = vim.tbl_extend("force", vim.lsp.util.make_position_params(), extra or {})
  local _, reply = next(assert(vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, 30000)))
  assert(not reply.error, vim.inspect(reply.error))
  return reply.result
end

local function hover(pattern)
  go_to(pattern)
  return ask("hover").contents.value
end

-- Each location as its file's name, its line, and the text from there on.
local function places(locations)
  return vim.tbl_map(function(item)
    return ("%s:%d:%s"):format(vim.fn.fnamemodify(item.filename, ":t"), item.lnum, item.text:sub(item.col, item.col + 7))
  end, vim.lsp.util.locations_to_items(locations, "utf-16"))
end

local function definition(pattern)
  go_to(pattern)
  return places({ ask("definition") })[1]
end

local function references(pattern)
  go_to(pattern)
  return places(ask("references", { context = { includeDeclaration = true } }))
end

local function offers(pattern)
  go_to(pattern)
  return vim.tbl_map(function(item)
    return item.label
  end, ask("completion") or {})
end

local function set_line(number, text)
  vim.api.nvim_buf_set_lines(0, number - 1, number, true, { text })
end

local function wait_for_diagnostics(codes)
  wait_for(vim.inspect(codes), function()
    return vim.deep_equal(codes, vim.tbl_map(function(found)
      return found.code
    end, vim.diagnostic.get()))
  end)
  return vim.diagnostic.get()[1]
end

local function navigate()
  holds(hover("geo::no|rm"), "@ norm Point p → i")
  holds(hover("geo::no|rm"), "The distance along the streets.")
  holds(hover("( desc|ribe"), "result lent from `trip`")
  holds(hover("norm . |trip"), "Trip trip")
  holds(hover("( string_|from"), "@ string_from s raw → String")
  expect(definition("norm . trip |start"), "main.nu:4:start St")
  expect(definition("    |far"), "main.nu:9:far ( ge")
  expect(definition("geo::|norm"), "geo.nu:4:norm Poi")
  expect(definition("`geo|.nu`"), "geo.nu:1:: Point ")
  expect(#references("describe Trip |trip"), 2)
  expect(#references(": Trip |trip @"), 4)
  local points = references("{ geo::|Point start")
  expect(points, { "geo.nu:1:Point { ", "geo.nu:4:Point p ", "main.nu:4:geo::Poi", "main.nu:9:geo::Poi" })
  expect(vim.tbl_map(function(symbol)
    return symbol.name .. #symbol.children
  end, ask("documentSymbol")), { "Trip2", "describe0", "main0" })
end

local function enter_the_library()
  go_to("( string_|from")
  local location = ask("definition")
  holds(places({ location })[1], ":string_f")
  open(vim.uri_to_fname(location.uri))
  holds(hover("@ string_from s raw → String { ( __string_|of"), "@ __string_of")
  open("main.nu")
end

local function diagnose()
  local line = lines()[9]
  set_line(9, (line:gsub("trip start %)$", "trip strat )")))
  local found = wait_for_diagnostics({ "E0307" })
  expect(lines()[found.lnum + 1]:sub(found.col + 1, found.end_col), "strat")
  go_to("|strat")
  local action = ask("codeAction", { range = vim.lsp.util.make_range_params().range, context = { diagnostics = {} } })[1]
  vim.lsp.util.apply_workspace_edit(action.edit, "utf-16")
  expect(lines()[9], line)
  wait_for_diagnostics({})

  set_line(11, "    : Trip moved trip ( string_len . trip name )")
  wait_for_diagnostics({ "E0401" })

  -- It follows its line through an edit of another function, and a change of a callee's body reaches its caller.
  vim.api.nvim_buf_set_lines(0, 5, 6, true, { "@ describe Trip trip → String {", "nothing", "}" })
  wait_for_diagnostics({ "E0204", "E0401" })
  expect(vim.diagnostic.get()[2].lnum, 12)
  set_line(13, "    ( describe trip ) . . trip start x")
  wait_for_diagnostics({ "E0204" })
  set_line(7, ": String name ( mem_dup . trip name ) ( string_free . trip name ) name")
  wait_for("the caller", function()
    return vim.tbl_count(vim.diagnostic.get()) > 0 and vim.diagnostic.get()[1].code == "E0401"
  end)
  vim.api.nvim_buf_set_lines(0, 5, 8, true, { "@ describe Trip trip → String { . trip name }" })
  set_line(11, "    far")
  wait_for_diagnostics({})

  -- An unsaved change to a module shows in its importer, and the module is judged within its program.
  open("geo.nu")
  holds(hover("[A] |items 0"), "( Vec A ) items")
  set_line(4, "@ norm Point p i scale → i { 1 }")
  holds(vim.api.nvim_buf_get_name(wait_for_diagnostics({ "E0304" }).bufnr), "main.nu")
  set_line(4, "@ norm Point p → i { 1 }")
  wait_for_diagnostics({})
  open("main.nu")
end

local function complete_half_typed_code()
  vim.o.virtualedit = "onemore"
  set_line(11, "    : i n + 1 . trip ")
  expect(offers("1 . trip |"), { "start", "name" })
  set_line(11, "    ? > . . other start ")
  expect(offers("other start |"), { "x", "y" })
  holds(hover(". . oth|er"), "Trip other")
  set_line(11, "    ( describe ")
  expect({ unpack(offers("    ( describe |"), 1, 3) }, { "far", "other", "trip" })
  set_line(11, "    ( nurl_println `never closed")
  holds(hover("( describe |trip"), "Trip trip")
  set_line(12, "")
  set_line(11, "    ~ letter [u | 1] { ( g")
  local callees = offers("{ ( g|")
  assert(vim.tbl_contains(callees, "geo::norm") and vim.tbl_contains(callees, "string_get"), vim.inspect(callees))
  assert(not vim.tbl_contains(callees, "far") and not vim.tbl_contains(callees, "__string_of"), vim.inspect(callees))
  set_line(11, "    ~ letter [u | 1] { ( describe le")
  expect(offers("describe le|")[2], "letter")
  set_line(11, "    far  // a ")
  expect(offers("// a |"), {})
  assert(vim.tbl_contains(offers("`stdlib/|core"), "stdlib/std/fs.nu"))
end

local function format()
  local canonical = lines()
  canonical[11], canonical[12] = "    far", "}"
  vim.api.nvim_buf_set_lines(0, 10, 12, true, { "far", "", "   }" })
  set_line(6, "@ describe Trip trip→String{. trip name}")
  local edits = ask("formatting", { options = { tabSize = 4, insertSpaces = true } })
  vim.lsp.util.apply_text_edits(edits, vim.api.nvim_get_current_buf(), "utf-16")
  expect(lines(), canonical)
  wait_for_diagnostics({})
end

local is_right, fault = xpcall(function()
  open("main.nu")
  navigate()
  enter_the_library()
  diagnose()
  complete_half_typed_code()
  format()
end, debug.traceback)
io.stderr:write(is_right and "all answers were right\n" or fault .. "\n")
vim.cmd(is_right and "quitall!" or "cquit")
