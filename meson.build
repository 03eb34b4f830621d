project('hwcount', 'c',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'])

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE', '-DHWCOUNT_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments('-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes',
    '-Wformat=2', '-Wvla', '-Wundef', '-Wno-missing-field-initializers'),
  language: 'c')

# Relative, so that an installation can be moved.
to_simulator = run_command(find_program('python3'), '-c',
  'import os, sys; print(os.path.relpath(*sys.argv[1:]), end="")',
  get_option('prefix') / get_option('libexecdir') / 'hwcount',
  get_option('prefix') / get_option('bindir'), check: true).stdout()
add_project_arguments('-DSIMULATOR_FROM_BINDIR="@0@"'.format(to_simulator), language: 'c')

# Loading a shared jansson takes 5% of a short launch. Distributions, which build with the plain
# type and want to update it by itself, keep the shared one.
jansson = dependency('jansson', include_type: 'system', static: get_option('buildtype') != 'plain')
# Only sqrt() is used, which is one instruction when it need not set errno.
add_project_arguments('-fno-math-errno', language: 'c')
libm = cc.find_library('m', required: false)
threads = dependency('threads')
dl = cc.find_library('dl', required: false)
# Before glibc 2.34, timer_create() is in a library of its own.
rt = cc.find_library('rt', required: false)
# libpfm4 and elfutils are loaded on first need, so the build takes only their headers.
cc.has_header('elfutils/libdwfl.h', required: true)
cc.has_header('perfmon/pfmlib.h', required: true)

subdir('eventdb')
subdir('src')
subdir('man')
install_data('schema/hwcount.schema.json')
install_data('completions/hwcount.bash', rename: 'hwcount',
  install_dir: get_option('datadir') / 'bash-completion/completions')
install_data('completions/_hwcount', install_dir: get_option('datadir') / 'zsh/site-functions')
install_data('completions/hwcount.fish',
  install_dir: get_option('datadir') / 'fish/vendor_completions.d')
if get_option('tests')
  subdir('tests')
endif
