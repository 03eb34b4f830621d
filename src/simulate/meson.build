command_sources += files(
  'journal.c',
  'launch.c',
)
