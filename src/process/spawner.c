#include "process/spawner.h"

#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sys/tasks.h"

/* The kernel takes at most 6 MiB of arguments. Pages that are not used cost nothing. */
enum { REQUEST_SIZE = 8 << 20, STACK_SIZE = 8 << 20 };

/* A child's frames are abandoned at its exec, and would leave their red zones to the next. */
#define ON_BORROWED_STACK __attribute__((no_sanitize_address))

struct spawn_request {
    struct child_options options;
    char **environment; /* NULL for the one that hwcount was started with. */
    struct exec_report report;
    char *free; /* Where the unused part of `room` begins. */
    _Alignas(char *) char room[];
};

/* The spawner's own state, which its children share until they execute. */
struct spawning {
    int channel;
    struct spawn_request *request;
    const struct signals *signals;
    char **first_environment;
    bool was_released;
};

/* A message of one byte, which may carry a descriptor. */
struct release_message {
    char byte;
    struct iovec data;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    struct msghdr header;
};

static void prepare_message(struct release_message *m)
{
    *m = (struct release_message){.data = {&m->byte, 1}};
    m->header = (struct msghdr){.msg_iov = &m->data,
                                .msg_iovlen = 1,
                                .msg_control = m->control,
                                .msg_controllen = sizeof(m->control)};
}

/* Signals to the process group while this child waited were meant for an earlier run. */
ON_BORROWED_STACK static void discard_pending_signals(void)
{
    sigset_t all;

    sigfillset(&all);
    while (sigtimedwait(&all, NULL, &(struct timespec){0}) > 0)
        continue;
}

ON_BORROWED_STACK static int run_child(void *context)
{
    struct spawning *s = context;
    struct spawn_request *request = s->request;
    struct release_message m;
    pid_t self = getpid();

    prepare_message(&m);
    if (send(s->channel, &self, sizeof(self), MSG_NOSIGNAL) < 0 ||
        recvmsg(s->channel, &m.header, MSG_CMSG_CLOEXEC) != 1)
        return EXIT_FAILURE;
    s->was_released = true;

    struct cmsghdr *descriptor = CMSG_FIRSTHDR(&m.header);
    if (descriptor)
        memcpy(&request->options.input, CMSG_DATA(descriptor), sizeof(int));
    else if (request->options.input >= 0)
        request->report.exec_errno = EMFILE;
    discard_pending_signals();
    exec_prepare(&request->options,
                 request->environment ? request->environment : s->first_environment, s->signals,
                 &request->report);
    getrusage(RUSAGE_SELF, &request->report.usage);
    request->report.reached_exec = true;
    if (!request->report.exec_errno)
        request->report.exec_errno = exec_command(&request->options);
    return EXIT_FAILURE;
}

/* It ends once a child has not been released: hwcount has closed the channel, or killed it. */
static _Noreturn void run_spawner(struct spawning s)
{
    char *stack = mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);

    /* A huge page would add 2 MiB to every child's peak memory. */
    madvise(stack, STACK_SIZE, MADV_NOHUGEPAGE);
    do
        s.was_released = false;
    while (stack != MAP_FAILED &&
           clone(run_child, stack + STACK_SIZE, CLONE_VM | CLONE_VFORK | CLONE_PARENT | SIGCHLD,
                 &s) > 0 &&
           s.was_released);
    _exit(0);
}

static pid_t fork_spawner(struct spawner *s, const struct signals *signals)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return -1;

    pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        run_spawner((struct spawning){ends[1], s->request, signals, environ, false});
    }
    close(ends[1]);
    if (pid < 0)
        close(ends[0]);
    s->channel = ends[0];
    return pid;
}

