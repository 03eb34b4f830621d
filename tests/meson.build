cmocka = dependency('cmocka')

executable('unit', run_command('sh', '-c', 'ls unit/*.c', check: true).stdout().split(), kernel_source,
  dependencies: [core, cmocka])

executable('library-tests', files('library/main.c', 'library/old_kernel.c', 'library/overflow.c',
    'library/papi.c', 'library/sets.c', 'library/threads.c'), eventdb[1],
  include_directories: [includes, papi_includes],
  link_with: libhwcount,
  dependencies: [cmocka, dl, threads])

# Built only so that the compiler and the linters see them; the tests use an installed copy.
foreach source : ['library/classic.c', 'papi/misuse.c', 'papi/program.c', '../examples/event_set.c',
    '../examples/loop.c']
  executable('installed-' + source.split('/')[-1].split('.')[0], source, eventdb[1],
    include_directories: [includes, papi_includes],
    link_with: libhwcount)
endforeach

executable('hwcount-scripted', main_source, 'scripted/kernel.c', dependencies: core)

foreach file : run_command('sh', '-c', 'ls */meson.build', check: true).stdout().split()
  subdir(file.split('/')[0])
endforeach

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

fuzz_entry = static_library('fuzz', 'fuzz/fuzz.c', kernel_source, dependencies: core)
foreach source : run_command('sh', '-c', 'cd fuzz && ls *.c', check: true).stdout().split()
  name = 'fuzz-' + source.split('.')[0]
  if source == 'fuzz.c'
    continue
  elif get_option('fuzzer')
    executable(name, 'fuzz' / source, link_whole: fuzz_entry, dependencies: core,
      link_args: '-fsanitize=fuzzer')
  else
    static_library(name, 'fuzz' / source, dependencies: core)
  endif
endforeach

executable('hwcount-faulty', main_source, kernel_source, 'faults/faults.c',
  dependencies: core,
  link_args: ['-Wl,--wrap=kernel_perf_open,--wrap=kernel_perf_read,--wrap=kernel_perf_enable',
    '-Wl,--wrap=kernel_perf_disable,--wrap=kernel_perf_map,--wrap=kernel_perf_redirect',
    '-Wl,--wrap=kernel_open'])
