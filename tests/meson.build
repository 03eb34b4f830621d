cmocka = dependency('cmocka')

executable('unit', files('unit/main.c', 'unit/formula.c', 'unit/number.c', 'unit/scale.c',
    'unit/spec.c', 'unit/statistics.c', 'unit/text.c'), kernel_source,
  dependencies: [core, cmocka])

executable('library-tests', files('library/main.c', 'library/overflow.c', 'library/sets.c',
    'library/threads.c'),
  include_directories: includes,
  link_with: libhwcount,
  dependencies: [cmocka, threads])

# Built only so that the compiler and the linters see them; the tests use an installed copy.
executable('classic', 'library/classic.c', eventdb[1],
  include_directories: [includes, include_directories('../include/papi')],
  link_with: libhwcount)
executable('example', '../examples/loop.c', include_directories: includes, link_with: libhwcount)

executable('hwcount-scripted', main_source, 'scripted/kernel.c', dependencies: core)

subdir('workloads')
subdir('translator')

executable('race', 'bench/race.c')
executable('launcher', 'bench/launcher.c')
executable('reads', 'bench/reads.c',
  include_directories: includes,
  link_with: libhwcount,
  dependencies: cc.find_library('papi'))

if get_option('fuzzer')
  executable('fuzz', 'fuzz/fuzz.c', kernel_source, dependencies: core, link_args: '-fsanitize=fuzzer')
else
  static_library('fuzz', 'fuzz/fuzz.c', dependencies: core)
endif

executable('hwcount-faulty', main_source, kernel_source, 'faults/faults.c',
  dependencies: core,
  link_args: ['-Wl,--wrap=kernel_perf_open,--wrap=kernel_perf_read,--wrap=kernel_perf_enable',
    '-Wl,--wrap=kernel_perf_disable,--wrap=kernel_perf_map,--wrap=kernel_perf_redirect',
    '-Wl,--wrap=kernel_open'])
