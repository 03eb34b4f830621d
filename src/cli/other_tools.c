#include "cli/other_tools.h"

#include <string.h>

#include "base/text.h"

struct equivalent {
    const char *names; /* The other tool's spellings, separated by commas. */
    const char *advice;
};

static const struct equivalent perf_stat[] = {
    {"-x,--field-separator", "use --csv"},
    {"--json-output", "use --json"},
    {"--interval-print", "use -I or --interval"},
    {"--interval-count,--interval-clear", "use -I, with --timeout to end it"},
    {"--summary,--no-csv-summary", "-I always ends with the totals"},
    {"-i", "use --no-inherit"},
    {"-A,--no-aggr,--per-core,--per-die,--per-node,--per-socket,--per-cache,--per-cluster,--"
     "percore-show-thread",
     "use --per-cpu, with -a"},
    {"-B,--big-num,--no-big-num", "text groups its digits, and --csv and --json do not"},
    {"-g,--group", "put the events in braces, as in -e '{cycles,instructions}'"},
    {"-n,--null", "every report has the times; -e task-clock counts next to nothing else"},
    {"-S,--sync", "use 'hwcount compare --prepare sync'"},
    {"--pre", "use 'hwcount compare --prepare'"},
    {"--post", "use 'hwcount compare --cleanup'"},
    {"-v,--verbose",
     "'hwcount explain EVENT' shows an encoding, and --json the raw counts and times"},
    {"--all-user", "add :u to the events, as in -e '{cycles,instructions}:u'"},
    {"--all-kernel", "add :k to the events, as in -e '{cycles,instructions}:k'"},
    {"--append", "use -o - and the shell's >>"},
    {"--log-fd", "use -o /dev/fd/N"},
    {"--quiet", "use -o /dev/null"},
    {"--table", "use -r with --json, which has each run's value under samples"},
    {"--td-level", "use -M topdown or -M topdown2"},
    {"--scale,--no-scale",
     "--json has each count before scaling as raw, and --passes avoids scaling"},
    {"--metric-only,--metric-no-group,--metric-no-merge,--metric-no-threshold",
     "name the metrics with -e; --passes counts them without multiplexing"},
    {"--cputype,--pmu-filter", "name the kind of core, as in -e cpu_core/cycles/"},
    {"--hybrid-merge,--no-merge", "each value has its total, and a part for each kind of core"},
    {"--for-each-cgroup", "use -G, in one run for each cgroup"},
    {"--control", "mark the code with hwcount_region_begin() and use --regions, or use -D"},
    {"-T,--transaction,--smi-cost,--iostat",
     "name the events with -e, and the formula with --metric"},
    {"--pfm-events", "-e takes libpfm4's names"},
    {"-b,--bpf-prog,--bpf-counters,--bpf-attr-map",
     "hwcount does not use BPF; -a counts whole CPUs"},
    {0},
};

static const struct equivalent perf_record[] = {

    {"-b,--branch-any,-j,--branch-filter",
     "hwcount samples no branch stacks; --simulate -e branches counts each branch"},
    {"-d,--data,-W,--weight,--phys-data,--data-page-size,--code-page-size",
     "hwcount samples no data addresses; -e mem:ADDRESS finds who touches one"},
    {"-i,--no-inherit", "use -t for single threads"},
    {"-s,--stat,-n,--no-samples", "'hwcount stat' counts without sampling"},
    {"-u,--uid", "use -p with that user's pids, as in -p $(pgrep -d, -u USER)"},
    {"-q,--quiet", "use -o FILE"},
    {"-v,--verbose,--dry-run", "'hwcount explain EVENT' shows how an event is opened"},
    {"-m,--mmap-pages,-r,--realtime,--aio,--affinity,--threads,--mmap-flush,--no-buffering,--"
     "overwrite",
     "hwcount sizes and drains its buffers itself; if samples are lost, lower -F"},
    {"-z,--compression-level,--max-size,--switch-output,--switch-max-files,--switch-output-event,--"
     "timestamp-filename",
     "samples are summed as they arrive, so --json -o FILE stays small"},
    {"-B,--no-buildid,-N,--no-buildid-cache,--buildid-all,--buildid-mmap",
     "hwcount keeps no cache; a saved profile holds its names"},
    {"-P,--period,-T,--timestamp,--timestamp-boundary,-k,--clockid,--sample-cpu,--sample-"
     "identifier,--running-time,-R,--raw-samples,-I,--intr-regs,--user-regs",
     "hwcount keeps sums and not single samples; --json has them"},
    {"--all-user,--user-callchains", "add :u to the event"},
    {"--all-kernel,--kernel-callchains", "add :k to the event"},
    {"--strict-freq", "-F above the kernel's limit is always refused"},
    {"--switch-events", "use --off-cpu"},
    {"--namespaces,--all-cgroups", "containers get their names unasked; -G picks one cgroup"},
    {"--vmlinux,--kcore", "kernel functions are named from /proc/kallsyms"},
    {"--control", "use -D to start late, and --timeout to stop early"},
    {"--filter,--exclude-perf,--group,--transaction,-S,--snapshot,--aux-sample,--synth,--tail-"
     "synthesize,--num-thread-synthesize,--proc-map-timeout,--no-bpf-event,--clang-opt,--clang-"
     "path",
     "hwcount has nothing like it; 'hwcount record --help' lists what it has"},
    {0},
};

