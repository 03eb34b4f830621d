command_sources += files(
  'baseline.c',
  'benchmark.c',
  'choose_options.c',
  'defines.c',
  'explanation.c',
  'measure.c',
  'runs.c',
  'suite.c',
  'suite_file.c',
  'variables.c',
  'warnings.c',
  'workers.c',
)
