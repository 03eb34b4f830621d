/*
 * The simulator's executable, which only hwcount starts, and which starts itself again for each
 * exec. docs/translator.md gives its design.
 */
#include <elf.h>
#include <fcntl.h>
#include <sys/personality.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "translator/base/memory.h"
#include "translator/cache/capacity.h"
#include "translator/cache/mappings.h"
#include "translator/linux/busy_files.h"
#include "translator/linux/exe_link.h"
#include "translator/linux/exec.h"
#include "translator/linux/executable.h"
#include "translator/linux/loader.h"
#include "translator/linux/process.h"
#include "translator/linux/signals.h"
#include "translator/tools/inside_rows.h"
#include "translator/tools/sections.h"
#include "translator/tools/tools.h"
#include "translator/turns/turns.h"

enum { FAILURE = 125 };

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker gives these names */
extern const Elf64_Dyn _DYNAMIC[] __attribute__((visibility("hidden")));
extern char __ehdr_start[] __attribute__((visibility("hidden")));
/* NOLINTEND(bugprone-reserved-identifier) */

/* Nothing has loaded the engine but the kernel, so it sets its own pointers. */
static void relocate(void)
{
    const Elf64_Rela *entries = NULL;
    size_t size = 0;

    for (const Elf64_Dyn *each = _DYNAMIC; each->d_tag; each++) {
        if (each->d_tag == DT_RELA)
            entries = (const Elf64_Rela *)(__ehdr_start + each->d_un.d_ptr);
        if (each->d_tag == DT_RELASZ)
            size = each->d_un.d_val;
    }
    for (size_t i = 0; entries && i < size / sizeof(*entries); i++)
        *(char **)(__ehdr_start + entries[i].r_offset) = __ehdr_start + entries[i].r_addend;
}

static _Noreturn void end_with(int status, const char *message)
{
    SYSCALL(write, status ? 2 : 1, message, strlen(message));
    for (;;)
        SYSCALL(exit_group, status);
}

static _Noreturn void fail(const char *message)
{
    end_with(FAILURE, message);
}

/* Without memory for the engine, the program still has to run. */
static _Noreturn void run_natively(const struct handover *handover, const char *name,
                                   const struct startup *startup)
{
    char path[PATH_SIZE];
    struct stat named = {0}, opened = {0};

    journal_tell(SIM_NO_MEMORY, handover->serial, name);
    for (int signal = 1; signal < _NSIG; signal++)
        if (handover->ignored_signals & SIGNAL_BIT(signal) & FAULT_SIGNALS)
            SYSCALL(rt_sigaction, signal, &(struct action){HANDLER_IGNORE}, NULL, sizeof(uint64_t));
    signals_set_mask(handover->signal_mask);
    /* A script's arguments already name its interpreter, which is the file that is open. */
    path_of_descriptor(handover->program_fd, path);
    if (SYSCALL(fstat, handover->program_fd, &opened) == 0)
        SYSCALL(newfstatat, AT_FDCWD, name, &named);
    SYSCALL(close, handover->program_fd);
    startup->envp[startup->envc] = NULL;
    SYSCALL(execve, named.st_ino == opened.st_ino ? name : path, startup->argv, startup->envp);
    journal_abort(SIM_NO_MEMORY, 0, "");
}

static struct thread *start_thread(const struct handover *handover, const char *name,
                                   const struct startup *startup)
{
    struct thread *t = thread_create();

    if (!t)
        run_natively(handover, name, startup);
    t->process = process_create();
    t->process->serial = handover->serial;
    t->process->pid = (int)SYSCALL(getpid, 0);
    t->signals.mask = handover->signal_mask;
    t->os.random_state = handover->random_state;
    sections_start(t, handover->is_inside, tools_write_process);
    inside_rows_inherit(t, handover->running_functions);
    arch_reset_registers(t);
    thread_attach(t);
    memcpy(journal_file_path, handover->journal_path, sizeof(journal_file_path));
    return t;
}

static bool is_limit_ample(void)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};

    SYSCALL(getrlimit, RLIMIT_AS, &limit);
    return limit.rlim_cur >= LEAST_ADDRESS_SPACE;
}

