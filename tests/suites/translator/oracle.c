/*
 * oracle FILE COMMAND...
 *
 * Single-steps the command with all its threads and descendants, and writes a line of "EVENT COUNT"
 * to FILE for each kind of instruction. It shares no code with the simulator, and exits as a shell
 * would report the command.
 */
#include <Zydis/Zydis.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/personality.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

enum { INSTRUCTIONS, BRANCHES, TAKEN, NOT_TAKEN, JUMPS, CALLS, RETURNS, INDIRECT, LOADS, STORES };
enum { MAX_TASKS = 256, TRAP_FLAG = 0x100 };

static const char *const names[] = {"instructions", "branches", "taken",    "not-taken", "jumps",
                                    "calls",        "returns",  "indirect", "loads",     "stores"};
static unsigned long long counts[STORES + 1];

/* A thread, and the instruction that it is about to run. */
static struct task {
    pid_t tid;
    struct user_regs_struct regs;
    ZydisDecodedInstruction in;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
} tasks[MAX_TASKS];

static struct task *task_of(pid_t tid)
{
    struct task *task = tasks;

    while (task->tid && task->tid != tid && task < tasks + MAX_TASKS - 1)
        task++;
    return task;
}

static void look_ahead(struct task *task, const struct user_regs_struct *regs)
{
    ZydisDecoder decoder;
    long words[2] = {ptrace(PTRACE_PEEKTEXT, task->tid, regs->rip, 0L)};

    task->regs = *regs;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, words, 8, &task->in, task->operands)))
        return;
    words[1] = ptrace(PTRACE_PEEKTEXT, task->tid, regs->rip + 8, 0L);
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, words, 16, &task->in, task->operands)))
        memset(&task->in, 0, sizeof(task->in));
}

static void count_accesses(const struct task *task, unsigned long long times)
{
    ZydisInstructionCategory category = task->in.meta.category;
    unsigned actions = 0;

    if (category == ZYDIS_CATEGORY_NOP || category == ZYDIS_CATEGORY_WIDENOP ||
        category == ZYDIS_CATEGORY_PREFETCH)
        return;
    for (unsigned i = 0; i < task->in.operand_count; i++)
        if (task->operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY)
            actions |= task->operands[i].actions;

    bool stores = actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    bool is_masked_store = stores && task->in.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX;

    counts[LOADS] += actions & ZYDIS_OPERAND_ACTION_MASK_READ && !is_masked_store ? times : 0;
    counts[STORES] += stores ? times : 0;
}

static void count_branch(const struct task *task, unsigned long long next)
{
    const ZydisDecodedInstruction *in = &task->in;

    switch (in->meta.category) {
    case ZYDIS_CATEGORY_COND_BR:
        counts[next == task->regs.rip + in->length ? NOT_TAKEN : TAKEN]++;
        break;
    case ZYDIS_CATEGORY_RET:
        counts[RETURNS]++;
        break;
    case ZYDIS_CATEGORY_UNCOND_BR:
    case ZYDIS_CATEGORY_CALL:
        counts[in->meta.category == ZYDIS_CATEGORY_CALL ? CALLS : JUMPS]++;
        counts[INDIRECT] += task->operands[0].type != ZYDIS_OPERAND_TYPE_IMMEDIATE;
        break;
    default:
        return;
    }
    counts[BRANCHES]++;
}

/* A repeated string instruction stops after each element, and counts once, when it is done. */
static void count_step(const struct task *task, const struct user_regs_struct *after)
{
    bool is_repeated = task->in.attributes &
                       (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE);

    count_accesses(task, is_repeated ? task->regs.rcx - after->rcx : 1);
    counts[INSTRUCTIONS] += !is_repeated || after->rip != task->regs.rip;
    count_branch(task, after->rip);
    /* The program must not see that it is being stepped. */
    if (task->in.mnemonic == ZYDIS_MNEMONIC_PUSHFQ)
        ptrace(PTRACE_POKEDATA, task->tid, after->rsp,
               ptrace(PTRACE_PEEKDATA, task->tid, after->rsp, 0L) & ~TRAP_FLAG);
}

static bool is_exiting(const struct task *task)
{
    return task->in.mnemonic == ZYDIS_MNEMONIC_SYSCALL &&
           (task->regs.rax == SYS_exit || task->regs.rax == SYS_exit_group);
}

/* Returns the signal to pass on. */
static int on_stop(pid_t tid, int status)
{
    struct task *task = task_of(tid);
    struct user_regs_struct regs;
    siginfo_t info = {0};
    int signal = WSTOPSIG(status);

    if (status >> 16) {
        counts[INSTRUCTIONS] += status >> 16 == PTRACE_EVENT_EXIT && is_exiting(task);
        return 0;
    }
    ptrace(PTRACE_GETREGS, tid, 0L, &regs);
    ptrace(PTRACE_GETSIGINFO, tid, 0L, &info);
    if (!task->tid) {
        task->tid = tid;
        signal = 0;
        ptrace(PTRACE_SETOPTIONS, tid, 0L,
               PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC |
                   PTRACE_O_TRACEEXIT | PTRACE_O_EXITKILL);
    } else if (signal == SIGTRAP && info.si_code > 0) {
        /* The kernel also stops on entering a handler, where nothing has run. SI_KERNEL is int3. */
        if (info.si_code != SIGTRAP)
            count_step(task, &regs);
        signal = info.si_code == SI_KERNEL ? SIGTRAP : 0;
    }
    look_ahead(task, &regs);
    /* The simulator refuses this call, as an older kernel would. */
    if (task->in.mnemonic == ZYDIS_MNEMONIC_SYSCALL && regs.rax == SYS_rseq)
        ptrace(PTRACE_POKEUSER, tid, offsetof(struct user, regs.rax), -1L);
    return signal;
}

int main(int argc, char **argv)
{
    pid_t child = argc > 2 ? fork() : -1;
    int status, result = 125;

    if (child == 0) {
        personality(ADDR_NO_RANDOMIZE);
        ptrace(PTRACE_TRACEME, 0, 0L, 0L);
        execvp(argv[2], argv + 2);
        _exit(127);
    }
    for (pid_t tid; (tid = waitpid(-1, &status, __WALL)) > 0;) {
        if (WIFSTOPPED(status))
            ptrace(PTRACE_SINGLESTEP, tid, 0L, (long)on_stop(tid, status));
        else if (tid == child)
            result = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }

    FILE *file = child > 0 ? fopen(argv[1], "w") : NULL;
    if (!file)
        return 125;
    for (int i = 0; i <= STORES; i++)
        fprintf(file, "sim-%s %llu\n", names[i], counts[i]);
    return fclose(file) ? 125 : result;
}
