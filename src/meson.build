includes = include_directories('.', '../include')

# The common sources go into libhwcount as well as the command, and so may not use jansson.
common_sources = []
command_sources = []
command_dependencies = [jansson, rt, threads]
subdir('base')
subdir('sys')
subdir('process')
subdir('symbols')
subdir('event')
subdir('plan')
subdir('count')
subdir('result')
subdir('simulate')
subdir('regions')
subdir('analyze')
subdir('frameworks')
subdir('profile')
subdir('run')
subdir('inspect')
subdir('format')
subdir('saved')
subdir('report')
subdir('options')
subdir('check')
subdir('cli')

# These two stay out of the library, so that tests can link others in their place.
kernel_source = files('sys/kernel.c')
main_source = files('cli/main.c')

common = static_library('common', common_sources, eventdb[0],
  include_directories: includes,
  gnu_symbol_visibility: 'hidden',
  pic: true)
core = declare_dependency(
  link_with: [static_library('command', command_sources,
    include_directories: includes, dependencies: command_dependencies), common],
  include_directories: includes,
  dependencies: [command_dependencies, dl, libm])

# Binding at the start is cheaper than binding lazily in both hwcount and its forked child.
hwcount = executable('hwcount', main_source, kernel_source,
  dependencies: core,
  link_args: '-Wl,-z,now',
  install: true)

subdir('papi')
subdir('lib')
subdir('translator')