static _Noreturn void run(struct thread *t, const struct handover *handover, const char *given_name,
                          const struct startup *startup)
{
    char name[PATH_SIZE] = "";

    memcpy(name, given_name, MIN(strlen(given_name) + 1, sizeof(name) - 1));
    memory_take_reserve();
    turns_start(t, &handover->turns);
    tools_plan();
    if (!is_limit_ample() || !capacity_start(tools_empty_cache) || !mappings_make_room(1) ||
        !loader_start(t, handover->program_fd, name, startup)) {
        turns_set_free(t);
        run_natively(handover, name, startup);
    }
    busy_files_start(t->process, handover->program_fd);
    exe_link_start(handover->program_fd, name);
    signals_start(t, handover->ignored_signals);
    signals_unblock(t);
    arch_dispatch();
}

/*
 * From the next exec on. Where a container forbids it, the stack and anonymous memory still move.
 */
static void fix_addresses(void)
{
    long persona = SYSCALL(personality, UINT32_MAX);

    if (persona >= 0)
        SYSCALL(personality, persona | ADDR_NO_RANDOMIZE);
}

/* `hwcount-sim JOURNAL PROGRAM ARGV0 ARGUMENT...` */
static _Noreturn void begin(struct startup *startup)
{
    struct handover handover = {.program_fd = -1};
    struct executable executable;

    if (startup->argc > 1 && text_equal(startup->argv[startup->argc - 1], "--version") &&
        startup->argc < 4)
        end_with(0, "translator " SIM_ENGINE_VERSION "\n");
    if (startup->argc < 4 || strlen(startup->argv[1]) >= sizeof(handover.journal_path))
        fail("this is hwcount's simulator; run 'hwcount --simulate' instead\n");
    put_text(handover.journal_path, startup->argv[1]);

    long fd = SYSCALL(openat, AT_FDCWD, handover.journal_path, O_RDWR);
    if (fd < 0 || !journal_map((int)fd))
        fail("hwcount's simulator cannot open its journal\n");
    SYSCALL(close, fd);
    SYSCALL(rt_sigprocmask, SIG_SETMASK, &(uint64_t){UINT64_MAX}, &handover.signal_mask,
            sizeof(handover.signal_mask));
    handover.serial = journal_serial();

    const char *name = startup->argv[2];

    journal_tell(SIM_BEGAN, handover.serial, name);
    startup->argv += 3;
    startup->argc -= 3;

    struct thread *t = start_thread(&handover, name, startup);

    fix_addresses();
    if (settings.options & SIM_STARTS_IN_PLACE &&
        !executable_open(&executable, AT_FDCWD, name, 0) && !executable.word_count) {
        handover.program_fd = executable.elf.fd;
        run(t, &handover, name, startup);
    }
    signals_start(t, 0);
    exec_call(&(struct system_call){
        .thread = t,
        .number = SYS_execve,
        .arguments = {(uint64_t)name, (uint64_t)startup->argv, (uint64_t)startup->envp}});
    journal_tell(SIM_FOREIGN, handover.serial, name);
    fail("hwcount's simulator cannot start the program\n");
}

void engine_main(uint64_t *stack)
{
    struct startup startup = {.argc = stack[0], .argv = (char **)stack + 1};
    struct handover handover;

    relocate();
    memory_start();
    startup.envp = startup.argv + startup.argc + 1;
    while (startup.envp[startup.envc])
        startup.envc++;
    startup.auxv = (uint64_t *)startup.envp + startup.envc + 1;

    const char *name =
        startup.envc ? exec_take_handover(startup.envp[startup.envc - 1], &handover) : NULL;
    if (!name)
        begin(&startup);
    startup.envc--;
    if (!journal_map(handover.journal_fd))
        fail("hwcount's simulator cannot map its journal\n");
    table_map(handover.journal_fd);
    SYSCALL(fcntl, handover.journal_fd, F_SETFD, FD_CLOEXEC);

    struct thread *t = start_thread(&handover, name, &startup);

    if (handover.keeps_journal)
        journal_file_keep(t->process, handover.journal_fd);
    else
        SYSCALL(close, handover.journal_fd);
    run(t, &handover, name, &startup);
}
