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
describe_source = files('describe.c')
make_forms = executable('make_forms', 'make_forms.c', describe_source,
  include_directories: includes,
  c_args: '-D_GNU_SOURCE',
  dependencies: zydis,
  override_options: unchecked,
  native: true)
decoder_sources = [files('decode.c'),
  custom_target('forms', output: 'forms.c', command: make_forms, capture: true)]

engine_sources = files(
  'actions.c',
  'cache.c',
  'call_paths.c',
  'callgraph.c',
  'count.c',
  'counters.c',
  'cpu.c',
  'dispatch.c',
  'emit.c',
  'exec.c',
  'executable.c',
  'filter.c',
  'frame.c',
  'gate.S',
  'identity.c',
  'inside.c',
  'journal.c',
  'journal_file.c',
  'loader.c',
  'log.c',
  'main.c',
  'mappings.c',
  'maps_file.c',
  'memory.c',
  'memory_calls.c',
  'models.c',
  'native.c',
  'pages.c',
  'path.c',
  'predictor.c',
  'process.c',
  'random.c',
  'ranges.c',
  'requests.c',
  'runtime.c',
  'signals.c',
  'sites.c',
  'stack.c',
  'stack_switch.c',
  'syscalls.c',
  'thread.c',
  'translate.c',
  'user.c',
)

# The engine shares a process with the program, whose libc, %fs and vector registers are not its own.
simulator = executable('hwcount-sim', decoder_sources, engine_sources,
  include_directories: includes,
  c_args: ['-O2', '-fPIE', '-ffreestanding', '-mgeneral-regs-only', '-fno-stack-protector',
    '-fno-strict-aliasing', '-fno-sanitize=all', '-U_FORTIFY_SOURCE', '-fvisibility=hidden',
    cc.get_supported_arguments('-fcf-protection=none')],
  link_args: ['-static-pie', '-nostdlib', '-fno-sanitize=all'],
  override_options: unchecked + ['b_pie=false', 'b_lundef=false'],
  install: true,
  install_dir: get_option('libexecdir') / 'hwcount')
