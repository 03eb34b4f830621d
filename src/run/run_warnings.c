#include "run/run_warnings.h"

#include <sys/param.h>

#include "process/executable.h"

enum { MAX_NAMED = 4 };

/* The kernel rotates events every 1 to 10 ms. */
#define MIN_SOUND_RUNNING (20 * MILLISECOND)
#define MIN_NOTICED_LOSS (20 * MILLISECOND)

struct name_list {
    const char *text;
    size_t count;
};

static void add_name(struct arena *arena, struct name_list *list, const char *name)
{
    if (list->count++ < MAX_NAMED)
        list->text = arena_join(arena, list->text, ", ", name);
}

static const char *list_text(struct arena *arena, struct name_list list)
{
    if (list.count <= MAX_NAMED)
        return list.text;
    return arena_printf(arena, "%s and %zu more", list.text, list.count - MAX_NAMED);
}

void warn_about_survivors(const struct session *s, string_vec *warnings)
{
    struct arena *arena = s->arena;
    struct name_list names = {0};

    VEC_FOR (pid, &s->survivors) {
        const char *name = task_name(arena, *pid);

        add_name(arena, &names, arena_printf(arena, "%s (pid %d)", name ? name : "?", *pid));
    }
    if (names.count && !s->options->no_inherit)
        VEC_ADD(arena, warnings,
                arena_printf(arena,
                             "descendants outlived the command, and what they do from now on is "
                             "not counted: %s; make the command wait for them",
                             list_text(arena, names)));
}

/* The longest that any counter followed the command's tasks; -1 if none did. */
static int64_t time_counted(const struct reading_table *readings)
{
    int64_t longest = -1;

    for (size_t column = 0; column < readings->columns; column++) {
        struct reading sum = {0};

        for (size_t row = 0; row < readings->targets.count; row++)
            if (readings->targets.items[row].pid > 0)
                reading_add(&sum, *reading_table_cell(readings, row, column));
        if (sum.is_present)
            longest = MAX(longest, (int64_t)sum.enabled);
    }
    return longest;
}

/* The kernel drops a task's counters without a word when it executes a privileged program. */
void warn_about_coverage(const struct session *s, struct open_counters *c, string_vec *warnings)
{
    int64_t counted = time_counted(&c->readings);
    int64_t used = s->child.resources.user_ns + s->child.resources.system_ns;

    if (counted < 0 || s->options->delay_ns)
        return;
    if (counted * 4 < used &&
        executable_is_privileged(executable_find(c->arena, s->options->command[0]))) {
        VEC_FOR (open, &c->groups)
            VEC_FOR (member, &open->members)
                if (open->row == 0)
                    c->readings.reasons[member->counter->index] =
                        reason_of("the kernel stops counting when a setuid program starts",
                                  "count a copy without the privilege, or run hwcount as the "
                                  "program's owner");
        strings_intern(c->arena, warnings,
                       "the command is setuid or otherwise privileged, so it was not counted");
    } else if (counted * 2 < used && used - counted > MIN_NOTICED_LOSS && !s->options->no_inherit) {
        VEC_ADD(c->arena, warnings,
                arena_printf(c->arena,
                             "the counts cover only %.0f%% of the command's CPU time; the kernel "
                             "stops counting a process when it runs a setuid program, such as sudo",
                             100.0 * (double)counted / (double)used));
    }
}

struct reason why_never_started(const struct session *s)
{
    if (!s->has_started)
        return reason_of("the run ended before -D let counting start", "use a shorter delay");
    if (!run_attaches(s->options) && !s->options->delay_ns && !s->child.exec.reached_exec)
        return reason_of("a signal ended the command before it started", "run it again");
    return NO_REASON;
}

void warn_about_estimates(struct arena *arena, struct result *result)
{
    struct name_list names = {0};

    VEC_FOR (value, &result->counts.values)
        if (value->status == STATUS_SCALED &&
            (value->running < MIN_SOUND_RUNNING || value->running < value->enabled / 10))
            add_name(arena, &names, value->name);
    if (names.count)
        VEC_ADD(arena, &result->run.warnings,
                arena_printf(arena,
                             "%s ran too little for a sound estimate; --passes counts each event "
                             "for a whole run",
                             list_text(arena, names)));
}
