#include "translator/tools/sections.h"

#include "translator/base/syscall_numbers.h"
#include "translator/base/user.h"
#include "translator/cache/capacity.h"
#include "translator/tools/inside.h"
#include "translator/tools/return_hooks.h"

enum {
    RUNNING_ON_VALGRIND = 0x1001,
    CALLGRIND_DUMP = 'C' << 24 | 'T' << 16,
    CALLGRIND_ZERO,
    CALLGRIND_TOGGLE,
    CALLGRIND_DUMP_AT,
    CALLGRIND_START,
    CALLGRIND_STOP,
};

/* All of this needs engine_lock. */
static bool is_open;
static unsigned members;      /* the threads that have joined */
static bool has_goroutines;   /* the runtime's own threads are then not counted */
static bool has_been_started; /* by one of Callgrind's requests */
static bool counts_members_only;
static bool poses_as_valgrind;
static uint64_t later_quantities; /* those of models that have not begun */

static void (*write_counts)(struct thread *thread);

static bool is_on(void)
{
    return settings.options & SIM_SECTIONS;
}

static void update(struct thread *t, bool runs_goroutine)
{
    bool is_wanted = counts_members_only ? is_open && t->tools.is_member : is_open || members;

    inside_set_for_good(t, is_wanted && !t->tools.has_left && (runs_goroutine || !has_goroutines));
}

static void set_member(struct thread *t, bool is_member)
{
    members += (unsigned)is_member - t->tools.is_member;
    t->tools.is_member = is_member;
    t->tools.has_left = !is_member;
}

static void leave_mark(struct thread *t, enum sim_mark mark, const char *text)
{
    long output_offset = SYSCALL(lseek, 1, 0, SEEK_CUR);

    write_counts(t);
    journal_add((struct sim_record){.kind = SIM_MARK,
                                    .pid = (uint32_t)t->process->pid,
                                    .id = mark,
                                    .address = (uint64_t)MAX(output_offset, 0)},
                NULL, 0, text);
}

static void act(struct thread *t, struct sim_action action, const char *text)
{
    ASSERT(is_locked(&engine_lock));
    cache_stop_threads();
    if (action.change == SIM_OPEN || action.change == SIM_CLOSE)
        is_open = action.change == SIM_OPEN;
    if (action.change == SIM_JOIN || action.change == SIM_LEAVE)
        set_member(t, action.change == SIM_JOIN);
    FOR_THREADS (each)
        update(each, each->tools.stacks.goroutine);
    if (action.mark)
        leave_mark(t, action.mark, text);
}

void sections_start(struct thread *t, bool was_counted, void (*writer)(struct thread *))
{
    write_counts = writer;
    is_open = was_counted || settings.options & SIM_SECTION_OPEN;
    poses_as_valgrind = settings.options & SIM_AS_VALGRIND;
    if (settings.options & SIM_MODELS_LATER && !was_counted)
        later_quantities = settings.quantities & (SIM_MISS_MODEL_BITS | SIM_CYCLE_MODEL_BITS);
    settings.quantities &= ~later_quantities;
    if (is_on())
        update(t, false);
    else
        inside_set_for_good(t, was_counted);
}

void sections_pass_hook(struct thread *t, const struct sim_range *entered, uint16_t at_return)
{
    char stack[24];

    put_number(stack, arch_stack_pointer(t));
    if (at_return)
        act(t, sim_action_of(at_return), "");
    if (entered && entered->name >> 16)
        return_hook_add(t, (uint16_t)(entered->name >> 16));
    if (entered && (uint16_t)entered->name)
        act(t, sim_action_of((uint16_t)entered->name), stack);
}

/* A program that starts or toggles the count itself is run with Callgrind's off at first. */
static struct sim_action action_of_request(const struct thread *t, uint64_t request)
{
    bool is_first_start = !has_been_started, is_first_toggle = !counts_members_only;

