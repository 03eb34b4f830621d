command_sources += files(
  'child.c',
  'environment.c',
  'exec.c',
  'executable.c',
  'input.c',
  'signals.c',
  'spawner.c',
)
