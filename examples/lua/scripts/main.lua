local greet = require "greeter"

greet(... or "world")
