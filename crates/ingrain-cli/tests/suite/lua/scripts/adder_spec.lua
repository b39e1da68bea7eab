-- A test file for busted, with one case of each verdict.
describe("adder", function()
  it("adds", function() assert.equal(3, require "adder"(1, 2)) end)
  it("fails", function() assert.same({ 1 }, { 2 }) end)
  pending "waits"
end)
