#include "translator/base/user.h"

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
