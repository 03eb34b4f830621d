#include "check/workers.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sys/clock.h"

enum { KEPT_ERROR_BYTES = 1024 };

/* A job that has run for this long is pointed out, as SIGKILL would leave no time to name it. */
#define PATIENCE (10 * SECOND)

struct worker {
    size_t job;
    size_t errors_size;
    int64_t slow_at; /* When it will be pointed out as slow, or NEVER once it has been. */
    pid_t pid;       /* 0 for a free slot. */
    int answer_fd;
    int errors_fd; /* -1 once the pipe has ended. */
    char errors[KEPT_ERROR_BYTES + 1];
};

struct pool {
    const struct worker_calls *calls;
    struct worker *workers;
    size_t slots, running;
    bool has_lone_job; /* The job that is running must stay the only one. */

    int signal_fd; /* Readable when a child has ended, or the user wants to stop. */
    /* How the signals were handled before, which is how the commands must find them. */
    sigset_t old_mask;
    struct sigaction old_action;
};

static void restore_signals(const struct pool *pool)
{
    close(pool->signal_fd);
    sigaction(SIGCHLD, &pool->old_action, NULL);
    sigprocmask(SIG_SETMASK, &pool->old_mask, NULL);
}

static void close_worker(struct worker *worker)
{
    close(worker->answer_fd);
    if (worker->errors_fd >= 0)
        close(worker->errors_fd);
    worker->pid = 0;
}

static _Noreturn void become_worker(struct pool *pool, struct worker *own, int errors_fd,
                                    pid_t parent)
{
    /* Programs such as grep skip their work if they write to /dev/null. /dev/zero discards too. */
    int discard = open("/dev/zero", O_WRONLY | O_CLOEXEC);
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);

    /* In a process group of its own, a script that ends with `kill 0` harms no other job. */
    setpgid(0, 0);
    if (prctl(PR_SET_PDEATHSIG, SIGTERM) < 0 || getppid() != parent || discard < 0 || nothing < 0 ||
        dup2(nothing, STDIN_FILENO) < 0 || dup2(discard, STDOUT_FILENO) < 0 ||
        dup2(errors_fd, STDERR_FILENO) < 0)
        _exit(EXIT_FAILURE);
    close(discard);
    close(nothing);
    close(errors_fd);
    close(own->errors_fd);
    for (size_t i = 0; i < pool->slots; i++)
        if (pool->workers[i].pid)
            close_worker(&pool->workers[i]);
    restore_signals(pool);
    _exit(pool->calls->work(own->job, own->answer_fd, pool->calls->context));
}

static int start_worker(struct pool *pool, size_t job, struct error *error)
{
    struct worker *worker = pool->workers;
    pid_t parent = getpid();
    int ends[2] = {-1, -1};
    pid_t pid = -1;

    while (worker->pid)
        worker++;
    *worker = (struct worker){.job = job, .answer_fd = memfd_create("answer", MFD_CLOEXEC)};
    if (worker->answer_fd >= 0 && pipe2(ends, O_CLOEXEC) == 0 &&
        fcntl(ends[0], F_SETFL, O_NONBLOCK) == 0)
        pid = fork();
    worker->errors_fd = ends[0];
    if (pid == 0)
        become_worker(pool, worker, ends[1], parent);

    int rc = pid < 0 ? ERROR(error, errno, "cannot start a worker: %m") : 0;
    if (ends[1] >= 0)
        close(ends[1]);
    if (rc < 0) {
        close_worker(worker);
        return rc;
    }
    /* Both sides do this, as either may be the first to need the group. */
    setpgid(pid, pid);
    worker->pid = pid;
    worker->slow_at = clock_now() + PATIENCE;
    pool->running++;
    return 0;
}

/* Takes what the pipe holds, in one read, and keeps the end of it. */
static void read_errors(struct worker *worker)
{
    char text[KEPT_ERROR_BYTES + 65536];
    size_t size = worker->errors_size;
    ssize_t length =
        worker->errors_fd < 0 ? -1 : read(worker->errors_fd, text + size, sizeof(text) - size);

    if (length == 0) {
        close(worker->errors_fd);
        worker->errors_fd = -1;
    }
    if (length <= 0)
        return;
    memcpy(text, worker->errors, size);
    size += (size_t)length;
    worker->errors_size = size < KEPT_ERROR_BYTES ? size : KEPT_ERROR_BYTES;
    memcpy(worker->errors, text + size - worker->errors_size, worker->errors_size);
    worker->errors[worker->errors_size] = '\0';
}

