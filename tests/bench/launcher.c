/* The least that counts four software events on a command: fork, open, exec, wait, read. */
#include <linux/perf_event.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    static const unsigned configs[] = {PERF_COUNT_SW_TASK_CLOCK, PERF_COUNT_SW_CONTEXT_SWITCHES,
                                       PERF_COUNT_SW_CPU_MIGRATIONS, PERF_COUNT_SW_PAGE_FAULTS};
    int fds[4];
    int gate[2];
    char go;

    if (argc < 2 || pipe(gate) < 0)
        return 1;
    pid_t child = fork();
    if (child == 0) {
        close(gate[1]);
        if (read(gate[0], &go, 1) == 0)
            execvp(argv[1], argv + 1);
        _exit(127);
    }
    for (int i = 0; i < 4; i++) {
        struct perf_event_attr attr = {.size = sizeof(attr),
                                       .type = PERF_TYPE_SOFTWARE,
                                       .config = configs[i],
                                       .disabled = 1,
                                       .inherit = 1,
                                       .enable_on_exec = 1,
                                       .exclude_kernel = geteuid() != 0};

        fds[i] = (int)syscall(SYS_perf_event_open, &attr, child, -1, -1, 0);
    }
    close(gate[1]);
    waitpid(child, NULL, 0);
    for (int i = 0; i < 4; i++) {
        uint64_t count;

        if (read(fds[i], &count, sizeof(count)) != sizeof(count))
            return 1;
        fprintf(stderr, "%llu\n", (unsigned long long)count);
    }
    return 0;
}
