#include "translator/tools/cycles/resident.h"

#include <fcntl.h>

#include "translator/cache/capacity.h"
#include "translator/tools/cycles/page_use.h"

enum { PAGES_AT_ONCE = 4096 };

static void adopt_range(uint64_t start, uint64_t end)
{
    uint8_t is_resident[PAGES_AT_ONCE] = {0};

    for (; start < end; start += PAGES_AT_ONCE * KERNEL_PAGE) {
        uint64_t size = MIN(end - start, PAGES_AT_ONCE * KERNEL_PAGE);

        if (SYSCALL(mincore, start, size, is_resident) != 0)
            return;
        for (uint64_t i = 0; i < size / PAGE; i++)
            if (is_resident[i * PAGE / KERNEL_PAGE] & 1)
                page_use_write(start + i * PAGE, &(struct costs){0});
    }
}

static const char *take_address(const char *text, uint64_t *address)
{
    for (*address = 0; *text > '-'; text++)
        *address = *address << 4 | (uint64_t)(*text <= '9' ? *text - '0' : *text - 'a' + 10);
    return text + 1;
}

/* A line begins as in "7f00-7f40 rw-p". */
static void adopt_mapping(const char *line)
{
    uint64_t start, end;
    const char *permissions = take_address(take_address(line, &start), &end);

    if (engine_owns(start))
        return;
    if (permissions[3] == 's')
        page_use_share(start, end);
    else if (permissions[1] == 'w')
        adopt_range(start, end);
}

void resident_pages_adopt(void)
{
    long fd = SYSCALL(openat, AT_FDCWD, "/proc/self/maps", O_RDONLY | O_CLOEXEC), got;
    char buffer[PATH_SIZE] = "", line[64] = "";
    size_t length = 0;

    while ((got = SYSCALL(read, fd, buffer, sizeof(buffer))) > 0)
        for (long i = 0; i < got; i++) {
            if (buffer[i] == '\n') {
                adopt_mapping(line);
                length = 0;
            } else if (length + 1 < sizeof(line)) {
                line[length++] = buffer[i];
            }
        }
    SYSCALL(close, fd);
}
