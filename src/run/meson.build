command_sources += files(
  'attach.c',
  'deferred_close.c',
  'measure.c',
  'record.c',
  'run_warnings.c',
  'runner.c',
  'series.c',
  'session.c',
  'thread_tracer.c',
  'ticker.c',
)
