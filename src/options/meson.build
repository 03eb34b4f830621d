command_sources += files(
  'lists.c',
  'table.c',
  'values.c',
)
