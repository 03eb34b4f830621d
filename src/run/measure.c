#include "run/measure.h"

#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "plan/diagnose.h"
#include "result/evaluate.h"
#include "run/audit.h"
#include "run/command.h"
#include "run/linger.h"
#include "run/simulation.h"
#include "sys/pfm.h"

struct measurement {
    struct machine *machine;
    const struct plan *plan;
    const struct run_options *options;
    struct result *result;
    struct error *error;
    struct signals signals;
    struct sheet sheet; /* of all passes so far */
    off_t input_offset; /* where the command's stdin began, or -1 */
};

static bool is_worth_running(struct measurement *m, const struct sheet *sheet)
{
    struct arena *arena = m->machine->arena;
    value_vec *prospects = &m->result->counts.values;
    bool has_countable = false;
    bool has_objection = false;

    VEC_FOR (output, &m->plan->outputs) {
        struct value value = evaluate_prospect(output, sheet);

        has_countable |= !value.cause;
        has_objection |= m->options->is_strict && value_objection(arena, &value);
        VEC_ADD(arena, prospects, value);
    }
    return has_countable && !has_objection;
}

static int refuse_command(struct measurement *m, int exec_errno)
{
    command_describe_failure(m->options->command[0], exec_errno, m->error);
    return exec_errno == ENOENT ? OUTCOME_NOT_FOUND : OUTCOME_CANNOT_RUN;
}

