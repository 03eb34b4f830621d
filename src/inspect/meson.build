command_sources += files(
  'doctor.c',
  'known_programs.c',
  'list.c',
  'self_test.c',
  'simulator_programs.c',
  'simulator_test.c',
)
