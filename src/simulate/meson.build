command_sources += files(
  'allocators.c',
  'called.c',
  'code_reader.c',
  'heap_coverage.c',
  'inside.c',
  'journal.c',
  'launch.c',
  'path_table.c',
  'range_server.c',
  'range_table.c',
  'script_lines.c',
  'segments.c',
  'system_calls.c',
  'variables.c',
)

# The names of system calls come from the kernel's headers.
system_call_rows = []
foreach line : run_command(cc.cmd_array(), '-dM', '-E', '-include', 'asm/unistd.h', '-x', 'c',
    '/dev/null', check: true).stdout().split('\n')
  if line.startswith('#define __NR_')
    system_call_rows += '{__NR_@0@, "@0@"}'.format(line.split(' ')[1].substring(5))
  endif
endforeach
configure_file(output: 'system_call_names.h',
  configuration: {'SYSTEM_CALL_NAMES': ', '.join(system_call_rows)})