static void note_ending(struct result *result, const struct session *s)
{
    int status = s->target.status;

    result->timed_out = s->timed_out;
    result->has_exit = s->target.has_ended && !s->outlived_subject;
    result->exit_code = result->has_exit && WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    result->exit_signal = result->has_exit && WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

static void note_times(struct result *result, const struct session *s)
{
    result->has_elapsed = true;
    result->subject = s->attachment.subject;
    result->elapsed_ns = s->elapsed_ns;
    result->has_resources = !run_attaches(s->options);
    result->resources = s->target.resources;
    result->trends = s->ticker.trends;
}

static int keep_readings(struct measurement *m, struct session *s)
{
    struct sheet sheet = s->counting.sheet;
    unsigned pass = s->counting.options.pass;

    if (s->ledger.rings.count) {
        int rc = ledger_divide(&s->ledger, &sheet, m->error);

        if (rc < 0)
            return rc;
        if (s->ledger.lost_records)
            VEC_ADD(m->machine->arena, &m->result->warnings,
                    "threads ended faster than their counts could be collected, so some share the "
                    "first row; the totals are whole");
    }
    sheet_apply_clocks(&sheet, m->plan);
    if (!pass) {
        m->sheet = sheet;
        return 0;
    }
    VEC_FOR (counter, &m->plan->counters) {
        size_t column = (*counter)->index;

        if (!(*counter)->group || (*counter)->group->pass != pass)
            continue;
        m->sheet.refusals[column] = sheet.refusals[column];
        for (size_t row = 0; row < sheet.sites.count; row++)
            *sheet_cell(&m->sheet, row, column) = *sheet_cell(&sheet, row, column);
    }
    return 0;
}

static int run_pass(struct measurement *m, unsigned pass)
{
    struct session s = {.options = m->options,
                        .signals = &m->signals,
                        .counting = {.machine = m->machine,
                                     .arena = m->machine->arena,
                                     .plan = m->plan,
                                     .options.pass = pass}};
    int rc = session_open(&s, m->error);

    if (rc == 0 && !pass && !is_worth_running(m, &s.counting.sheet))
        rc = OUTCOME_REFUSED;
    if (rc == 0)
        rc = m->machine->arena->failed ? ERROR_NO_MEMORY(m->error) : session_run(&s, m->error);
    if (rc == 0 && s.target.exec_errno)
        rc = refuse_command(m, s.target.exec_errno);
    if (rc == 0) {
        note_ending(m->result, &s);
        if (!pass)
            note_times(m->result, &s);
        audit_session(&s, m->result);
        rc = keep_readings(m, &s);
    }
    session_close(&s);
    linger_close(&s.counting);
    return rc;
}

static int keep_simulated(struct measurement *m, const struct simulation *simulation, unsigned pass)
{
    struct arena *arena = m->machine->arena;

    m->result->cache_model = model_text(arena, &m->plan->model);
    if (simulation->warning)
        VEC_ADD(arena, &m->result->warnings, simulation->warning);
    if (simulation->refusal)
        sheet_refuse(&m->sheet, m->plan, pass, pass, simulation->refusal);
    else if (!journal_fill(arena, simulation->journal, m->plan, m->options->per_thread, &m->sheet))
        return ERROR_NO_MEMORY(m->error);
    return 0;
}

static int launch_simulation(struct measurement *m, struct simulation *simulation, unsigned pass)
{
    struct session s = {.options = &simulation->options,
                        .signals = &m->signals,
                        .counting = {.machine = m->machine,
                                     .arena = m->machine->arena,
                                     .plan = m->plan,
                                     .options.pass = pass}};
    int rc = session_open(&s, m->error);

    if (rc == 0 && !pass) {
        m->sheet = s.counting.sheet;
        if (simulation->refusal)
            sheet_refuse(&m->sheet, m->plan, pass, pass, simulation->refusal);
        rc = is_worth_running(m, &m->sheet) ? 0 : OUTCOME_REFUSED;
    }
    if (rc == 0 && !simulation->refusal) {
        rc = session_run(&s, m->error);
        note_ending(m->result, &s);
        if (rc == 0 && s.target.exec_errno)
            rc = ERROR(m->error, s.target.exec_errno, "cannot start the simulator: %s",
                       strerror(s.target.exec_errno));
        if (rc == 0)
            rc = simulation_collect(simulation, m->machine->arena, s.target.status, m->error);
    }
    session_close(&s);
    counting_close(&s.counting);
    return rc;
}

static int simulate_pass(struct measurement *m, unsigned pass)
{
    struct simulation simulation;
    int rc = simulation_open(&simulation, m->machine->arena, m->plan, m->options, false, m->error);

    if (rc == 0)
        rc = simulation.exec_errno ? refuse_command(m, simulation.exec_errno)
                                   : launch_simulation(m, &simulation, pass);
    if (rc == 0)
        rc = keep_simulated(m, &simulation, pass);
    simulation_close(&simulation);
    return rc;
}

/* A later pass that finds its input used up would count an idle program. */
static void prepare_input(struct measurement *m)
{
    struct stat status;

    m->input_offset = lseek(STDIN_FILENO, 0, SEEK_CUR);
    if (fstat(STDIN_FILENO, &status) == 0 && S_ISFIFO(status.st_mode))
        VEC_ADD(m->machine->arena, &m->result->notes,
                "Standard input is a pipe, which only the first pass can read; redirect from a "
                "file if the command needs it.");
}

static int run_passes(struct measurement *m)
{
    const struct result *result = m->result;
    unsigned passes = m->plan->passes;
    unsigned done = 0;
    int rc = 0;

    if (passes > 1)
        prepare_input(m);
    while (rc == 0 && done < passes && !result->exit_code && !result->exit_signal &&
           !result->timed_out && !m->signals.stop_signal) {
        if (passes > 1 && m->options->on_pass)
            m->options->on_pass(done, passes, m->options->context);
        if (done && m->input_offset >= 0)
            lseek(STDIN_FILENO, m->input_offset, SEEK_SET);
        rc = m->plan->is_simulated && done + 1 == passes ? simulate_pass(m, done)
                                                         : run_pass(m, done);
        done++;
    }
    if (rc == 0 && done < passes)
        sheet_refuse(&m->sheet, m->plan, done, passes,
                     "its pass was not run, because an earlier one failed or was stopped; make the "
                     "command succeed");
    return rc;
}

static bool uses_hardware(const struct plan *plan)
{
    VEC_FOR (counter, &plan->counters)
        if ((*counter)->source == SOURCE_HARDWARE)
            return true;
    return false;
}

int measure(struct machine *machine, const struct plan *plan, const struct run_options *options,
            struct result *result, struct error *error)
{
    struct measurement m = {
        .machine = machine, .plan = plan, .options = options, .result = result, .error = error};
    struct arena *arena = machine->arena;

    *result = (struct result){
        .rank = -1, .delay_ns = options->delay_ns, .passes = options->in_passes ? plan->passes : 0};
    for (char **word = options->command; word && *word; word++)
        VEC_ADD(arena, &result->command, *word);
    VEC_FOR (warning, &plan->warnings)
        VEC_ADD(arena, &result->warnings, *warning);
    VEC_FOR (note, &plan->notes)
        VEC_ADD(arena, &result->notes, *note);
    pfm_unload();

    int rc = signals_open(&m.signals, options->arguments, error);
    if (rc == 0)
        rc = run_passes(&m);
    signals_close(&m.signals);
    if (rc == 0) {
        evaluate_counts(&(struct evaluation){.arena = arena,
                                             .plan = plan,
                                             .sheet = &m.sheet,
                                             .resources = &result->resources,
                                             .elapsed_ns = result->elapsed_ns - options->delay_ns,
                                             .per_thread = options->per_thread,
                                             .per_cpu = options->per_cpu,
                                             .starved_advice = uses_hardware(plan)
                                                                   ? diagnose_watchdog(machine)
                                                                   : NULL},
                        &result->counts);
        audit_values(arena, result);
    }
    return rc >= 0 && arena->failed ? ERROR_NO_MEMORY(error) : rc;
}
