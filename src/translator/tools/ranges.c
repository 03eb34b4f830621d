#include "translator/tools/ranges.h"

#include <linux/futex.h>
#include <time.h>

#include "translator/base/journal.h"
#include "translator/base/memory.h"
#include "translator/cache/mappings.h"
#include "translator/tools/script_entries.h"

/*
 * A process that holds the mailbox for so many waits, and is not waiting itself, has been killed.
 */
enum { MAX_IDLE_WAITS = 20 };

static bool is_closed(const struct sim_mailbox *mailbox)
{
    return __atomic_load_n(&mailbox->server, __ATOMIC_ACQUIRE) & FUTEX_OWNER_DIED;
}

/* Returns whether the state stayed the same for a whole wait. */
static bool wait_while(struct sim_mailbox *mailbox, uint32_t state)
{
    const struct timespec patience = {.tv_nsec = 100000000};

    return SYSCALL(futex, &mailbox->state, FUTEX_WAIT, state, &patience) == -ETIMEDOUT;
}

static bool change_state(struct sim_mailbox *mailbox, uint32_t from, uint32_t to)
{
    bool has_changed = __sync_bool_compare_and_swap(&mailbox->state, from, to);

    if (has_changed && to != SIM_MAILBOX_TAKEN)
        SYSCALL(futex, &mailbox->state, FUTEX_WAKE, INT32_MAX);
    return has_changed;
}

/* Returns false once hwcount answers no more: it has closed the mailbox, or it has died. */
static bool take(struct sim_mailbox *mailbox)
{
    for (unsigned idle = 0; !is_closed(mailbox);) {
        uint32_t state = __atomic_load_n(&mailbox->state, __ATOMIC_ACQUIRE);

        if (state != SIM_MAILBOX_FREE && idle < MAX_IDLE_WAITS)
            idle = wait_while(mailbox, state) && state != SIM_MAILBOX_ASKED ? idle + 1 : 0;
        else if (state != SIM_MAILBOX_ASKED && change_state(mailbox, state, SIM_MAILBOX_TAKEN))
            return true;
        else
            idle = 0;
    }
    return false;
}

/* Returns the offset of an answer in the journal, or 0. */
static uint64_t ask(struct sim_mailbox *mailbox, const char *path, uint64_t from)
{
    put_text(mailbox->path, path);
    mailbox->answer = from;
    change_state(mailbox, SIM_MAILBOX_TAKEN, SIM_MAILBOX_ASKED);
    while (__atomic_load_n(&mailbox->state, __ATOMIC_ACQUIRE) == SIM_MAILBOX_ASKED) {
        if (is_closed(mailbox))
            return 0;
        wait_while(mailbox, SIM_MAILBOX_ASKED);
    }

    uint64_t answer = mailbox->answer;
    change_state(mailbox, SIM_MAILBOX_DONE, SIM_MAILBOX_FREE);
    return answer;
}

/* Returns false if it is about another file, as the mailbox was taken from a stopped process. */
static bool read_answer(struct file *file, uint64_t offset)
{
    struct sim_record record;
    char path[PATH_SIZE];

    if (!offset || !journal_read(offset, &record, sizeof(record)) || record.id > record.address ||
        record.address > record.size / sizeof(struct sim_range))
        return true;

    size_t size = record.address * sizeof(struct sim_range), length = strlen(file->path) + 1;
    if (!journal_read(offset + sizeof(record) + size, path, length) ||
        memcmp(path, file->path, length) != 0)
        return false;

    struct sim_range *ranges = memory_keep(size);
    journal_read(offset + sizeof(record), ranges, size);
    file->ranges = ranges;
    file->function_count = record.id;
    file->range_count = record.address;
    while (file->range_count && ranges[file->range_count - 1].kind == SIM_RANGE_CALLED)
        file->range_count--;
    file->called_count = record.address - file->range_count;
    while (file->range_count && ranges[file->range_count - 1].kind >= SIM_FIRST_HEAP_RANGE)
        file->range_count--;
    file->heap_range_count = record.address - file->called_count - file->range_count;
    return true;
}

static void ask_for_ranges(struct file *file, uint64_t from)
{
    struct sim_mailbox *mailbox = &journal_header()->mailbox;

    while (take(mailbox) && !read_answer(file, ask(mailbox, file->path, from)))
        continue;
}

void ranges_load(uint16_t module)
{
    static struct lock asking;
    struct file *file = module_at(module)->file;

    if (!file || __atomic_load_n(&file->has_ranges, __ATOMIC_ACQUIRE))
        return;
    lock(&asking);
    if (!file->has_ranges)
        ask_for_ranges(file, 0);
    __atomic_store_n(&file->has_ranges, true, __ATOMIC_RELEASE);
    unlock(&asking);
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

void ranges_begin_trace(uint16_t module)
{
    if (settings.options & SIM_INSIDE_SCRIPTS && !module_at(module)->file)
        script_entries_update(ask_for_ranges);
}

const struct sim_range *range_inside(uint16_t module, uint64_t pc)
{
    const struct module *m = module_at(module);

    ranges_load(module);
    if (!m->file && settings.options & SIM_INSIDE_SCRIPTS)
        return script_entry_at(pc);
    return m->file ? search(m, m->file->function_count, m->file->range_count, pc) : NULL;
}

const struct sim_range *ranges_of_heap(uint16_t module, size_t *count)
{
    const struct file *file = module_at(module)->file;

    ranges_load(module);
    *count = file ? file->heap_range_count : 0;
    return *count ? file->ranges + file->range_count : NULL;
}

const struct sim_range *ranges_of_called(uint16_t module, size_t *count)
{
    const struct file *file = module_at(module)->file;

    ranges_load(module);
    *count = file ? file->called_count : 0;
    return *count ? file->ranges + file->range_count + file->heap_range_count : NULL;
}
