#include <string.h>

#include "fuzz.h"

void fuzz(struct input *in)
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
    print_readings(in, &plan, &readings);
}
