#!/usr/bin/env lua
local endings = {
  message = function() error "on line 3" end,
  module = function() require "faulty" end,
  syntax = function() require "malformed" end,
  table = function() error {} end,
  object = function()
    error(setmetatable({}, { __tostring = function() return "an object" end }))
  end,
  nothing = function() error() end,
  number = function() error(42) end,
  exit = function()
    io.write "unflushed"
    os.exit(7)
  end,
  result = function() return 3 end,
  finalizer = function()
    KEPT = newproxy and newproxy(true) or setmetatable({}, { __gc = true })
    getmetatable(KEPT).__gc = function() print "closed" end
  end,
  -- The signal comes from a child, while this process waits in a read.
  interrupt = function()
    io.popen("kill -INT $PPID"):read "*a"
    while true do
      os.time()
    end
  end,
}
local result = endings[...]()
return result
