if not is_variable('simulator')
  subdir_done()
endif

executable('oracle', 'oracle.c', dependencies: zydis, override_options: 'b_sanitize=none')
executable('busy', 'busy.c', dependencies: threads, override_options: 'b_sanitize=none')
executable('cliffs', 'cliffs.c', override_options: 'b_sanitize=none')
executable('emulated', 'emulated.c', include_directories: includes,
  override_options: 'b_sanitize=none')

scenarios = static_library('scenarios',
  files('scenarios/code.c', 'scenarios/descriptors.c', 'scenarios/faults.c', 'scenarios/identity.c',
    'scenarios/main.c', 'scenarios/memory.c', 'scenarios/processes.c', 'scenarios/refusals.c',
    'scenarios/signals.c', 'scenarios/threads.c', 'scenarios/timers.c', 'scenarios/waits.c'),
  c_args: '-U_FORTIFY_SOURCE',
  override_options: 'b_sanitize=none')
foreach name, option : {'static': '-static', 'dynamic': '-pie'}
  executable('scenarios-' + name,
    link_whole: scenarios,
    link_args: option,
    dependencies: [threads, libm],
    override_options: 'b_sanitize=none')
endforeach
# Built only so that the compiler and the linters see them.
executable('plugins', 'plugins.c', dependencies: dl)
executable('start', 'start.c', dependencies: threads)

executable('decoding', 'decoding.c', decoder_sources, describe_source,
  include_directories: [includes, core_table_includes],
  dependencies: zydis)
