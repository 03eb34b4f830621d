command_sources += files(
  'child.c',
  'environment.c',
  'executable.c',
  'input.c',
  'signals.c',
)
