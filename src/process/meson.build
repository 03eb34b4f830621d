command_sources += files(
  'child.c',
  'executable.c',
  'signals.c',
)
