command_sources += files(
  'check.c',
  'cli.c',
  'compare.c',
  'doctor.c',
  'explain.c',
  'launch.c',
  'list.c',
  'profile_outputs.c',
  'record.c',
  'report.c',
  'stat.c',
  'stat_options.c',
)
