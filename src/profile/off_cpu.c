#include "profile/off_cpu.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>

#include "sys/files.h"

enum { PEEK_SIZE = 128 << 10 };

static void note_if_blocked(struct thread *thread, void *recorder)
{
    struct recorder *r = recorder;
    struct arena scratch = {0};
    const char *status =
        file_text(&scratch, arena_printf(&scratch, "/proc/%d/status", thread->tid));
    const char *state = file_field(&scratch, status, "State");

    if (!thread->has_exited && state && *state && strchr("SDTtI", *state)) {
        thread->is_blocked = r->wants_peek = true;
        thread->blocked_at = recorder_now(r);
        thread->peek = PEEK_WANTED;
    }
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
    const struct code_context context = recorder_context(recorder, thread->pid, thread->blocked_at);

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
    r->wants_peek = false;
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
