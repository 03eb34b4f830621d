common_sources += files(
  'elfutils.c',
  'files.c',
  'host.c',
  'machine.c',
  'pfm.c',
  'pmu.c',
  'simulator.c',
  'tasks.c',
  'tracefs.c',
)
