#include "check/explanation.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "core_table.h"
#include "format/number_text.h"
#include "report/comparison.h"
#include "symbols/demangle.h"

/* A part, a count or a function is named only if it has this share of the rise. */
#define NOTABLE_SHARE 0.2
#define PAGE_FAULT_CYCLES ((double)TICKS_PAGE_WRITE / TICKS_PER_CYCLE)

enum part_index { CORE, BRANCH, MEMORY, KERNEL, PARTS };

static const struct {
    const char *event, *place;
    const char *otherwise; /* What is behind it, if no count has risen enough. */
} parts[PARTS] = {
    [CORE] = {"sim-cycles-core", "in the core",
              "slower instructions, or longer chains of them that wait for each other"},
    [BRANCH] = {"sim-cycles-branch", "in branches", "mispredictions that are found later"},
    [MEMORY] = {"sim-cycles-memory", "in waiting for memory",
                "more first-level misses, or misses that are harder to prefetch or to overlap"},
    [KERNEL] = {"sim-cycles-kernel", "in the kernel", "more pages read, or more programs started"},
};

/* `cycles` is roughly what one costs. It only ranks the counts that could be behind a part. */
static const struct count {
    enum part_index part;
    double cycles;
    const char *one, *many, *where, *event, *other_event;
} counts[] = {
    {CORE, 0.5, "instruction", "instructions", "", "sim-instructions"},
    {CORE, 0.03, "byte", "bytes", " in rep instructions, as of memcpy", "sim-rep-bytes"},
    {BRANCH, (double)TICKS_MISPREDICT / TICKS_PER_CYCLE, "misprediction", "mispredictions", "",
     "sim-mispredictions"},
    {MEMORY, 30, "miss", "misses", " in the second-level cache", "sim-l2-load-misses",
     "sim-l2-store-misses"},
    {MEMORY, 100, "miss", "misses", " on lines that another thread wrote", "sim-sharing-misses"},
    {MEMORY, 0.02, "byte", "bytes", " in rep instructions, as of memcpy", "sim-rep-bytes"},
    {KERNEL, PAGE_FAULT_CYCLES, "page fault", "page faults", "", "sim-page-faults"},
};

/* One event, in the baseline and now. */
struct sides {
    struct arena *arena;
    struct value before, after;
};

struct finding {
    const char *text;
    double cycles;
};

static double count_in(const struct value *value, const char *event)
{
    VEC_FOR (each, &value->breakdown)
        if (event && strcmp(each->name, event) == 0)
            return (double)each->count;
    return 0;
}

static double rise_of(const struct sides *s, const char *event)
{
    return count_in(&s->after, event) - count_in(&s->before, event);
}

static double total_rise(const struct sides *s)
{
    return number_to_double(s->after.number) - number_to_double(s->before.number);
}

static const char *amount_text(struct arena *arena, double amount)
{
    /* round() would make every launch load libm. */
    struct number rounded = {.integer = (int64_t)(amount + (amount < 0 ? -0.5 : 0.5))};

    return number_text_grouped(arena, rounded);
}

static struct system_call_count call_in(const struct value *value, const char *name)
{
    VEC_FOR (call, &value->system_calls)
        if (strcmp(call->name, name) == 0)
            return *call;
    return (struct system_call_count){0};
}

static struct finding costliest_call(const struct sides *s)
{
    struct finding best = {0};

    VEC_FOR (call, &s->after.system_calls) {
        struct system_call_count old = call_in(&s->before, call->name);
        double cycles = (double)call->cycles - (double)old.cycles;
        double calls = (double)call->calls - (double)old.calls;

        if (cycles <= best.cycles)
            continue;
        best.cycles = cycles;
        if (calls > 0)
            best.text = arena_printf(s->arena, "%s more %s call%s", amount_text(s->arena, calls),
                                     call->name, calls > 1 ? "s" : "");
        else if (call->calls)
            best.text = arena_printf(s->arena, "%s calls that move more bytes", call->name);
        else
            best.text = arena_printf(s->arena, "more %s calls", call->name);
    }
    return best;
}

