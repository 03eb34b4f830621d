#include "fuzz.h"
#include "simulate/journal.h"

void fuzz(struct input *in)
{
    struct cli *cli = &in->cli;
    const struct journal journal = {in->bytes, in->size};
    struct reading_table readings;
    struct plan plan;
    task_or_cpu_vec targets = {0};

    request_add_events(&cli->arena, &cli->options.request, "sim-loads,sim-return-misses",
                       &cli->error);
    VEC_ADD(&cli->arena, &targets, (struct task_or_cpu){1, -1, NULL});
    journal_verify(&cli->arena, journal, false);
    if (make_plan(cli, SIMULATE_INSIDE, &plan) &&
        reading_table_create(&cli->arena, &plan, targets, &readings) &&
        journal_fill(&cli->arena, journal, &plan, in->size % 16, &readings))
        print_readings(in, &plan, &readings);
}
