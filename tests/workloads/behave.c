/*
 * Programs that behave awkwardly.
 *
 *   behave signals FILE               write the pid to FILE, then print how many signals came
 *   behave churn                      print "ready", then start and join threads for a minute
 *   behave confined ERRNO COMMAND...  run COMMAND with perf_event_open blocked by seccomp
 */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static volatile sig_atomic_t signals;

static void note_signal(int signal)
{
    (void)signal;
    signals++;
}

static int count_signals(const char *path)
{
    const struct sigaction action = {.sa_handler = note_signal};
    FILE *file = fopen(path, "w");

    sigaction(SIGHUP, &action, NULL);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    alarm(30);
    /* A signal in a run's first moments may be delivered twice; hwcount(1) says so. */
    usleep(100000);
    if (!file || fprintf(file, "%d\n", getpid()) < 0 || fclose(file) != 0)
        return 1;
    while (!signals)
        usleep(1000);
    for (int i = 0; i < 30; i++)
        usleep(10000);
    printf("%d\n", (int)signals);
    return 0;
}

static void *do_nothing(void *nothing)
{
    return nothing;
}

static void *start_threads(void *nothing)
{
    for (pthread_t thread; pthread_create(&thread, NULL, do_nothing, NULL) == 0;)
        pthread_join(thread, NULL);
    return nothing;
}

static int churn(void)
{
    pthread_t starter;

    alarm(60);
    for (int i = 0; i < 3; i++)
        pthread_create(&starter, NULL, start_threads, NULL);
    puts("ready");
    fflush(stdout);
    start_threads(NULL);
    return 1;
}

static int confine(unsigned answer, char **command)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | answer),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {sizeof(filter) / sizeof(filter[0]), filter};

    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0)
        execvp(command[0], command);
    perror("behave");
    return 1;
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "signals") == 0)
        return count_signals(argv[2]);
    if (argc == 2 && strcmp(argv[1], "churn") == 0)
        return churn();
    if (argc > 3 && strcmp(argv[1], "confined") == 0)
        return confine((unsigned)strtoul(argv[2], NULL, 10), argv + 3);
    return 2;
}
