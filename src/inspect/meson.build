command_sources += files(
  'doctor.c',
  'list.c',
)
