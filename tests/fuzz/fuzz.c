/* libFuzzer's entry to each of our parsers; $HWCOUNT_PARSER chooses one. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/cli.h"
#include "event/format.h"
#include "process/executable.h"
#include "profile/symbolizer.h"
#include "regions/collect.h"
#include "report/profile.h"
#include "report/stat.h"
#include "result/evaluate.h"
#include "simulate/journal.h"

struct input {
    struct cli cli;
    const char *bytes; /* with a 0 after them, and aligned */
    size_t size;
    struct report_buffer out;
};

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static bool make_plan(struct cli *cli, enum simulate simulate, struct plan *plan)
{
    return plan_build(&cli->machine, &cli->options.request,
                      &(struct plan_options){.simulate = simulate, .is_in_library = true}, plan,
                      &cli->error) == 0;
}

static void print_sheet(struct input *in, const struct plan *plan,
                        const struct reading_table *readings)
{
    struct result result = {0};

    evaluate_counts(
        &(struct evaluation){
            .arena = &in->cli.arena, .plan = plan, .readings = readings, .per_thread = true},
        &result.counts);
    stat_report(&in->out, FORMAT_TEXT, &result, false);
}

/* An event is only resolved, and never opened. */
static void events(struct input *in)
{
    struct cli *cli = &in->cli;
    struct event_def def;
    struct cache_model model;
    string_vec words = {0};
    bool needs_shell = false;

    model_parse(&cli->arena, in->bytes, &model, &cli->error);
    command_split(&cli->arena, in->bytes, &words, &needs_shell, &cli->error);
    if (request_add_events(&cli->arena, &cli->options.request, in->bytes, &cli->error) < 0)
        return;
    /* A miss is slow, since it searches all of libpfm4 for a hint; most are left out. */
    VEC_FOR (spec, &cli->options.request.list.specs)
        if ((spec->shape != SHAPE_NAME || db_find(spec->name.text) || in->size % 64 == 0) &&
            event_resolve(&cli->machine, spec, &def, &cli->error) < 0)
            return;
}

static void formulas(struct input *in)
{
    struct cli *cli = &in->cli;
    struct reading_table readings;
    struct plan plan;
    task_or_cpu_vec targets = {0};

    for (char *rest = (char *)in->bytes, *definition; (definition = strsep(&rest, ";"));)
        if (request_add_metric(&cli->arena, &cli->options.request, definition, &cli->error) < 0)
            return;
    VEC_FOR (metric, &cli->options.request.metrics)
        VEC_FOR (token, &metric->formula)
            if (token->event &&
                (token->event->shape != SHAPE_NAME ||
                 !(db_find(token->event->name.text) ||
                   request_find_metric(&cli->options.request, token->event->name.text))))
                return;
    VEC_ADD(&cli->arena, &targets, (struct task_or_cpu){1, -1, NULL});
    if (!make_plan(cli, SIMULATE_INSIDE, &plan) ||
        !reading_table_create(&cli->arena, &plan, targets, &readings))
        return;
    for (size_t i = 0; i < readings.columns; i++)
        readings.cells[i] =
            (struct reading){.count = UINT64_MAX >> (in->size + i) % 64, .is_present = true};
    print_sheet(in, &plan, &readings);
}

static void formats(struct input *in)
{
    struct encoding encoding = {0};
    struct format format;

    if (format_parse(&in->cli.arena, in->bytes, &format) < 0)
        return;

    uint64_t value = map_hash(in->bytes, in->size) & format_limit(format);
    format_store(format, &encoding, value);
    if (format_load(format, encoding) != value)
        abort();
}

static void saved(struct input *in)
{
    static const char *const options[] = {
        "--ticks", "--json", "--csv", "--markdown", "--flamegraph=/dev/null", NULL};
    int fd = memfd_create("saved", MFD_CLOEXEC);
    const char *path = arena_printf(&in->cli.arena, "/proc/self/fd/%d", fd);

    if (write(fd, in->bytes, in->size) < 0)
        abort();
    for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
        const char *argv[] = {"report", "-o/dev/null", path, options[i] ? options[i] : path, NULL};
        struct cli cli = {.machine.arena = &cli.arena};
        int rc = cli_report(&cli, 4, (char **)argv);

        destination_close(&cli.destination, &cli.error);
        arena_free(&cli.arena);
        if (rc < 0 && i == 0)
            break;
    }
    close(fd);
}