    has_been_started |= request == CALLGRIND_START || request == CALLGRIND_STOP;
    counts_members_only |= request == CALLGRIND_TOGGLE;
    switch (request) {
    case CALLGRIND_START:
        return (struct sim_action){SIM_OPEN, is_first_start ? SIM_MARK_ZERO : SIM_NO_MARK};
    case CALLGRIND_STOP:
        return (struct sim_action){SIM_CLOSE, SIM_NO_MARK};
    case CALLGRIND_TOGGLE:
        return (struct sim_action){t->tools.is_member ? SIM_LEAVE : SIM_JOIN,
                                   is_first_toggle ? SIM_MARK_ZERO : SIM_NO_MARK};
    case CALLGRIND_ZERO:
        return (struct sim_action){SIM_NO_CHANGE, SIM_MARK_ZERO};
    default:
        return (struct sim_action){SIM_NO_CHANGE, SIM_MARK_DUMP};
    }
}

void sections_answer(struct thread *t, uint64_t request, uint64_t argument)
{
    char name[PATH_SIZE] = "";

    if (request == RUNNING_ON_VALGRIND && poses_as_valgrind)
        arch_answer_request(t, 1);
    if (request < CALLGRIND_DUMP || request > CALLGRIND_STOP)
        return;
    if (!poses_as_valgrind && !(settings.options & SIM_SECTION_OPEN))
        return;
    if (request == CALLGRIND_DUMP_AT && !user_read_text(name, argument, sizeof(name)))
        name[sizeof(name) - 1] = '\0';
    lock(&engine_lock);
    act(t, action_of_request(t, request), name);
    unlock(&engine_lock);
}

/* Returns what follows `prefix` in `text`, or NULL. */
static const char *after(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);

    return strlen(text) >= length && memcmp(text, prefix, length) == 0 ? text + length : NULL;
}

/* A script asks by testing a path in /proc that does not exist, as every runtime can do that. */
static const char *request_of_plugin(const struct system_call *call, char path[PATH_SIZE])
{
    uint64_t address = call->arguments[1];

    if (!is_on())
        return NULL;
#ifdef SYS_access
    if (call->number == SYS_access)
        address = call->arguments[0];
    else
#endif
        if (call->number != SYS_faccessat && call->number != CALL_FACCESSAT2)
        return NULL;
    return user_read_text(path, address, PATH_SIZE) ? after(path, SIM_PLUGIN_PATH) : NULL;
}

/* A runtime's start takes far longer than its benchmarks, and the models need not see it. */
static void begin_models(void)
{
    if (!later_quantities)
        return;
    cache_stop_threads();
    settings.quantities |= later_quantities;
    later_quantities = 0;
    cache_empty();
}

/* The call itself is counted neither when it stops the count nor when it starts it. */
static void after_call(const struct system_call *call, const struct step *step)
{
    char path[PATH_SIZE];
    const char *request = request_of_plugin(call, path);

    (void)step;
    if (!request || call->result == CALL_NOT_MADE)
        return;
    lock(&engine_lock);
    begin_models();
    if (after(request, "start"))
        act(call->thread, (struct sim_action){SIM_OPEN, SIM_MARK_ZERO}, "");
    else if (after(request, "stop"))
        act(call->thread, (struct sim_action){SIM_CLOSE, SIM_NO_MARK}, "");
    else if (after(request, "overhead"))
        act(call->thread, (struct sim_action){SIM_NO_CHANGE, SIM_MARK_OVERHEAD}, "");
    else if (after(request, "report/"))
        act(call->thread, (struct sim_action){SIM_NO_CHANGE, SIM_MARK_REPORT},
            after(request, "report/"));
    else if (after(request, "valgrind"))
        poses_as_valgrind = true;
    unlock(&engine_lock);
}

static void switch_stack(struct thread *t, const struct stack_switch *change)
{
    if (!is_on() || (change->kind != SWITCH_TO_GOROUTINE && change->kind != SWITCH_TO_SCHEDULER))
        return;
    has_goroutines = true;
    update(t, change->kind == SWITCH_TO_GOROUTINE);
}

static void start_thread(struct thread *child, const struct thread *parent)
{
    (void)parent;
    if (is_on())
        update(child, false);
}

static void end_thread(struct thread *t)
{
    if (t->tools.is_member)
        set_member(t, false);
}

const struct tool sections_tool = {.after_call = after_call,
                                   .switch_stack = switch_stack,
                                   .start_thread = start_thread,
                                   .end_thread = end_thread};
