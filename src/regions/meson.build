common_sources += files(
  'region_shm.c',
)
command_sources += files(
  'collect.c',
)
