# Zydis serves only the build: make_forms turns what it knows into tables.
wanted = get_option('simulator').require(host_machine.cpu_family() == 'x86_64',
  error_message: 'the simulator is for x86-64')
zydis = meson.get_compiler('c', native: true).find_library('Zydis',
  has_headers: 'Zydis/Zydis.h', required: wanted)
if zydis.found() and not wanted.require(meson.get_compiler('c', native: true).has_header_symbol(
    'Zydis/Zydis.h', 'ZydisDecoderDecodeFull'), error_message: 'it needs Zydis 4').allowed()
  zydis = dependency('', required: false)
endif
if not zydis.found()
  subdir_done()
endif

unchecked = ['b_sanitize=none', 'b_lto=false', 'b_coverage=false']
describe_source = [files('x86/describe.c', 'x86/describe_dataflow.c'), core_table]
make_forms = executable('make_forms', 'x86/make_forms.c', describe_source,
  include_directories: [includes, core_table_includes],
  c_args: '-D_GNU_SOURCE',
  dependencies: zydis,
  override_options: unchecked,
  native: true)
decoder_sources = [files('x86/decode.c'),
  custom_target('forms', output: 'forms.c', command: make_forms, capture: true)]

engine_sources = files(
  'base/array.c',
  'base/journal.c',
  'base/memory.c',
  'base/runtime.c',
  'base/system_call.c',
  'base/user.c',
  'thread/thread.c',
  'cache/capacity.c',
  'cache/code_cache.c',
  'cache/guide.c',
  'cache/mappings.c',
  'cache/pages.c',
  'cache/snapshots.c',
  'tools/call_edges.c',
  'tools/call_jumps.c',
  'tools/call_paths.c',
  'tools/call_stack.c',
  'tools/call_totals.c',
  'tools/call_tree.c',
  'tools/called.c',
  'tools/callgraph.c',
  'tools/counts.c',
  'tools/cycles/cycles.c',
  'tools/cycles/data_caches.c',
  'tools/cycles/front_end.c',
  'tools/cycles/kernel.c',
  'tools/cycles/operations.c',
  'tools/cycles/page_use.c',
  'tools/cycles/pipeline.c',
  'tools/cycles/resident.c',
  'tools/heap/blocks.c',
  'tools/heap/heap.c',
  'tools/heap/ledger.c',
  'tools/hooks.c',
  'tools/hot_traces.c',
  'tools/inside.c',
  'tools/inside_rows.c',
  'tools/models.c',
  'tools/other_threads.c',
  'tools/predictor.c',
  'tools/ranges.c',
  'tools/requests.c',
  'tools/return_hooks.c',
  'tools/sections.c',
  'tools/sharing.c',
  'tools/sites.c',
  'tools/stack_switch.c',
  'tools/system_calls.c',
  'tools/tools.c',
  'x86/call_log.c',
  'x86/code_checks.c',
  'x86/context.c',
  'x86/cpuid.c',
  'x86/decoded_trace.c',
  'x86/emit.c',
  'x86/exits.c',
  'x86/gate.S',
  'x86/increments.c',
  'x86/interrupt.c',
  'x86/landings.c',
  'x86/log_writer.c',
  'x86/registers.c',
  'x86/runtime.c',
  'x86/signal_frame.c',
  'x86/stack_load.c',
  'x86/summarize.c',
  'x86/translate.c',
  'linux/busy_files.c',
  'linux/delivery.c',
  'linux/exe_link.c',
  'linux/exec.c',
  'linux/executable.c',
  'linux/file_calls.c',
  'linux/first_stack.c',
  'linux/journal_file.c',
  'linux/loader.c',
  'linux/maps_file.c',
  'linux/memory_calls.c',
  'linux/memory_locks.c',
  'linux/native.c',
  'linux/process.c',
  'linux/random.c',
  'linux/seccomp.c',
  'linux/signal_handler.c',
  'linux/signals.c',
  'linux/syscall_table.c',
  'linux/syscalls.c',
  'linux/vdso.c',
  'linux/vfork.c',
  'linux/waits.c',
  'dispatch.c',
  'main.c',
)

checks_assertions = get_option('tests') or get_option('buildtype') == 'debug'

# The engine shares a process with the program, whose libc and vector registers are not its own.
simulator = executable('hwcount-sim', decoder_sources, engine_sources, core_table,
  include_directories: [includes, core_table_includes],
  implicit_include_directories: false, # or linux/ would hide the kernel's headers
  c_args: ['-O2', '-fPIE', '-ffreestanding', '-mgeneral-regs-only', '-fno-stack-protector',
    '-fno-strict-aliasing', '-fno-sanitize=all', '-U_FORTIFY_SOURCE', '-fvisibility=hidden',
    '-DCHECKS_ASSERTIONS=@0@'.format(checks_assertions.to_int()),
    cc.get_supported_arguments('-fcf-protection=none')],
  link_args: ['-static-pie', '-nostdlib', '-fno-sanitize=all'],
  override_options: unchecked + ['b_pie=false', 'b_lundef=false'],
  install: true,
  install_dir: get_option('libexecdir') / 'hwcount')

# hwcount finds the plug-ins beside the simulator, in the build folder too.
install_data(plugins, install_dir: get_option('libexecdir') / 'hwcount' / 'plugins')
custom_target('plugins',
  output: 'plugins',
  command: ['ln', '-sfn', meson.project_source_root() / 'src/frameworks/plugins', '@OUTPUT@'],
  build_by_default: true)
