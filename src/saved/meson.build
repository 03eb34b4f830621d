command_sources += files(
  'file.c',
  'profile.c',
  'run_info.c',
  'stat.c',
  'value.c',
)
