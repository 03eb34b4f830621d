common_sources += files(
  'cache_model.c',
  'counter.c',
  'diagnose.c',
  'event_constraints.c',
  'expression.c',
  'groups.c',
  'linear.c',
  'plan.c',
  'planned_event.c',
  'probe.c',
  'simulate.c',
)
