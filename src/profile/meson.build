command_sources += files(
  'sampler.c',
  'stacks.c',
  'symbolizer.c',
)
