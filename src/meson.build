includes = include_directories('.')

engine_sources = files(
  'base/arena.c', 'base/error.c', 'base/map.c', 'base/number.c', 'base/suggest.c', 'base/text.c',
  'sys/files.c', 'sys/host.c', 'sys/machine.c', 'sys/pfm.c', 'sys/pmu.c', 'sys/tasks.c',
  'sys/simulator.c', 'sys/tracefs.c',
  'event/breakpoint.c', 'event/builtin.c', 'event/catalog.c', 'event/cpus.c', 'event/db.c',
  'event/decode.c', 'event/format.c', 'event/formula.c', 'event/native.c', 'event/request.c',
  'event/resolve.c', 'event/spec.c', 'event/sysfs.c', 'event/tracepoint.c',
  'plan/checkup.c', 'plan/counter.c', 'plan/diagnose.c', 'plan/groups.c', 'plan/needs.c',
  'plan/model.c', 'plan/simulate.c', 'plan/operand.c', 'plan/plan.c', 'plan/probe.c', 'plan/recipe.c', 'plan/survey.c',
  'count/descriptors.c', 'count/ledger.c', 'count/open.c', 'count/read.c', 'count/ring.c',
  'count/journal.c', 'count/sheet.c',
  'result/evaluate.c', 'result/ratios.c', 'result/result.c', 'result/scale.c', 'result/trend.c',
)
command_sources = files(
  'run/attach.c', 'run/audit.c', 'run/follower.c', 'run/linger.c', 'run/measure.c', 'run/session.c',
  'run/command.c', 'run/simulation.c', 'run/signals.c', 'run/target.c', 'run/ticker.c',
  'report/complaint.c', 'report/destination.c', 'report/doctor.c', 'report/escape.c',
  'report/explain.c', 'report/figures.c', 'report/json.c', 'report/list.c', 'report/page.c',
  'report/stat_csv.c', 'report/stat_json.c', 'report/stat_text.c', 'report/table.c',
  'report/value_text.c',
  'cli/cli.c', 'cli/doctor.c', 'cli/explain.c', 'cli/list.c', 'cli/stat.c', 'cli/stat_options.c',
)

# These two stay out of the library, so that tests can link others in their place.
kernel_source = files('sys/kernel.c')
main_source = files('cli/main.c')

core = declare_dependency(
  link_with: static_library('core', engine_sources, command_sources, eventdb,
    include_directories: includes, dependencies: jansson),
  include_directories: includes,
  dependencies: [jansson, dl])

hwcount = executable('hwcount', main_source, kernel_source, dependencies: core, install: true)

subdir('sim')
