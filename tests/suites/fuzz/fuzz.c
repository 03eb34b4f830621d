/* libFuzzer's entry to a target. */
#include "fuzz.h"

#include "plan/build.h"
#include "report/stat.h"
#include "result/evaluate.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

bool make_plan(struct cli *cli, enum simulate simulate, struct plan *plan)
{
    return plan_build(&cli->machine, &cli->options.request,
                      &(struct plan_options){.simulate = simulate, .is_in_library = true}, plan,
                      &cli->error) == 0;
}

void print_readings(struct input *in, const struct plan *plan, const struct reading_table *readings)
{
    struct result result = {0};

    evaluate_counts(
        &(struct evaluation){
            .arena = &in->cli.arena, .plan = plan, .readings = readings, .per_thread = true},
        &result.counts);
    stat_report(&in->out, FORMAT_TEXT, &result, false);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct input in = {.cli.machine.arena = &in.cli.arena, .size = size};

    in.bytes = arena_copy(&in.cli.arena, (const char *)bytes, size);
    if (!report_open(&in.out, &in.cli.arena, (struct terminal_style){.width = 80}))
        abort();
    fuzz(&in);
    report_finish(&in.out);
    report_free(&in.out);
    arena_free(&in.cli.arena);
    return 0;
}
