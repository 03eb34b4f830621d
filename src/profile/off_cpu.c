#include "profile/off_cpu.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include "sys/files.h"
#include "sys/kernel.h"
#include "sys/tracefs.h"

enum { PEEK_SIZE = 128 << 10 };

/* A tracepoint's data has the ids of the first pid namespace, whose inode is always the same. */
static bool is_in_first_pid_namespace(void)
{
    struct stat status;

    return stat("/proc/self/ns/pid", &status) == 0 && status.st_ino == 0xeffffffc;
}

struct wakeup_tracepoint off_cpu_wakeup_tracepoint(struct machine *machine)
{
    const struct wakeup_tracepoint none = {0};
    const string_vec *names;

    if (!is_in_first_pid_namespace() || tracefs_names(machine, "sched", &names) < 0)
        return none;

    long id = tracefs_id(machine, "sched", "sched_wakeup");
    long offset = tracefs_field_offset(machine, "sched", "sched_wakeup", "pid_t pid");
    if (id <= 0 || offset <= 0)
        return none;

    /* Its data takes more privilege than the kernel's samples do. */
    struct perf_event_attr attr = {.size = sizeof(attr),
                                   .type = PERF_TYPE_TRACEPOINT,
                                   .config = (uint64_t)id,
                                   .sample_type = PERF_SAMPLE_RAW,
                                   .disabled = 1};
    int fd = kernel_perf_open(&attr, -1, sched_getcpu(), -1, 0);
    if (fd < 0)
        return none;
    kernel_perf_close(fd);
    return (struct wakeup_tracepoint){(uint64_t)id, (uint32_t)offset};
}

static void note_if_blocked(struct thread *thread, void *recorder)
{
    struct recorder *r = recorder;
    struct arena scratch = {0};
    const char *status =
        file_text(&scratch, arena_printf(&scratch, "/proc/%d/status", thread->tid));
    const char *state = file_field(&scratch, status, "State");

    if (!thread->has_exited && state && *state && strchr("SDTtI", *state))
        waits_begin(&r->waits, thread, RECORD_BLOCKED, recorder_now(r));
    arena_free(&scratch);
}

void off_cpu_note_blocked(struct recorder *r, const pid_vec *tids)
{
    if (!r->threads.may_read_proc)
        return;
    if (!tids->count)
        threads_visit(&r->threads, note_if_blocked, r);
    VEC_FOR (tid, tids)
        if (threads_find(&r->threads, *tid))
            note_if_blocked(threads_find(&r->threads, *tid), r);
}

/* The file says "running", or ends with the stack pointer and the instruction's address. */
static bool read_registers(struct recorder *r, pid_t tid, struct registers *registers)
{
    struct arena scratch = {0};
    const char *text = file_text(&scratch, arena_printf(&scratch, "/proc/%d/syscall", tid));
    const char *pc = text ? strrchr(text, ' ') : NULL;
    const char *sp = pc ? memrchr(text, ' ', (size_t)(pc - text)) : NULL;

    r->was_peek_refused |= !text && (errno == EPERM || errno == EACCES);
    if (sp) {
        registers->values[REGISTER_SP] = strtoull(sp, NULL, 16);
        registers->values[REGISTER_PC] = strtoull(pc, NULL, 16);
        registers->known = UINT64_C(1) << REGISTER_SP | UINT64_C(1) << REGISTER_PC;
    }
    arena_free(&scratch);
    return registers->values[REGISTER_PC] != 0;
}

static void peek(struct thread *thread, void *recorder)
{
    static char copy[PEEK_SIZE];
    struct user_state state = {.stack = copy};
    struct call_stack stack;

    if (thread->peek != PEEK_WANTED)
        return;
    thread->peek = PEEK_NONE;
    if (!read_registers(recorder, thread->tid, &state.registers))
        return;

    struct iovec ours = {copy, sizeof(copy)};
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    struct iovec theirs = {(void *)(uintptr_t)state.registers.values[REGISTER_SP], sizeof(copy)};
    ssize_t size = process_vm_readv(thread->tid, &ours, 1, &theirs, 1, 0);
    const struct code_context context = recorder_context(recorder, thread->pid, thread->left_at);

    /* During an exec, the registers still belong to the old program. */
    if (size <= 0 ||
        frame_at(&context, state.registers.values[REGISTER_PC]).binary->kind == BINARY_UNKNOWN)
        return;
    state.stack_size = (size_t)size;
    stack.depth = 0;
    unwind(&context, &state, &stack);
    held_sample_set(&thread->held, &stack);
    thread->peek = PEEK_UNCONFIRMED;
}

void off_cpu_peek(struct recorder *r)
{
    r->waits.wants_peek = false;
    if (r->threads.may_read_proc)
        threads_visit(&r->threads, peek, r);
}

static void confirm(struct thread *thread, void *unused)
{
    (void)unused;
    if (thread->peek == PEEK_UNCONFIRMED)
        thread->peek = PEEK_NONE;
}

void off_cpu_confirm_peeks(struct recorder *r)
{
    threads_visit(&r->threads, confirm, NULL);
}
