# Zydis serves only the build: make_forms turns what it knows into tables.
zydis = meson.get_compiler('c', native: true).find_library('Zydis',
  has_headers: 'Zydis/Zydis.h', required: wanted)
if zydis.found() and not wanted.require(meson.get_compiler('c', native: true).has_header_symbol(
    'Zydis/Zydis.h', 'ZydisDecoderDecodeFull'), error_message: 'it needs Zydis 4').allowed()
  zydis = dependency('', required: false)
endif
if not zydis.found()
  subdir_done()
endif

describe_source = [files('describe.c', 'describe_dataflow.c'), core_table]
make_forms = executable('make_forms', 'make_forms.c', describe_source,
  include_directories: [includes, core_table_includes],
  c_args: '-D_GNU_SOURCE',
  implicit_include_directories: false,
  dependencies: zydis,
  override_options: unchecked,
  native: true)
decoder_sources = [files('decode.c'),
  custom_target('forms', output: 'forms.c', command: make_forms, capture: true)]

cpu_sources = decoder_sources + files(
  'call_log.c',
  'code_checks.c',
  'context.c',
  'cpuid.c',
  'decoded_trace.c',
  'emit.c',
  'exits.c',
  'gate.S',
  'increments.c',
  'interrupt.c',
  'landings.c',
  'log_writer.c',
  'protection_keys.c',
  'registers.c',
  'runtime.c',
  'signal_frame.c',
  'stack_load.c',
  'summarize.c',
  'translate.c',
  'turn_probes.c',
)
cpu_arguments = cc.get_supported_arguments('-fcf-protection=none')
