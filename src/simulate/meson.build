command_sources += files(
  'allocators.c',
  'code_reader.c',
  'inside.c',
  'journal.c',
  'launch.c',
  'range_server.c',
  'range_table.c',
  'script_ranges.c',
  'segments.c',
)
