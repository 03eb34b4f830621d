#include "translator/linux/exec.h"

#include <fcntl.h>
#include <linux/sched.h>

#include "translator/base/journal.h"
#include "translator/base/memory.h"
#include "translator/base/user.h"
#include "translator/linux/busy_files.h"
#include "translator/linux/exe_link.h"
#include "translator/linux/executable.h"
#include "translator/linux/process.h"
#include "translator/linux/seccomp.h"
#include "translator/linux/signals.h"

#define VARIABLE "HWCOUNT_HANDOVER="

enum { CHECKS_ONLY = 0x10000 /* AT_EXECVE_CHECK, of Linux 6.14 */ };

struct request {
    int at, flags;
    uint64_t argv, envp;
    char path[PATH_SIZE];
    char name[PATH_SIZE + 32]; /* as the kernel tells it to the program */
};

const char *exec_take_handover(const char *variable, struct handover *handover)
{
    const char *digits = text_after(variable, VARIABLE);

    return digits ? take_hex(digits, handover, sizeof(*handover)) : NULL;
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
    memory_unmap(t->os.exec_memory, t->os.exec_size);
    t->os.exec_size = (size_t)(argc + envc + executable->word_count + 4) * sizeof(char *);
    t->os.exec_memory = memory_map(t->os.exec_size);
    if (!t->os.exec_memory)
        return NULL;

    const char **argv = t->os.exec_memory, **own = argv + executable->word_count;
    memcpy(argv, executable->words, executable->word_count * sizeof(char *));
    user_read(own, request->argv, (size_t)argc * sizeof(char *));
    if (executable->word_count)
        own[0] = request->name;
    *envp = own + MAX(argc, 1) + 1;
    user_read(*envp, request->envp, (size_t)envc * sizeof(char *));
    (*envp)[envc] = variable;
    return argv;
}

/* Returns an error that the program would have got too; or 0, with why the engine was not run. */
static long run_engine(struct thread *t, const struct request *request,
                       const struct executable *executable, int journal_fd,
                       enum sim_record_kind *refusal)
{
    char variable[sizeof(VARIABLE) + 2 * sizeof(struct handover) + sizeof(request->name)];
    struct handover handover = {executable->elf.fd,
                                journal_fd,
                                t->process->serial,
                                t->signals.mask,
                                ignored_signals(t->process),
                                .random_state = t->os.random_state,
                                .turns = turns_before_exec(t),
                                .keeps_journal = t->process->journal_fd,
                                .running_functions = t->tools.rows.running,
                                .is_inside =
                                    t->is_inside && !(settings.options & SIM_INSIDE_ALONE)};
    const char **envp, **argv = make_lists(t, request, executable, variable, &envp);

    *refusal = SIM_NO_MEMORY;
    if (!argv)
        return 0;
    put_text(handover.journal_path, journal_file_path);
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
    result = SYSCALL(execve, "/proc/thread-self/exe", argv, envp);
    if (result != -E2BIG && result != -ENOMEM)
        *refusal = result == -ENOENT ? SIM_UNREACHABLE : SIM_FILTERED;
    signals_set_mask(~FAULT_SIGNALS);
    journal_retract(record);
    if (has_lock)
        unlock(&engine_lock);
    return 0;
}

/*
 * Most of these fail, as when a shell searches its path. Only one that succeeds loses the counts.
 */
static long run_natively(struct thread *t, const struct request *request,
                         enum sim_record_kind refusal)
{
    uint64_t record = journal_tell(refusal, t->process->serial, request->name);
    uint64_t ignored = ignored_signals(t->process) & FAULT_SIGNALS;

    signals_uninstall(t->process, ignored);
    turns_before_native_exec(t);
    arch_syscall(SYS_rt_sigprocmask, (uint64_t[6]){SIG_SETMASK, (uint64_t)&t->signals.mask, 0,
                                                   sizeof(t->signals.mask)});

    long result =
        request->at == AT_FDCWD && !request->flags
            ? arch_syscall(SYS_execve,
                           (uint64_t[6]){(uint64_t)request->path, request->argv, request->envp})
            : arch_syscall(SYS_execveat,
                           (uint64_t[6]){(uint64_t)request->at, (uint64_t)request->path,
                                         request->argv, request->envp, (uint64_t)request->flags});
    for (int signal = 1; signal < _NSIG; signal++)
        if (ignored & SIGNAL_BIT(signal))
            signals_install(t->process, signal);
    turns_after_native_exec(t);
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
    if (!user_read_text(request->path, rest[0], sizeof(request->path)))
        return false;
    if (request->at != AT_FDCWD && *request->path != '/') {
        name = put_number(put_text(name, "/dev/fd/"), (uint32_t)request->at);
        name = put_text(name, *request->path ? "/" : "");
    }
    put_text(name, request->path);
    if (exe_link_is(request->at, request->path))
        exe_link_redirect(request->path);
    return true;
}

/* Returns as run_engine() does. */
static long follow(struct thread *t, const struct request *request, enum sim_record_kind *refusal)
{
    struct executable executable;
    long result = 0;

    *refusal = executable_open(&executable, request->at, request->path, request->flags);
    if (*refusal)
        return 0;
    /* The exec would part the two tables too, but leave the engine's descriptors in both. */
    if (t->process->shares_descriptors) {
        SYSCALL(close, executable.elf.fd);
        SYSCALL(unshare, CLONE_FILES);
        t->process->shares_descriptors = false;
        return follow(t, request, refusal);
    }

    int journal_fd = journal_file_open(t->process);

    *refusal = SIM_UNREACHABLE;
    if (journal_fd >= 0)
        result = run_engine(t, request, &executable, journal_fd, refusal);
    SYSCALL(close, journal_fd);
    SYSCALL(close, executable.elf.fd);
    return result;
}

long exec_call(const struct system_call *call)
{
    struct thread *t = call->thread;
    const uint64_t *arguments = call->arguments;
    long number = call->number;
    enum sim_record_kind refusal = SIM_FILTERED;
    struct request request;

    if (!read_request(&request, number, arguments))
        return arch_syscall(number, arguments);
    if (!signals_block(t))
        return CALL_NOT_MADE;

    bool was_listed = t->process->running_slot;

    busy_files_remove(t->process);

    long result = seccomp_allows_files() ? follow(t, &request, &refusal) : 0;
    if (result == 0)
        result = run_natively(t, &request, refusal);
    if (was_listed)
        busy_files_add(t->process);
    signals_unblock(t);
    return result;
}
