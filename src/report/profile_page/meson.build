# The page of --html is joined into one C string.
