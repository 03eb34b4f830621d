hwcount(1)