void spawner_open(struct spawner *s, const struct signals *signals)
{
    *s = (struct spawner){0};
    /* Without that list, each run would have to search all of /proc for what outlived it. */
    s->children_file =
        proc_is_foreign() ? -1 : open("/proc/thread-self/children", O_RDONLY | O_CLOEXEC);
    if (s->children_file < 0)
        return;
    s->request = mmap(NULL, REQUEST_SIZE, PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (s->request != MAP_FAILED) {
        madvise(s->request, REQUEST_SIZE, MADV_NOHUGEPAGE);
        s->pid = fork_spawner(s, signals);
        if (s->pid > 0)
            return;
        munmap(s->request, REQUEST_SIZE);
    }
    close(s->children_file);
    *s = (struct spawner){0};
}

/* Returns NULL if there is no room. */
static void *reserve(struct spawn_request *request, size_t size)
{
    char *start = request->free;

    size = (size + sizeof(char *) - 1) / sizeof(char *) * sizeof(char *);
    if (size > (size_t)((char *)request + REQUEST_SIZE - start))
        return NULL;
    request->free += size;
    return start;
}

static char **share_words(struct spawn_request *request, char **words)
{
    size_t count = 0;

    while (words[count])
        count++;

    char **copies = reserve(request, (count + 1) * sizeof(*copies));
    for (size_t i = 0; copies && i < count; i++) {
        size_t size = strlen(words[i]) + 1;

        copies[i] = reserve(request, size);
        if (!copies[i])
            return NULL;
        memcpy(copies[i], words[i], size);
    }
    if (copies)
        copies[count] = NULL;
    return copies;
}

/* It is for a path or NULL, and comes first, when there is always room. */
static const char *share_text(struct spawn_request *request, const char *text)
{
    char *copy = text ? reserve(request, strlen(text) + 1) : NULL;

    return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

/* The spawner goes on, and the next child announces itself, when the last has executed or died. */
static void await_next_child(struct spawner *s)
{
    if (!s->next_child &&
        recv(s->channel, &s->next_child, sizeof(s->next_child), 0) != sizeof(s->next_child))
        s->next_child = 0;
}

pid_t spawner_take_child(struct spawner *s, const struct child_options *options, char **environment)
{
    struct spawn_request *request = s->request;
    siginfo_t info;

    if (!s->pid)
        return 0;
    await_next_child(s);
    *request = (struct spawn_request){.options = *options, .free = request->room};
    request->options.program = share_text(request, options->program);
    request->options.output = share_text(request, options->output);
    request->options.command = share_words(request, options->command);
    if (environment != environ)
        request->environment = share_words(request, environment);

    pid_t pid = s->next_child;
    /* Someone may have killed it while it waited, and then it may already have been reaped. */
    if (!pid || !request->options.command || (environment != environ && !request->environment) ||
        waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) < 0) {
        spawner_close(s);
        return 0;
    }
    s->next_child = 0;
    return pid;
}

void spawner_release_child(struct spawner *s, int input)
{
    struct release_message m;

    prepare_message(&m);
    if (input >= 0) {
        struct cmsghdr *control = CMSG_FIRSTHDR(&m.header);

        *control = (struct cmsghdr){
            .cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
        memcpy(CMSG_DATA(control), &input, sizeof(int));
    } else {
        m.header.msg_controllen = 0;
    }
    /* The end of the channel makes the child exit, where it would otherwise wait for ever. */
    if (sendmsg(s->channel, &m.header, MSG_NOSIGNAL) < 0)
        shutdown(s->channel, SHUT_RDWR);
}

struct exec_report spawner_await_exec(struct spawner *s)
{
    await_next_child(s);
    return s->request->report;
}

bool spawner_sees_other_children(struct spawner *s, pid_t witness, pid_t command)
{
    char list[64] = "";
    char *at = list;

    if (pread(s->children_file, list, sizeof(list) - 1, 0) < 0)
        return true;
    for (pid_t pid; (pid = (pid_t)strtol(at, &at, 10));)
        if (pid != s->pid && pid != s->next_child && pid != witness && pid != command)
            return true;
    return false;
}

void spawner_close(struct spawner *s)
{
    if (!s->pid)
        return;
    await_next_child(s);
    close(s->channel);
    if (s->next_child)
        waitpid(s->next_child, NULL, 0);
    waitpid(s->pid, NULL, 0);
    close(s->children_file);
    munmap(s->request, REQUEST_SIZE);
    *s = (struct spawner){0};
}