static const struct equivalent perf_report[] = {
    {"-i,--input", "name the file without an option, as in 'hwcount report FILE'"},
    {"--stdio,--stdio-color,-f,--force,-q,--quiet",
     "leave it out; the report is text unless you ask for another format"},
    {"--tui,--gtk", "use --html FILE"},
    {"--children", "use --sort total"},
    {"--no-children", "use --sort self, the default"},
    {"-s", "use --sort self or total, and --by function, binary, process or thread"},
    {"-g,--call-graph,-G,--inverted,--hierarchy,-p,--parent,-x,--exclude-other,--ignore-callees,--"
     "max-stack",
     "use --callers FUNCTION, --flamegraph FILE or --html FILE"},
    {"-S,--symbols,--symbol-filter", "use --callers FUNCTION or --annotate FUNCTION"},
    {"-d,--dsos,-m,--modules", "use --by binary"},
    {"-c,--comms,--pid,--tasks", "use --by process"},
    {"-T,--threads,--tid", "use --by thread"},
    {"-t,--field-separator,-F,--fields,-w,--column-widths,--pretty", "use --csv or --json"},
    {"-n,--show-nr-samples,--show-total-period,--percentage,--percent-type",
     "each row has its amount and its share of the whole"},
    {"--percent-limit,-U,--hide-unresolved", "use --top N"},
    {"--inline", "inlined frames are shown unless you give --no-inline"},
    {"--demangle,--no-demangle,--demangle-kernel",
     "names are always demangled, and --json has them whole"},
    {"--source,--asm-raw,-M,--disassembler-style,--objdump,--full-source-path,--prefix,--prefix-"
     "strip",
     "use --annotate FUNCTION"},
    {"--header,--header-only,-I,--show-info,--stats,-v,--verbose,-D,--dump-raw-trace,--mmaps,--raw-"
     "trace",
     "--json has all that was saved"},
    {"-k,--vmlinux,--kallsyms,--ignore-vmlinux,--symfs",
     "a saved profile holds its names; 'hwcount record --debuginfod' finds more"},
    {"-C,--cpu,--socket-filter,--show-cpu-utilization", "choose the CPUs when recording, with -C"},
    {"--time,--time-quantum,--ns,--switch-on,--switch-off,--show-on-off-events,--samples",
     "a profile has no times of samples; record a stretch with -D and --timeout"},
    {"-b,--branch-stack,--branch-history,--stitch-lbr,--total-cycles,--mem-mode,--itrace,--group,--"
     "group-sort-idx,--skip-empty,--show-ref-call-graph,--disable-order",
     "hwcount has nothing like it; 'hwcount report --help' lists what it has"},
    {0},
};

static const struct equivalent hyperfine[] = {
    {"-m,--min-runs,--max-runs", "'hwcount compare' runs until the intervals are tight; -r fixes "
                                 "the runs, and --budget the time"},
    {"-p,--prepare", "use 'hwcount compare --prepare'"},
    {"-s,--setup", "use 'hwcount compare --setup'"},
    {"-c,--cleanup,-C,--conclude", "use 'hwcount compare --cleanup'"},
    {"-S,--shell,-N,--norc", "use 'hwcount compare --shell=SHELL'; without it no shell is run"},
    {"-w", "use --warmup"},
    {"--runs", "use -r or --repeat"},
    {"-i", "use --ignore-failure"},
    {"-P,--parameter-scan,-D,--parameter-step-size,-L,--parameter-list",
     "list the values, as in: hwcount compare -L N $(seq -s, 1 8) './prog {N}'"},
    {"-n,--command-name,--reference-name", "use 'hwcount compare --command-name'"},
    {"--reference", "'hwcount compare' compares each command with the first"},
    {"--show-output", "'hwcount compare' has it; the other subcommands always show the output"},
    {"--export-asciidoc,--export-orgmode", "use --export-markdown"},
    {"-u,--time-unit", "text chooses its unit, and --json and --csv are in nanoseconds"},
    {"--style", "colour and progress appear only on a terminal, and NO_COLOR turns colour off"},
    {"--sort", "the commands are shown in the order given"},
    {"-h", "use --help"},
    {0},
};

