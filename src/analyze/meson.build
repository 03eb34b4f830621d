command_sources += files(
  'check.c',
  'compare.c',
  'comparison.c',
  'conditions.c',
  'diff.c',
  'functions.c',
  'limits.c',
  'merge.c',
  'merge_remarks.c',
  'merge_samples.c',
  'repeatable.c',
  'suite.c',
)
