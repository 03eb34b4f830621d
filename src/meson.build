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

# A section for each function lets launch_order.ld place them.
placeable = '-ffunction-sections'
common = static_library('common', common_sources, eventdb[0],
  c_args: placeable,
  include_directories: includes,
  gnu_symbol_visibility: 'hidden',
  pic: true)
core = declare_dependency(
  link_with: [static_library('command', command_sources, core_table, c_args: placeable,
    include_directories: [includes, core_table_includes], dependencies: command_dependencies), common],
  include_directories: includes,
  dependencies: [command_dependencies, dl, libm])

# Binding at the start is cheaper than binding lazily in both hwcount and its forked child.
launch_arguments = ['-Wl,-z,now']
launch_order = '-Wl,-T,' + meson.current_source_dir() / 'launch_order.ld'
if cc.links('int main(void) { return 0; }', args: launch_order, name: 'launch_order.ld')
  launch_arguments += launch_order
endif
# At a fixed address, a launch has no tables to relocate. Distributions, which build with the plain
# type, keep their position-independent default, as does anyone who gives -Db_pie=true.
if get_option('buildtype') != 'plain' and not get_option('b_pie')
  launch_arguments += '-no-pie'
endif
hwcount = executable('hwcount', main_source, kernel_source,
  c_args: placeable,
  dependencies: core,
  link_args: launch_arguments,
  link_depends: 'launch_order.ld',
  install: true)

subdir('papi')
subdir('lib')
subdir('translator')
