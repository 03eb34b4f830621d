common_sources += files(
  'evaluate.c',
  'ratios.c',
  'repeats.c',
  'result.c',
  'scale.c',
  'statistics.c',
  'trend.c',
)
