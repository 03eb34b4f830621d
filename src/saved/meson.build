command_sources += files(
  'file.c',
  'profile.c',
  'stat.c',
  'stat_read.c',
)