static const char *count_behind(const struct sides *s, enum part_index part)
{
    struct finding best = part == KERNEL ? costliest_call(s) : (struct finding){0};

    for (const struct count *each = counts; each < counts + ARRAY_SIZE(counts); each++) {
        double rise = rise_of(s, each->event) + rise_of(s, each->other_event);

        if (each->part == part && rise * each->cycles > best.cycles)
            best =
                (struct finding){arena_printf(s->arena, "%s more %s%s", amount_text(s->arena, rise),
                                              rise < 1.5 ? each->one : each->many, each->where),
                                 rise * each->cycles};
    }
    if (best.cycles < NOTABLE_SHARE * rise_of(s, parts[part].event))
        return parts[part].otherwise;
    return best.text;
}

static const char *part_text(const struct sides *s, enum part_index part)
{
    return arena_printf(s->arena, "%s (%s)", parts[part].place, count_behind(s, part));
}

static const char *parts_sentence(const struct sides *s)
{
    enum part_index first = CORE, second = BRANCH;
    double rises[PARTS], sum = 0;

    for (enum part_index part = CORE; part < PARTS; part++) {
        rises[part] = MAX(rise_of(s, parts[part].event), 0);
        sum += rises[part];
        if (rises[part] > rises[first]) {
            second = first;
            first = part;
        } else if (part != first && rises[part] > rises[second]) {
            second = part;
        }
    }
    if (!s->before.breakdown.count || !s->after.breakdown.count || sum <= 0)
        return NULL;
    if (rises[second] < NOTABLE_SHARE * sum)
        return arena_printf(s->arena, "The time grew %s.", part_text(s, first));
    return arena_printf(s->arena, "The time grew %s, and %s.", part_text(s, first),
                        part_text(s, second));
}

static bool has_risen(const struct change *change)
{
    return change->has_after && change->after.integer > change->before.integer;
}

/* Returns "f (70%) and g (25%)", or just "f" if it has nearly all of the rise; or NULL. */
static const char *functions_that_rose(const struct sides *s)
{
    change_vec changes = function_changes(s->arena, &s->before, &s->after);
    const char *text = NULL;
    double sum = 0;

    if (!s->before.functions.count)
        return NULL;
    VEC_FOR (change, &changes)
        sum += has_risen(change) ? change->size : 0;
    sum = MAX(sum, total_rise(s));
    VEC_FOR (change, &changes) {
        const char *name = name_abbreviated_if_long(s->arena, change->name);
        double share = change->size / sum;

        if (!has_risen(change) || share < NOTABLE_SHARE || *name == '[' ||
            change_is_unnamed(s->arena, change))
            continue;
        if (share > 1 - NOTABLE_SHARE)
            return name;
        text = arena_join(s->arena, text, " and ",
                          arena_printf(s->arena, "%s (%.0f%%)", name, 100 * share));
    }
    return text;
}

static const char *place_sentence(struct sides s)
{
    bool has_own = s.before.own_functions.count && s.after.own_functions.count;

    if (has_own) {
        s.before.functions = s.before.own_functions;
        s.after.functions = s.after.own_functions;
    }

    const char *names = functions_that_rose(&s);
    if (!names)
        return NULL;
    return arena_printf(s.arena, "The rise is in %s%s.", names,
                        has_own ? ", counting calls to libraries" : "");
}

static const char *memory_sentence(const struct sides *s)
{
    const char *names = functions_that_rose(s);
    const char *text = arena_printf(s->arena, "The program holds %s more at its peak",
                                    number_text_bytes(s->arena, total_rise(s)));

    if (names)
        text = arena_printf(s->arena, "%s, in pages that were first written by %s", text, names);
    return arena_printf(s->arena, "%s.", text);
}

