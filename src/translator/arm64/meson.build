cpu_sources = files(
  'call_log.c',
  'code_checks.c',
  'coherence.c',
  'decode.c',
  'decoded_trace.c',
  'emit.c',
  'encodings.c',
  'exclusives.c',
  'exits.c',
  'fixed_cpu.c',
  'gate.S',
  'indirect.c',
  'interpret.c',
  'interrupt.c',
  'landings.c',
  'log_writer.c',
  'operands.c',
  'registers.c',
  'runtime.c',
  'signal_frame.c',
  'stack_load.c',
  'summarize.c',
  'translate.c',
)
# x18 points to the thread. Outlined atomics need a C library, and a program can change the keys
# with which return addresses would be signed.
cpu_arguments = ['-ffixed-x18',
  cc.get_supported_arguments('-mno-outline-atomics', '-mbranch-protection=none')]
