common_sources += files(
  'compat.c',
  'elfutils.c',
  'files.c',
  'host.c',
  'jansson_loader.c',
  'machine.c',
  'memory_limits.c',
  'pfm.c',
  'pmu.c',
  'simulator.c',
  'tasks.c',
  'tracefs.c',
)
