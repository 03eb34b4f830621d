#include "translator/exec.h"

#include <fcntl.h>

#include "translator/executable.h"
#include "translator/identity.h"
#include "translator/journal.h"
#include "translator/memory.h"
#include "translator/native.h"
#include "translator/process.h"
#include "translator/signals.h"
#include "translator/user.h"

#define VARIABLE "HWCOUNT_HANDOVER="

enum { CHECKS_ONLY = 0x10000 /* AT_EXECVE_CHECK, of Linux 6.14 */ };

struct request {
    int at, flags;
    const char *path;
    uint64_t argv, envp;
    char given[PATH_SIZE];
    char name[PATH_SIZE + 32]; /* as the kernel tells it to the program */
};

static char journal_path[sizeof(((struct handover *)0)->journal_path)];

const char *exec_take_handover(const char *variable, struct handover *handover)
{
    const char *digits = text_after(variable, VARIABLE);

    return digits ? take_hex(digits, handover, sizeof(*handover)) : NULL;
}

void exec_set_journal(const char *path)
{
    memcpy(journal_path, path, MIN(strlen(path), sizeof(journal_path) - 1));
}

/* Under another /proc, the same path can lead to some other process's file. */
static long open_journal(void)
{
    long fd = SYSCALL(open, journal_path, O_RDWR | O_NONBLOCK | O_NOCTTY);
    uint64_t token = 0;

    if (fd >= 0 && SYSCALL(pread64, fd, &token, sizeof(token), 0) == sizeof(token) &&
        token == journal_header()->token)
        return fd;
    SYSCALL(close, fd);
    return -1;
}

/* The length of a list of pointers that ends in NULL, or -1 if it is out of reach. */
static long length_of(uint64_t list)
{
    uint64_t item = list;
    long length = 0;

    for (; item; length += item != 0)
        if (!user_read(&item, list + (uint64_t)length * sizeof(item), sizeof(item)))
            return -1;
    return length;
}

static uint64_t ignored_signals(const struct process *process)
{
    uint64_t ignored = 0;

    for (int signal = 1; signal < _NSIG; signal++)
        ignored |= process->actions[signal].handler == HANDLER_IGNORE ? SIGNAL_BIT(signal) : 0;
    return ignored;
}

/* Returns the new arguments, which the new environment follows; or NULL. */
static const char **make_lists(struct thread *t, const struct request *request,
                               const struct executable *executable, const char *variable,
                               const char ***envp)
{
    long argc = length_of(request->argv), envc = length_of(request->envp);

    if (argc < 0 || envc < 0)
        return NULL;
    /* The parent of a vfork frees this, if the exec succeeds. */
    memory_unmap(t->exec_memory, t->exec_size);
    t->exec_size = (size_t)(argc + envc + executable->word_count + 4) * sizeof(char *);
    t->exec_memory = memory_map(t->exec_size);
    if (!t->exec_memory)
        return NULL;

    const char **argv = t->exec_memory, **own = argv + executable->word_count;
    memcpy(argv, executable->words, executable->word_count * sizeof(char *));
    user_read(own, request->argv, (size_t)argc * sizeof(char *));
    if (executable->word_count)
        own[0] = request->name;
    *envp = own + MAX(argc, 1) + 1;
    user_read(*envp, request->envp, (size_t)envc * sizeof(char *));
    (*envp)[envc] = variable;
    return argv;
}

