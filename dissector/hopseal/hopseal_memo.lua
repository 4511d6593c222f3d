-- A table that fills itself from a function, which must not return nil.

return function(make)
  return setmetatable({}, {
    __index = function(known, key)
      local value = make(key)
      known[key] = value
      return value
    end,
  })
end
