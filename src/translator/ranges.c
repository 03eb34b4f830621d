#include "translator/ranges.h"

#include <linux/futex.h>
#include <time.h>

#include "translator/journal.h"
#include "translator/mappings.h"
#include "translator/memory.h"

/* Returns false once hwcount answers no more: it has closed the mailbox, or it has died. */
static bool wait_while(struct sim_mailbox *mailbox, uint32_t state)
{
    const struct timespec patience = {.tv_nsec = 100000000};

    if (__atomic_load_n(&mailbox->server, __ATOMIC_ACQUIRE) & FUTEX_OWNER_DIED)
        return false;
    SYSCALL(futex, &mailbox->state, FUTEX_WAIT, state, &patience);
    return true;
}

static void set_state(struct sim_mailbox *mailbox, uint32_t state)
{
    __atomic_store_n(&mailbox->state, state, __ATOMIC_RELEASE);
    SYSCALL(futex, &mailbox->state, FUTEX_WAKE, INT32_MAX);
}

/* The offset of the answer in the journal, or 0. */
static uint64_t ask(const char *path)
{
    struct sim_mailbox *mailbox = &journal_header()->mailbox;
    uint32_t state;

    while ((state = __sync_val_compare_and_swap(&mailbox->state, SIM_MAILBOX_FREE,
                                                SIM_MAILBOX_TAKEN)) != SIM_MAILBOX_FREE)
        if (!wait_while(mailbox, state))
            return 0;
    put_text(mailbox->path, path);
    set_state(mailbox, SIM_MAILBOX_ASKED);
    while (__atomic_load_n(&mailbox->state, __ATOMIC_ACQUIRE) == SIM_MAILBOX_ASKED)
        if (!wait_while(mailbox, SIM_MAILBOX_ASKED))
            return 0;

    uint64_t answer = mailbox->answer;
    set_state(mailbox, SIM_MAILBOX_FREE);
    return answer;
}

void ranges_load(uint16_t module)
{
    struct file *file = module_at(module)->file;
    struct sim_record record;

    if (!file || file->has_ranges)
        return;

    uint64_t offset = ask(file->path);
    if (offset && journal_read(offset, &record, sizeof(record)) && record.id <= record.address &&
        record.address <= record.size / sizeof(struct sim_range)) {
        size_t size = record.address * sizeof(struct sim_range);
        struct sim_range *ranges = memory_keep(size);

        journal_read(offset + sizeof(record), ranges, size);
        file->ranges = ranges;
        file->function_count = record.id;
        file->range_count = record.address;
    }
    file->has_ranges = true;
}

static const struct sim_range *search(const struct module *module, size_t low, size_t high,
                                      uint64_t pc)
{
    uint64_t offset = pc - module->base;

    while (low < high) {
        const struct sim_range *range = &module->file->ranges[(low + high) / 2];

        if (offset < range->start)
            high = (low + high) / 2;
        else if (offset >= range->end)
            low = (low + high) / 2 + 1;
        else
            return range;
    }
    return NULL;
}

const struct sim_range *range_function(uint16_t module, uint64_t pc)
{
    const struct module *m = module_at(module);

    ranges_load(module);
    return m->file ? search(m, 0, m->file->function_count, pc) : NULL;
}

const struct sim_range *range_inside(uint16_t module, uint64_t pc)
{
    const struct module *m = module_at(module);

    ranges_load(module);
    return m->file ? search(m, m->file->function_count, m->file->range_count, pc) : NULL;
}