/* Each record follows a word whose first byte is its length. No file that they name is opened. */
static void rings(struct input *in)
{
    const uint64_t *words = (const uint64_t *)in->bytes;
    struct stacks stacks = {.call_graph = in->size % 3, .period = in->size % 2};
    struct profile profile = {.event.name = ""};

    address_spaces_open(&stacks.spaces, &in->cli.arena, 0);
    stacks.spaces.kernel.has_symbols = true;
    for (size_t at = 0, count = in->size / 8; at + 1 < count;) {
        size_t length = MIN(words[at] % 256, count - at - 1);
        const uint64_t *record =
            (const uint64_t *)arena_copy(&in->cli.arena, (const char *)&words[at + 1], length * 8);

        stacks_time_of(record, length);
        stacks_take(&stacks, record, length);
        VEC_FOR (entry, &stacks.spaces.binaries.entries)
            ((struct binary *)(*entry)->value)->is_opened =
                ((struct binary *)(*entry)->value)->has_symbols = true;
        at += length + 1;
    }
    profile_name(&profile, &stacks, true);
    profile_text(&in->out, &profile, 0);
    profile_flamegraph(&in->out, &profile);
}

static void journals(struct input *in)
{
    struct cli *cli = &in->cli;
    const struct journal journal = {in->bytes, in->size};
    uint64_t faults = 0;
    struct reading_table readings;
    struct plan plan;
    task_or_cpu_vec targets = {0};

    request_add_events(&cli->arena, &cli->options.request, "sim-loads,sim-return-misses",
                       &cli->error);
    VEC_ADD(&cli->arena, &targets, (struct task_or_cpu){1, -1, NULL});
    journal_verify(&cli->arena, journal, &faults);
    if (make_plan(cli, SIMULATE_INSIDE, &plan) &&
        reading_table_create(&cli->arena, &plan, targets, &readings) &&
        journal_fill(&cli->arena, journal, &plan, in->size % 16, &readings))
        print_sheet(in, &plan, &readings);
}

/* The input is the cards. Most get a true check, or nothing would pass it. */
static void regions(struct input *in)
{
    struct cli *cli = &in->cli;
    struct result result = {.counts.has_threads = true};
    struct regions shared;
    struct plan plan;

    request_add_events(&cli->arena, &cli->options.request, "faults,minor-faults,faults-per-second",
                       &cli->error);
    if (!make_plan(cli, SIMULATE_NEVER, &plan) ||
        regions_open(&shared, &cli->arena, &plan, &cli->options.run.environment, &cli->error) < 0)
        abort();

    size_t columns = shared.head->columns;
    const uint32_t cards_and_troubles[] = {(uint32_t)(in->size / slot_size(columns)), in->size % 8};
    for (size_t i = 0; i < cards_and_troubles[0] && in->size % 5; i++) {
        struct region_slot *slot = (struct region_slot *)(in->bytes + i * slot_size(columns));
        struct slot_copy *copy = slot_copy(slot, columns, slot->copy);

        copy->check = slot_check(slot, copy, columns);
    }
    if (pwrite(shared.fd, cards_and_troubles, sizeof(cards_and_troubles),
               offsetof(struct region_shm, slots)) < 0 ||
        pwrite(shared.fd, in->bytes, in->size, sizeof(struct region_shm)) < 0)
        abort();
    regions_collect(&shared, &cli->arena, &plan, &result, &cli->error);
    regions_close(&shared);
    stat_report(&in->out, FORMAT_JSON, &result, false);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const struct {
        const char *name;
        void (*parse)(struct input *);
    } parsers[] = {{"events", events},  {"formulas", formulas}, {"formats", formats},
                   {"saved", saved},    {"rings", rings},       {"journals", journals},
                   {"regions", regions}};
    struct input in = {.cli.machine.arena = &in.cli.arena, .size = size};
    const char *chosen = getenv("HWCOUNT_PARSER");
    size_t i = 0;

    while (i < ARRAY_SIZE(parsers) && (!chosen || strcmp(chosen, parsers[i].name) != 0))
        i++;
    in.bytes = arena_copy(&in.cli.arena, (const char *)bytes, size);
    if (i == ARRAY_SIZE(parsers) ||
        !report_open(&in.out, &in.cli.arena, (struct terminal_style){.width = 80}))
        abort();
    parsers[i].parse(&in);
    report_finish(&in.out);
    report_free(&in.out);
    arena_free(&in.cli.arena);
    return 0;
}
