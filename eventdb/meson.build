# A table may refer to the CPUs and reasons of those before it.
tables = files('cpus.txt', 'encodings.txt', 'generic.txt', 'p4.txt', 'merced.txt', 'l2unit.txt',
  'presets.txt', 'metrics.txt', 'topdown.txt', 'sim.txt', 'selftest.txt')

eventdb = custom_target('eventdb',
  input: tables,
  output: ['eventdb.c', 'papi_presets.h'],
  command: [find_program('python3'), '-B', meson.current_source_dir() / 'compiler', '@OUTPUT@',
    '@INPUT@'],
  depend_files: files('compiler/__main__.py', 'compiler/check.py', 'compiler/cpus.py',
    'compiler/emit.py', 'compiler/model.py', 'compiler/reader.py', 'compiler/source.py'),
  install: true,
  install_dir: [false, get_option('includedir') / 'hwcount-papi'])

core_table = custom_target('core_table',
  input: ['core.txt', host_machine.cpu_family() == 'aarch64' ? 'core-arm64.txt' : []],
  output: 'core_table.h',
  command: [find_program('python3'), '-B', files('compiler/core.py'), '@INPUT@'],
  depend_files: files('compiler/source.py'),
  capture: true)
core_table_includes = include_directories('.')
