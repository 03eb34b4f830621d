common_sources += files(
  'descriptors.c',
  'open.c',
  'read.c',
  'reading_table.c',
  'ring.c',
  'self_counters.c',
  'thread_exits.c',
)
