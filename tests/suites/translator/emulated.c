/*
 * Stands in for hwcount-sim, and runs the real one, $ENGINE, on the model $MODEL of $QEMU.
 * QEMU does not follow an exec, so the engine is told to start the program without one.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "sys/sim_protocol.h"

enum { MAX_WORDS = 64 };

int main(int argc, char **argv)
{
    char *words[4 + MAX_WORDS] = {getenv("QEMU"), "-cpu", getenv("MODEL"), getenv("ENGINE")};

    if (!words[0] || argc < 2 || argc > MAX_WORDS)
        return 125;

    int fd = open(argv[1], O_RDWR | O_CLOEXEC);
    struct sim_journal *journal =
        mmap(NULL, sizeof(*journal), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (journal == MAP_FAILED)
        return 125;
    journal->settings.options |= SIM_STARTS_IN_PLACE;
    memcpy(words + 4, argv + 1, (size_t)(argc - 1) * sizeof(*argv));
    unsetenv("MODEL");
    execvp(words[0], words);
    return 127;
}
