#include "translator/tools/sharing.h"

#include <linux/sched.h>

bool sharing_has_threads;

/* There is no lock. A race between two threads loses one miss, or adds one. */
bool sharing_update(uint64_t *shared, uint64_t *seen, uint64_t line, bool is_write)
{
    uint64_t last = __atomic_load_n(shared, __ATOMIC_RELAXED), key = line << SHARING_LINE_SHIFT;
    uint64_t serial = (last & -SHARING_WRITE) % (1 << SHARING_LINE_SHIFT);
    bool is_same_line = (last ^ key) >> SHARING_LINE_SHIFT == 0;
    bool is_stale = is_same_line && (last ^ *seen) & ~(uint64_t)SHARING_WAS_READ;

    /* Only the thread that wrote a line sees it unread, and it must tell the readers of its next.
     */
    if (is_write)
        *seen = key | (serial + SHARING_WRITE) % (1 << SHARING_LINE_SHIFT);
    else if (is_same_line)
        *seen = last | SHARING_WAS_READ;
    else
        return false;
    if (*seen != last)
        __atomic_store_n(shared, *seen, __ATOMIC_RELAXED);
    return is_stale;
}

/* The parent of a vfork waits, so its child is no second thread. */
static void start_thread(struct thread *child, const struct thread *parent)
{
    (void)parent;
    sharing_has_threads |= !(child->birth.flags & CLONE_VFORK);
}

const struct tool sharing_tool = {.start_thread = start_thread};
