valgrind = dependency('valgrind', version: '>=3.16', include_type: 'system',
  required: get_option('simulator').require(host_machine.cpu_family() == 'x86_64',
    error_message: 'the simulator is for x86-64'))
if not valgrind.found()
  subdir_done()
endif

valgrind_core = [valgrind.partial_dependency(compile_args: true)]
foreach name : ['coregrind', 'vex', 'gcc-sup']
  library = cc.find_library(name + '-amd64-linux', static: true,
    required: name != 'gcc-sup' and get_option('simulator').enabled(),
    dirs: valgrind.get_variable('libdir') / 'valgrind')
  # Some distributions ship valgrind.pc, and keep the static libraries in another package.
  if not library.found() and name != 'gcc-sup'
    subdir_done()
  endif
  valgrind_core += library
endforeach

simulator = executable('hwcount-sim',
  files('cache.c', 'decode.c', 'emit.c', 'instrument.c', 'journal.c', 'main.c', 'predictor.c',
    'process.c', 'tally.c'),
  include_directories: includes,
  c_args: ['-DVGA_amd64=1', '-DVGO_linux=1', '-DVGP_amd64_linux=1', '-DVGPV_amd64_linux_vanilla=1',
    '-DVALGRIND_SHADOW_ALLOC_GIVES_SYSRES=@0@'.format(
      valgrind.version().version_compare('>=3.21').to_int()),
    # Link-time optimisation, which a packager's CFLAGS may ask for, defeats --wrap.
    '-fno-lto', '-O2', '-fno-pie', '-fno-builtin', '-fno-stack-protector', '-fno-strict-aliasing',
    '-fno-sanitize=all', '-U_FORTIFY_SOURCE'],
  link_args: ['-fno-lto', '-static', '-no-pie', '-nodefaultlibs', '-nostartfiles', '-fno-sanitize=all',
    '-lgcc', '-Wl,-u,_start',
    '-Wl,-Ttext-segment=' + valgrind.get_variable('valt_load_address'),
    '-Wl,--wrap=vgPlain_getenv,--wrap=vgPlain_di_notify_mmap',
    '-Wl,--wrap=vgPlain_should_we_trace_this_child'],
  dependencies: valgrind_core,
  override_options: ['b_sanitize=none', 'b_lto=false', 'b_pie=false', 'b_coverage=false'],
  install: true,
  install_dir: get_option('libexecdir') / 'hwcount')
