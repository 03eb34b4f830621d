papi_includes = include_directories('../../include/papi', '../../eventdb')
library_sources = files(
  'descriptor_guard.c',
  'open.c',
  'overflow.c',
  'own_work.c',
  'owner.c',
  'read.c',
  'regions.c',
)
library_objects = static_library('library', library_sources,
  papi_sources,
  kernel_source,
  eventdb[1],
  include_directories: [includes, papi_includes],
  gnu_symbol_visibility: 'hidden',
  pic: true)

# The destructor of each thread's regions must outlive a dlclose().
libhwcount = shared_library('hwcount',
  link_whole: library_objects,
  link_with: common,
  dependencies: [dl, libm, threads],
  link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'libhwcount.map',
    '-Wl,-z,now,-z,nodelete'],
  link_depends: 'libhwcount.map',
  version: meson.project_version(),
  soversion: 0,
  install: true)

# An archive hides nothing, and a program may have an arena_free() of its own. So the objects are
# joined first, and their inner names made local.
joined = custom_target('joined',
  input: [library_objects, common],
  output: 'joined.o',
  command: [cc.cmd_array(), '-r', '-nostdlib', '-o', '@OUTPUT@', '-Wl,--whole-archive', '@INPUT0@',
    '-Wl,--no-whole-archive', '@INPUT1@'])
sealed = custom_target('sealed',
  input: joined,
  output: 'hwcount.o',
  command: [run_command(cc.cmd_array(), '-print-prog-name=objcopy', check: true).stdout().strip(),
    '--localize-hidden', '@INPUT@', '@OUTPUT@'])
libhwcount_static = static_library('hwcount', sealed, link_language: 'c', install: true)

# A compiled Fortran module suits only one compiler, so its source is installed.
foreach header : ['hwcount.h', 'hwcount.hpp', 'hwcount.f90']
  install_headers(meson.project_source_root() / 'include' / header)
endforeach
foreach header : ['papi.h', 'papi_constants.h', 'papi_types.h']
  install_headers(meson.project_source_root() / 'include/papi' / header, subdir: 'hwcount-papi')
endforeach

pkgconfig = import('pkgconfig')
pkgconfig.generate(name: 'hwcount',
  description: 'Counting hardware and software events from inside a program',
  libraries: ['-L${libdir}', '-lhwcount'],
  variables: ['fortran_module=${includedir}/hwcount.f90'],
  libraries_private: ['-ldl', '-lm', '-pthread'])
pkgconfig.generate(name: 'hwcount-papi',
  description: 'PAPI\'s source interface, on libhwcount',
  requires: 'hwcount',
  subdirs: 'hwcount-papi')
