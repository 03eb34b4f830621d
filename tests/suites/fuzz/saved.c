#include <sys/mman.h>
#include <unistd.h>

#include "fuzz.h"

void fuzz(struct input *in)
{
    static const char *const options[] = {
        "--ticks", "--json", "--csv", "--markdown", "--flamegraph=/dev/null", NULL};
    int fd = memfd_create("saved", MFD_CLOEXEC);
    const char *path = arena_printf(&in->cli.arena, "/proc/self/fd/%d", fd);

    if (write(fd, in->bytes, in->size) < 0)
        abort();
    for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
        const char *argv[] = {"report", "-o/dev/null", path, options[i] ? options[i] : path, NULL};
        struct cli cli = {.machine.arena = &cli.arena};
        int rc = cli_report(&cli, 4, (char **)argv);

        destination_close(&cli.destination, &cli.error);
        arena_free(&cli.arena);
        if (rc < 0 && i == 0)
            break;
    }
    close(fd);
}
