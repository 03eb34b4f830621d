hwcount-events(7)
