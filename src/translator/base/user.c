#include "translator/base/user.h"

#include "translator/cache/pages.h"
#include "translator/thread/thread.h"

bool user_write(uint64_t to, const void *from, size_t size)
{
    if (gate_copy(pointer(to), from, size) == 0)
        return true;
    if (!pages_are_guarded())
        return false;
    lock(&engine_lock);
    pages_unguard(to, to + size);

    bool is_written = gate_copy(pointer(to), from, size) == 0;
    unlock(&engine_lock);
    return is_written;
}

bool user_read_text(char *to, uint64_t from, size_t size)
{
    for (size_t done = 0; done < size;) {
        size_t part = MIN(MIN(size - done, 256), PAGE - (from + done) % PAGE);

        if (!user_read(to + done, from + done, part))
            return false;
        for (; part; part--)
            if (!to[done++])
                return true;
    }
    return false;
}