static void receive(struct pool *pool, struct worker *worker, int status)
{
    struct worker_output output = {.status = status, .answer = "", .errors = worker->errors};
    struct stat file;
    char *answer =
        fstat(worker->answer_fd, &file) == 0 ? calloc((size_t)file.st_size + 1, 1) : NULL;

    if (answer && pread(worker->answer_fd, answer, (size_t)file.st_size, 0) == file.st_size) {
        output.answer = answer;
        output.answer_size = (size_t)file.st_size;
    }
    read_errors(worker);
    pool->calls->receive(worker->job, &output, pool->calls->context);
    free(answer);
    close_worker(worker);
    pool->running--;
}

/*
 * A terminal's signal does not reach the workers' groups, so it is passed on before it takes
 * effect.
 */
static _Noreturn void die_with_workers(const struct pool *pool, int number)
{
    for (size_t i = 0; i < pool->slots; i++) {
        if (!pool->workers[i].pid)
            continue;
        kill(-pool->workers[i].pid, number);
        pool->calls->still_runs(pool->workers[i].job, number, pool->calls->context);
    }
    restore_signals(pool);
    raise(number);
    _exit(128 + number);
}

/* Returns the milliseconds until the next job will be slow, or -1. */
static int point_out_slow_jobs(struct pool *pool)
{
    int64_t now = clock_now();
    int64_t next = NEVER;

    for (struct worker *worker = pool->workers; worker < pool->workers + pool->slots; worker++) {
        if (worker->pid && worker->slow_at <= now) {
            pool->calls->still_runs(worker->job, 0, pool->calls->context);
            worker->slow_at = NEVER;
        }
        if (worker->pid && worker->slow_at < next)
            next = worker->slow_at;
    }
    return next == NEVER ? -1 : (int)((next - now) / MILLISECOND) + 1;
}

/* Returns when something has happened, having received each worker that has ended. */
static void await_workers(struct pool *pool)
{
    struct pollfd polls[MAX_WORKERS + 1];
    struct signalfd_siginfo info;
    int status;

    for (size_t i = 0; i < pool->slots; i++)
        polls[i] = (struct pollfd){.fd = pool->workers[i].pid ? pool->workers[i].errors_fd : -1,
                                   .events = POLLIN};
    polls[pool->slots] = (struct pollfd){.fd = pool->signal_fd, .events = POLLIN};
    poll(polls, pool->slots + 1, point_out_slow_jobs(pool));

    bool has_signal = read(pool->signal_fd, &info, sizeof(info)) > 0;
    if (has_signal && info.ssi_signo != SIGCHLD)
        die_with_workers(pool, (int)info.ssi_signo);
    for (size_t i = 0; i < pool->slots; i++) {
        struct worker *worker = &pool->workers[i];

        if (polls[i].revents)
            read_errors(worker);
        if (has_signal && worker->pid && waitpid(worker->pid, &status, WNOHANG) > 0)
            receive(pool, worker, status);
    }
}

static int run_jobs(struct pool *pool, size_t jobs, struct error *error)
{
    int rc = 0;

    for (size_t job = 0; job < jobs && rc == 0; job++) {
        bool is_lone = pool->calls->runs_alone(job, pool->calls->context);

        while (pool->running == pool->slots || (pool->running && (is_lone || pool->has_lone_job)))
            await_workers(pool);
        pool->has_lone_job = is_lone;
        rc = start_worker(pool, job, error);
    }
    while (pool->running)
        await_workers(pool);
    return rc;
}

/* Returns SIGCHLD, and each signal that asks hwcount to end and is not being ignored. */
static sigset_t signals_to_watch(void)
{
    static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    struct sigaction action;
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    for (size_t i = 0; i < ARRAY_SIZE(endings); i++)
        if (sigaction(endings[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL)
            sigaddset(&set, endings[i]);
    return set;
}

int workers_run(const struct worker_calls *calls, size_t jobs, size_t at_once, struct error *error)
{
    struct worker workers[MAX_WORKERS] = {0};
    struct pool pool = {.calls = calls, .workers = workers, .slots = at_once};
    sigset_t watched = signals_to_watch();

    pool.signal_fd = signalfd(-1, &watched, SFD_NONBLOCK | SFD_CLOEXEC);
    if (pool.signal_fd < 0)
        return ERROR(error, errno, "cannot start a worker: %m");
    sigprocmask(SIG_BLOCK, &watched, &pool.old_mask);
    /* If SIGCHLD is ignored, the kernel reaps the workers and their statuses are lost. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &pool.old_action);

    int rc = run_jobs(&pool, jobs, error);
    restore_signals(&pool);
    return rc;
}
