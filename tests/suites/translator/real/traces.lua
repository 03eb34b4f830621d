-- Hot loops with side exits, coroutines, errors and a foreign call, for LuaJIT's compiler.
local ffi = require("ffi")
ffi.cdef("int abs(int);")

local function sum_to(n)
    local sum = 0
    for i = 1, n do
        sum = sum + (i % 3 == 0 and ffi.C.abs(-i) or #tostring(i))
    end
    return sum
end

local next_sum = coroutine.wrap(function()
    for n = 1, math.huge do
        coroutine.yield(sum_to(200 * n))
    end
end)
for _ = 1, 3 do
    print(next_sum(), pcall(error, "caught"))
    jit.flush()
end
print("compiled", sum_to(1000), require("jit.util").traceinfo(1) ~= nil)
