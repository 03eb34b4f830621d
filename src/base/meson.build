common_sources += files(
  'arena.c',
  'error.c',
  'map.c',
  'number.c',
  'reason.c',
  'string_buffer.c',
  'suggest.c',
  'text.c',
)
