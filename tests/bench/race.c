/*
 * race ROUNDS COMMAND... [::: COMMAND...]...
 *
 * Runs the commands in turn, each round starting with another, with their output discarded. Prints
 * a line for each run: the command's number, its wall time in nanoseconds, its peak memory in KiB,
 * and its CPU time in microseconds.
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MAX_COMMANDS = 16 };

static long long now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static int run(long number, char **command, int null)
{
    struct rusage usage;
    struct timeval cpu;
    int status;
    long long began = now();
    pid_t child = fork();

    if (child == 0) {
        dup2(null, STDOUT_FILENO);
        dup2(null, STDERR_FILENO);
        execvp(command[0], command);
        _exit(127);
    }
    if (wait4(child, &status, 0, &usage) < 0 || status) {
        fprintf(stderr, "race: %s failed\n", command[0]);
        return 1;
    }
    timeradd(&usage.ru_utime, &usage.ru_stime, &cpu);
    printf("%ld %lld %ld %ld\n", number, now() - began, usage.ru_maxrss,
           cpu.tv_sec * 1000000 + cpu.tv_usec);
    return 0;
}

int main(int argc, char **argv)
{
    char **commands[MAX_COMMANDS] = {argv + 2};
    long count = 1;
    int null = open("/dev/null", O_WRONLY | O_CLOEXEC);

    if (argc < 3)
        return 2;
    for (int i = 2; i < argc && count < MAX_COMMANDS; i++) {
        if (strcmp(argv[i], ":::") == 0) {
            argv[i] = NULL;
            commands[count++] = argv + i + 1;
        }
    }
    for (long round = strtol(argv[1], NULL, 10); round > 0; round--)
        for (long i = 0; i < count; i++)
            if (run((round + i) % count, commands[(round + i) % count], null))
                return 1;
    return 0;
}
