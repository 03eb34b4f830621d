command_sources += files(
  'check.c',
  'compare.c',
  'merge.c',
)
