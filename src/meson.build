includes = include_directories('.', '../include')

engine_sources = files(
  'base/arena.c', 'base/error.c', 'base/map.c', 'base/number.c', 'base/suggest.c', 'base/text.c',
  'sys/elfutils.c', 'sys/files.c', 'sys/host.c', 'sys/machine.c', 'sys/pfm.c', 'sys/pmu.c',
  'sys/simulator.c', 'sys/tasks.c', 'sys/tracefs.c',
  'event/breakpoint.c', 'event/builtin.c', 'event/catalog.c', 'event/complete.c', 'event/cpus.c',
  'event/db.c', 'event/decode.c', 'event/format.c', 'event/formula.c', 'event/native.c',
  'event/request.c', 'event/resolve.c', 'event/spec.c', 'event/sysfs.c', 'event/tracepoint.c',
  'plan/checkup.c', 'plan/counter.c', 'plan/diagnose.c', 'plan/groups.c', 'plan/linear.c',
  'plan/model.c', 'plan/needs.c', 'plan/operand.c', 'plan/plan.c', 'plan/probe.c', 'plan/recipe.c',
  'plan/simulate.c', 'plan/survey.c',
  'count/board.c', 'count/descriptors.c', 'count/journal.c', 'count/ledger.c', 'count/meter.c',
  'count/open.c', 'count/read.c', 'count/ring.c', 'count/sheet.c',
  'result/comparison.c', 'result/evaluate.c', 'result/gate.c', 'result/merge.c', 'result/ratios.c',
  'result/repeats.c', 'result/result.c', 'result/scale.c', 'result/statistics.c', 'result/trend.c',
)
command_sources = files(
  'run/attach.c', 'run/audit.c', 'run/command.c', 'run/follower.c', 'run/linger.c', 'run/measure.c',
  'run/regions.c', 'run/runner.c', 'run/series.c', 'run/session.c', 'run/signals.c',
  'run/simulation.c', 'run/target.c', 'run/ticker.c',
  'profile/binary.c', 'profile/profile.c', 'profile/record.c', 'profile/sampler.c',
  'profile/spaces.c', 'profile/stacks.c', 'profile/symbols.c', 'profile/unwind.c',
  'report/comparison.c', 'report/complaint.c', 'report/contest.c', 'report/csv.c',
  'report/destination.c', 'report/doctor.c', 'report/escape.c', 'report/explain.c',
  'report/figures.c', 'report/flamegraph.c', 'report/gate.c', 'report/json.c', 'report/list.c',
  'report/loader.c', 'report/merged.c', 'report/page.c', 'report/profile_data.c',
  'report/profile_text.c', 'report/progress.c', 'report/saved.c', 'report/stat.c',
  'report/stat_csv.c', 'report/stat_json.c', 'report/stat_load.c', 'report/stat_rows.c',
  'report/stat_text.c', 'report/table.c', 'report/value_text.c',
  'cli/check.c', 'cli/cli.c', 'cli/compare.c', 'cli/doctor.c', 'cli/explain.c', 'cli/launch.c',
  'cli/list.c', 'cli/record.c', 'cli/report.c', 'cli/stat.c', 'cli/stat_options.c', 'cli/views.c',
)

# These two stay out of the library, so that tests can link others in their place.
kernel_source = files('sys/kernel.c')
main_source = files('cli/main.c')

engine = static_library('engine', engine_sources, eventdb[0],
  include_directories: includes,
  gnu_symbol_visibility: 'hidden',
  pic: true)
core = declare_dependency(
  link_with: [static_library('command', command_sources,
    include_directories: includes, dependencies: jansson), engine],
  include_directories: includes,
  dependencies: [jansson, dl, libm])

hwcount = executable('hwcount', main_source, kernel_source, dependencies: core, install: true)

subdir('lib')
subdir('sim')