/* Only time is shared among the user's own functions. It tells of memory if new pages caused it. */
static const char *new_pages_sentence(struct sides time)
{
    if (total_rise(&time) <= 0 ||
        rise_of(&time, "sim-page-faults") * PAGE_FAULT_CYCLES < total_rise(&time) / 2)
        return NULL;
    return place_sentence(time);
}

static const char *wait_sentence(const struct sides *s)
{
    struct number rise = number_of_real(total_rise(s));

    return arena_printf(s->arena, "The program spends %s more in sleeps and timeouts.",
                        number_text_with_unit(s->arena, rise, s->after.unit));
}

/* Returns the comparison of a built-in event in the whole run, or NULL. */
static const struct comparison *total_of(const struct check_result *checked, const char *event)
{
    VEC_FOR (c, &checked->comparisons)
        if (!c->region && value_builtin(&(struct value){.name = c->event}) == db_find(event))
            return c;
    return NULL;
}

/* Only the whole run has functions, so a region's rise is explained if it is much of the run's. */
static bool needs_explaining(const struct check_result *checked, const struct comparison *total)
{
    double rise = number_to_double(total->after) - number_to_double(total->before);

    VEC_FOR (c, &checked->comparisons) {
        double own = number_to_double(c->after) - number_to_double(c->before);

        if (c->check == CHECK_REGRESSION && strcmp(c->event, total->event) == 0 &&
            own <= 2 * rise && rise <= 2 * own)
            return true;
    }
    return false;
}

static const char *tradeoff_sentence(struct arena *arena, const struct check_result *checked)
{
    const struct comparison *instructions = total_of(checked, "instructions");
    const struct comparison *time = total_of(checked, "sim-cycles");

    if (!instructions || !time || !instructions->is_only_shown || !instructions->has_ratio ||
        instructions->verdict != VERDICT_HIGHER || time->check != CHECK_PASS || !time->has_ratio)
        return NULL;

    const char *lead = arena_printf(arena, "Instructions rose by %.1f%%, but the estimated time",
                                    100 * (instructions->ratio - 1));
    if (time->verdict == VERDICT_LOWER)
        return arena_printf(arena, "%s fell by %.1f%%, and time is what is judged.", lead,
                            100 * (1 - time->ratio));
    return arena_printf(arena, "%s stayed within its limit, and time is what is judged.", lead);
}

static struct sides sides_of(struct arena *arena, const struct result *baseline,
                             const struct check_result *checked, const struct comparison *c)
{
    return (struct sides){arena, result_value(baseline, NULL, c->event),
                          result_value(&checked->result, NULL, c->event)};
}

static void say(struct arena *arena, struct check_result *checked, const char *sentence)
{
    if (sentence)
        VEC_ADD(arena, &checked->explanation, sentence);
}

void check_explain(struct arena *arena, const struct result *baseline, struct check_result *checked)
{
    const struct comparison *time = total_of(checked, "sim-cycles");
    const struct comparison *memory = total_of(checked, "sim-peak-memory");
    const struct comparison *wait = total_of(checked, "sim-wait-time");

    if (time && needs_explaining(checked, time)) {
        struct sides sides = sides_of(arena, baseline, checked, time);

        say(arena, checked, parts_sentence(&sides));
        say(arena, checked, place_sentence(sides));
    }
    if (memory && needs_explaining(checked, memory)) {
        struct sides sides = sides_of(arena, baseline, checked, memory);

        say(arena, checked, memory_sentence(&sides));
        sides.before = result_value(baseline, NULL, "sim-cycles");
        sides.after = result_value(&checked->result, NULL, "sim-cycles");
        if (!time || !needs_explaining(checked, time))
            say(arena, checked, new_pages_sentence(sides));
    }
    if (wait && needs_explaining(checked, wait)) {
        struct sides sides = sides_of(arena, baseline, checked, wait);

        say(arena, checked, wait_sentence(&sides));
    }
    say(arena, checked, tradeoff_sentence(arena, checked));
}
