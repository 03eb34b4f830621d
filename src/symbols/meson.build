command_sources += files(
  'address_spaces.c',
  'binary.c',
  'symbol_table.c',
  'unwind.c',
)
