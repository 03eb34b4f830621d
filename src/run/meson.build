command_sources += files(
  'attach.c',
  'deferred_close.c',
  'measure.c',
  'sampler_collector.c',
  'run_warnings.c',
  'runner.c',
  'series.c',
  'session.c',
  'thread_tracer.c',
  'ticker.c',
)
