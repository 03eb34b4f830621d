#include "inspect/simulator_test.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "inspect/known_programs.h"
#include "inspect/simulator_programs.h"
#include "run/measure.h"
#include "run/measure_options.h"
#include "sys/clock.h"

/* What calling a program once more takes, beside its loop. */
enum { CALL_SLACK = 500 };

#define CHANGED_CODE_ADDITIONS (CODE_CHANGES * UINT64_C(2) * 100)

/* known_loops.h says what a round has. A count of arithmetic is exact, as calling adds none. */
static const struct answer {
    const char *name, *program, *event;
    uint64_t count, slack;
} answers[] = {
    {"sim-instructions", "branches", "sim-instructions", 14 * KNOWN_ROUNDS, CALL_SLACK},
    {"sim-branches", "branches", "sim-branches", 12 * KNOWN_ROUNDS, CALL_SLACK},
    {"sim-loads", "hits", "sim-loads", 7 * KNOWN_ROUNDS, CALL_SLACK},
    {"sim-single-ops", "arithmetic", "sim-single-ops", 13 * KNOWN_ROUNDS},
    {"simulated signals", "signals", "sim-double-ops", 12 * KNOWN_ROUNDS},
    {"simulated code changes", "code-changes", "sim-double-ops", CHANGED_CODE_ADDITIONS},
    {"simulated threads", "threads", "sim-double-ops",
     SIMULATED_THREADS *(ATOMIC_ROUNDS + CHANGED_CODE_ADDITIONS)},
};

struct trial {
    struct runner *runner;
    struct machine *machine;
    char own_path[PATH_MAX];
};

/* Returns false, with the row's reason or its verdict, if there is no count. */
static bool count(struct trial *t, const struct answer *answer, char *times, uint64_t *value,
                  struct self_test_row *row)
{
    struct arena *arena = t->machine->arena;
    char *option = "--" KNOWN_PROGRAM_OPTION;
    char *command[] = {t->own_path, "doctor", option, (char *)answer->program, times, NULL};
    struct measure_options options = {
        .simulate = SIMULATE_ALWAYS,
        .run = {command, "/dev/null", .is_silenced = true, .timeout_ns = 60000 * MILLISECOND}};
    struct result result = {0};
    struct error error = {0};
    struct plan plan;

    if (request_add_events(arena, &options.request, answer->event, &error) == 0 &&
        measure_plan(t->machine, &options, &plan, &error) == 0)
        measure(t->runner, arena, &plan, &options.run, &result, &error);
    if (!result.counts.values.count) {
        row->reason = reason_of(arena_keep(arena, error.message), NULL);
        return false;
    }
    row->reason = result.counts.values.items->reason;
    row->reason.operand = NULL;
    *value = (uint64_t)number_to_double(result.counts.values.items->number);
    if (!run_has_failed(&options.run, result.run.exit))
        return !row->reason.cause;
    VEC_ADD(arena, &row->notes,
            arena_printf(arena, "its program computed a wrong result, and ended with status %d",
                         exit_status_of(result.run.exit)));
    row->verdict = SELF_TEST_WRONG;
    row->reason = NO_REASON;
    return false;
}

/* hwcount's own start is the same in a run of the program and in two, and so drops out. */
static struct self_test_row try_answer(struct trial *t, const struct answer *answer)
{
    struct self_test_row row = {answer->name, .program = answer->program, .expected = answer->count,
                                .low = answer->count, .high = answer->count + answer->slack};
    uint64_t once, twice;

    if (count(t, answer, "1", &once, &row) && count(t, answer, "2", &twice, &row)) {
        row.value = twice > once ? twice - once : 0;
        row.verdict =
            row.value >= row.low && row.value <= row.high ? SELF_TEST_RIGHT : SELF_TEST_WRONG;
    }
    return row;
}

void simulator_test_run(struct runner *runner, struct machine *machine, self_test_vec *rows)
{
    struct trial t = {runner, machine};

    if (!realpath("/proc/self/exe", t.own_path))
        memcpy(t.own_path, "hwcount", sizeof("hwcount"));
    for (size_t i = 0; i < ARRAY_SIZE(answers); i++)
        VEC_ADD(machine->arena, rows, try_answer(&t, &answers[i]));
}
