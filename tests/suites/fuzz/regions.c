#include <unistd.h>

#include "fuzz.h"
#include "regions/collect.h"
#include "report/stat.h"

/* The input is the slots, and each one's last byte picks its parent. Most get a true checksum. */
void fuzz(struct input *in)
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
    const uint32_t slots_and_errors[] = {(uint32_t)(in->size / slot_size(columns)), in->size % 8};
    for (size_t i = 0; i < slots_and_errors[0] && in->size % 5; i++) {
        struct region_slot *slot = (struct region_slot *)(in->bytes + i * slot_size(columns));
        struct slot_copy *copy = slot_copy(slot, columns, slot->copy);

        copy->check = slot_check(slot, copy, columns);
    }
    if (pwrite(shared.fd, slots_and_errors, sizeof(slots_and_errors),
               offsetof(struct region_shm, slots)) < 0 ||
        pwrite(shared.fd, in->bytes, in->size, sizeof(struct region_shm)) < 0)
        abort();
    for (size_t i = 0; i < slots_and_errors[0]; i++) {
        size_t parents = sizeof(struct region_shm) + shared.capacity * slot_size(columns);
        uint32_t parent = (uint8_t)in->bytes[(i + 1) * slot_size(columns) - 1] % 16;

        if (pwrite(shared.fd, &parent, sizeof(parent), (off_t)(parents + i * sizeof(parent))) < 0)
            abort();
    }
    regions_collect(&shared, &cli->arena, &plan, &result, &cli->error);
    regions_close(&shared);
    stat_report(&in->out, FORMAT_TEXT, &result, false);
    stat_report(&in->out, FORMAT_JSON, &result, false);
}
