#include "saved/run_info.h"

#include <sys/param.h>

#include "format/fields.h"
#include "format/json.h"

static const struct field host_fields[] = {
    {FIELD("name", struct run_info, host)},
    {FIELD("cpu", struct run_info, cpu)},
    {FIELD("kernel", struct run_info, kernel)},
    {0},
};

static const struct field command_fields[] = {
    {FIELD("rank", struct run_info, rank), .is_null_below_zero = true},
    {FIELD("command", struct run_info, command), .is_required = true},
    {FIELD("subject", struct run_info, subject)},
    {0},
};

static const struct field outcome_fields[] = {
    {FIELD("timed_out", struct run_info, exit.timed_out)},
    {FIELD("elapsed_ns", struct run_info, times[TIME_ELAPSED]),
     KNOWN_IF(struct run_info, has_elapsed)},
    {FIELD("user_ns", struct run_info, times[TIME_USER]), KNOWN_IF(struct run_info, has_resources)},
    {FIELD("system_ns", struct run_info, times[TIME_SYSTEM]),
     KNOWN_IF(struct run_info, has_resources)},
    {FIELD("max_rss_bytes", struct run_info, times[TIME_PEAK_MEMORY]),
     KNOWN_IF(struct run_info, has_resources)},
    {FIELD("cache_model", struct run_info, cache_model)},
    {FIELD("warnings", struct run_info, warnings)},
    {FIELD("notes", struct run_info, notes)},
    {0},
};

static const struct field engine_fields[] = {
    {FIELD("name", struct engine, name)},
    {FIELD("version", struct engine, version)},
    {FIELD("cpu", struct engine, cpu)},
    {0},
};

static const struct field inside_fields[] = {
    {FIELD("name", struct inside_function, name), .is_never_null = true},
    {FIELD("calls", struct inside_function, calls)},
    {0},
};

static void put_exit(json_t *object, struct exit_info exit)
{
    put_count(object, "code", exit.is_known && !exit.signal, (uint64_t)exit.code);
    put_count(object, "signal", exit.signal, (uint64_t)exit.signal);
}

static struct exit_info load_exit(struct node exit)
{
    int64_t code = node_count(node_member(&exit, "code"), -1);
    int64_t signal = node_count(node_member(&exit, "signal"), 0);

    if (code > UINT8_MAX || signal > INT8_MAX)
        node_fail(&exit, "a status below 256, or a signal below 128");
    return (struct exit_info){
        .is_known = code >= 0 || signal, .code = (int)MAX(code, 0), .signal = (int)signal};
}

void run_info_put(struct arena *arena, json_t *document, const struct run_info *run)
{
    fields_put(arena, put_object(document, "host"), host_fields, run);
    fields_put(arena, document, command_fields, run);
    put_exit(put_object(document, "exit"), run->exit);
    fields_put(arena, document, outcome_fields, run);
    put(document, "engine", json_null());
    if (run->engine.name)
        fields_put(arena, put_object(document, "engine"), engine_fields, &run->engine);
    FIELDS_PUT_ALL(arena, put_array(document, "inside"), inside_fields, &run->inside);
}

struct run_info run_info_load(const struct node *document)
{
    struct node host = node_member(document, "host");
    struct node engine = node_member(document, "engine");
    struct run_info run = {0};

    fields_load(&host, host_fields, &run);
    fields_load(document, command_fields, &run);
    run.exit = load_exit(node_required(document, "exit"));
    fields_load(document, outcome_fields, &run);
    fields_load(&engine, engine_fields, &run.engine);
    FIELDS_LOAD_ALL(node_member(document, "inside"), inside_fields, &run.inside);
    return run;
}
