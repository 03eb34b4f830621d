command_sources += files(
  'child.c',
  'command_line.c',
  'environment.c',
  'exec.c',
  'executable.c',
  'incidental_variables.c',
  'input.c',
  'signals.c',
  'spawner.c',
  'stack_padding.c',
)