/* Returns an error that the program would have got too, or 0 if the engine could not be run. */
static long run_engine(struct thread *t, const struct request *request,
                       const struct executable *executable, int journal_fd)
{
    char variable[sizeof(VARIABLE) + 2 * sizeof(struct handover) + sizeof(request->name)];
    struct handover handover = {executable->elf.fd,          journal_fd,
                                t->process->serial,          t->signal_mask,
                                ignored_signals(t->process), .random_state = t->random_state};
    const char **envp, **argv = make_lists(t, request, executable, variable, &envp);

    if (!argv)
        return 0;
    put_text(handover.journal_path, journal_path);
    put_text(put_hex(put_text(variable, VARIABLE), &handover, sizeof(handover)), request->name);
    /* This finds a file that is open for writing, and what a security module forbids. */
    long result =
        SYSCALL(execveat, request->at, request->path, argv, envp, request->flags | CHECKS_ONLY);
    if (result == -ETXTBSY || result == -EACCES)
        return result;
    SYSCALL(fcntl, executable->elf.fd, F_SETFD, 0);

    bool has_lock = process_write_counts(t);
    uint64_t record = journal_tell(SIM_EXECS, t->process->serial, request->name);

    /* Signals wait until the next engine has its handler. */
    signals_set_mask(UINT64_MAX);
    SYSCALL(execve, "/proc/thread-self/exe", argv, envp);
    signals_set_mask(~FAULT_SIGNALS);
    journal_retract(record);
    if (has_lock)
        unlock(&engine_lock);
    return 0;
}

/* Most of these fail, as when a shell searches its path. Only one that succeeds loses the counts.
 */
static long run_natively(struct thread *t, const struct request *request,
                         enum sim_record_kind refusal)
{
    uint64_t record = journal_tell(refusal, t->process->serial, request->name);
    uint64_t ignored = ignored_signals(t->process) & FAULT_SIGNALS;

    signals_uninstall(t->process, ignored);
    gate_call(SYS_rt_sigprocmask,
              (uint64_t[6]){SIG_SETMASK, (uint64_t)&t->signal_mask, 0, sizeof(t->signal_mask)});

    long result =
        request->at == AT_FDCWD && !request->flags
            ? gate_call(SYS_execve,
                        (uint64_t[6]){(uint64_t)request->path, request->argv, request->envp})
            : gate_call(SYS_execveat,
                        (uint64_t[6]){(uint64_t)request->at, (uint64_t)request->path, request->argv,
                                      request->envp, (uint64_t)request->flags});
    for (int signal = 1; signal < _NSIG; signal++)
        if (ignored & SIGNAL_BIT(signal))
            signals_install(t->process, signal);
    journal_retract(record);
    return result;
}

static bool read_request(struct request *request, long number, const uint64_t *arguments)
{
    const uint64_t *rest = arguments + (number == SYS_execveat);
    char *name = request->name;

    request->at = number == SYS_execveat ? (int)arguments[0] : AT_FDCWD;
    request->flags = number == SYS_execveat ? (int)arguments[4] : 0;
    request->argv = rest[1];
    request->envp = rest[2];
    if (!user_read_text(request->given, rest[0], sizeof(request->given)))
        return false;
    if (request->at != AT_FDCWD && *request->given != '/') {
        name = put_number(put_text(name, "/dev/fd/"), (uint32_t)request->at);
        name = put_text(name, *request->given ? "/" : "");
    }
    put_text(name, request->given);
    request->path = identity_redirect(request->at, request->given);
    if (!request->path)
        request->path = request->given;
    return true;
}

long exec_call(struct thread *t, long number, const uint64_t *arguments)
{
    struct executable executable;
    struct request request;
    long result = 0;

    if (!read_request(&request, number, arguments))
        return gate_call(number, arguments);
    if (!signals_block(t))
        return CALL_NOT_MADE;

    enum sim_record_kind refusal =
        executable_open(&executable, request.at, request.path, request.flags);
    if (!refusal) {
        long journal_fd = open_journal();

        refusal = journal_fd < 0 ? SIM_UNREACHABLE : SIM_FILTERED;
        if (journal_fd >= 0)
            result = run_engine(t, &request, &executable, (int)journal_fd);
        SYSCALL(close, journal_fd);
        SYSCALL(close, executable.elf.fd);
    }
    if (result == 0)
        result = run_natively(t, &request, refusal);
    signals_unblock(t);
    return result;
}
