cmocka = dependency('cmocka')

unit_sources = files(
  'suites/unit/address_spaces.c',
  'suites/unit/check.c',
  'suites/unit/demangle.c',
  'suites/unit/formula.c',
  'suites/unit/main.c',
  'suites/unit/merge.c',
  'suites/unit/number.c',
  'suites/unit/scale.c',
  'suites/unit/spec.c',
  'suites/unit/statistics.c',
  'suites/unit/text.c',
)
executable('unit', unit_sources, kernel_source, dependencies: [core, cmocka])

library_sources = files(
  'suites/library/main.c',
  'suites/library/old_kernel.c',
  'suites/library/overflow.c',
  'suites/library/papi.c',
  'suites/library/sets.c',
  'suites/library/threads.c',
)
executable('library-tests', library_sources, eventdb[1],
  include_directories: [includes, papi_includes],
  link_with: libhwcount,
  dependencies: [cmocka, dl, threads])

# Built only so that the compiler and the linters see them; the tests use an installed copy.
foreach source : ['suites/library/classic.c', 'suites/papi/misuse.c', 'suites/papi/program.c',
    '../examples/event_set.c', '../examples/loop.c']
  executable('installed-' + source.split('/')[-1].split('.')[0], source, eventdb[1],
    include_directories: [includes, papi_includes],
    link_with: libhwcount)
endforeach

executable('hwcount-scripted', main_source, 'fixtures/scripted/kernel.c', dependencies: core)

executable('known-program', 'suites/events/known-program.c', dependencies: core)

subdir('suites/old-kernel')
subdir('suites/profiles')
subdir('suites/translator')
subdir('suites/turns')
subdir('fixtures/workloads')

executable('race', 'bench/race.c')
executable('launcher', 'bench/launcher.c')
# One source is compiled against both headers, to time PAPI's calls through each library.
papi_calls = [
  static_library('their-papi', 'bench/papi_calls.c', c_args: '-DCALLS=their_papi'),
  static_library('our-papi', 'bench/papi_calls.c', eventdb[1], c_args: '-DCALLS=our_papi',
    include_directories: [includes, papi_includes])]
executable('reads', 'bench/reads.c',
  include_directories: includes,
  link_with: [papi_calls, libhwcount],
  dependencies: cc.find_library('papi'))

fuzz_entry = static_library('fuzz', 'suites/fuzz/fuzz.c', kernel_source, dependencies: core)
foreach target : ['binaries', 'event-files', 'events', 'formats', 'formulas', 'go-tables', 'jits',
    'journals', 'regions', 'rings', 'saved', 'suites']
  source = 'suites/fuzz' / target + '.c'
  if get_option('fuzzer')
    executable('fuzz-' + target, source, link_whole: fuzz_entry, dependencies: core,
      link_args: '-fsanitize=fuzzer')
  else
    static_library('fuzz-' + target, source, dependencies: core)
  endif
endforeach

executable('hwcount-faulty', main_source, kernel_source, 'suites/faults/faults.c',
  dependencies: core,
  link_args: ['-Wl,--wrap=kernel_perf_open,--wrap=kernel_perf_read,--wrap=kernel_perf_enable',
    '-Wl,--wrap=kernel_perf_disable,--wrap=kernel_perf_map,--wrap=kernel_perf_redirect',
    '-Wl,--wrap=kernel_open'])