static const struct equivalent perf_subcommands[] = {
    {"help", "'hwcount --help' and 'man hwcount' describe everything"},
    {"version", "use 'hwcount --version'"},
    {"annotate",
     "use 'hwcount record --annotate FUNCTION', or 'hwcount report --annotate FUNCTION FILE'"},
    {"top", "use 'hwcount record -a --timeout 5s'"},
    {"diff", "use 'hwcount report --diff OLD NEW'"},
    {"script,data", "use 'hwcount report --folded FILE', --pprof or --json"},
    {"evlist,buildid-list", "'hwcount report --json FILE' shows what a saved file holds"},
    {"archive,buildid-cache,inject",
     "a profile saved with 'hwcount record --json' already holds its names"},
    {"bench", "use 'hwcount compare' on your own commands"},
    {"sched,timechart,lock,kwork", "use 'hwcount record --off-cpu'"},
    {"mem,c2c", "use 'hwcount -M cache', or 'hwcount record -e cache-misses'"},
    {"trace,ftrace,probe,kmem,kvm", "count or record tracepoints, as in -e 'syscalls:sys_enter_*'"},
    {"iostat", "count uncore events with 'hwcount -a -e'"},
    {"config,daemon,kallsyms,test",
     "'hwcount doctor' checks this machine, and hwcount needs no set-up"},
    {0},
};

static const char *advice_for(const struct equivalent *table, const char *name)
{
    size_t length = strlen(name);

    for (; length && table->names; table++)
        for (const char *at = table->names; (at = strstr(at, name)); at++)
            if ((at == table->names || at[-1] == ',') && (!at[length] || at[length] == ','))
                return table->advice;
    return NULL;
}

const char *other_tools_option(struct arena *arena, const char *subcommand, const char *option)
{
    /* A letter means different things to these tools, so the one most like ours comes first. */
    static const struct {
        const char *subcommands, *tool;
        const struct equivalent *table;
    } tools[] = {
        {"record", "perf record", perf_record}, {"report,record", "perf report", perf_report},
        {"compare", "hyperfine", hyperfine},    {"stat,compare,check", "perf stat", perf_stat},
        {"stat,check", "hyperfine", hyperfine},
    };

    for (size_t i = 0; i < ARRAY_SIZE(tools); i++) {
        const char *advice = advice_for(tools[i].table, option);

        if (advice && name_in_list(subcommand, tools[i].subcommands))
            return arena_printf(arena, "unrecognized option '%s', which is %s's; %s", option,
                                tools[i].tool, advice);
    }
    return NULL;
}

const char *other_tools_subcommand(const char *name)
{
    return advice_for(perf_subcommands, name);
}

const char *other_tools_hint(const char *subcommand, const char *option, const char *value)
{
    static const struct {
        const char *subcommand, *option, *values, *hint;
    } hints[] = {
        {"compare", "shell", "sh,bash,dash,zsh,fish,none,default,/bin/sh,/bin/bash,/usr/bin/bash",
         "the word after --shell is taken as a command to compare; to name the shell, write "
         "--shell=SHELL"},
        {"compare", "output", "null,pipe,inherit",
         "--output names the report's file here, unlike in hyperfine; the commands' output is "
         "discarded unless you give --show-output"},
        {"list", "", "hw,hardware,cache,hwcache",
         "this searches for the word; for the events of 'perf list hw' and 'perf list cache', use "
         "--family generic"},
        {"list", "", "sw,software",
         "this searches for the word; for 'perf list sw', use --family software"},
        {"list", "", "tracepoint",
         "this searches for the word; for 'perf list tracepoint', use --family tracepoint"},
        {"list", "", "pmu",
         "this searches for the word; for 'perf list pmu', use --family sysfs or --family native"},
        {"list", "", "metric,metrics,metricgroup,metricgroups",
         "this searches for the word; for 'perf list metric', use --family metric"},
    };

    for (size_t i = 0; i < ARRAY_SIZE(hints); i++)
        if (strcmp(hints[i].subcommand, subcommand) == 0 && strcmp(hints[i].option, option) == 0 &&
            name_in_list(value, hints[i].values))
            return hints[i].hint;
    return NULL;
}
