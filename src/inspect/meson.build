command_sources += files(
  'doctor.c',
  'known_programs.c',
  'list.c',
  'self_test.c',
)
