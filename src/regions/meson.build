common_sources += files(
  'collect.c',
  'papi_events.c',
  'region_shm.c',
  'tree.c',
)
