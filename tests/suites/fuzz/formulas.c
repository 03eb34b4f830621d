#include <string.h>

#include "fuzz.h"

/* Other names would spend the fuzzer's time in libpfm4 and sysfs. */
static bool has_known_names(const struct request *request, const struct formula *formula)
{
    const struct spec *event = formula->event;

    VEC_FOR (child, &formula->children)
        if (!has_known_names(request, child))
            return false;
    return !event ||
           (event->shape == SHAPE_NAME &&
            (db_find(event->name.text) || request_find_metric(request, event->name.text)));
}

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
        if (!has_known_names(&cli->options.request, &metric->formula))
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
