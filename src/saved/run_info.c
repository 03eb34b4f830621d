#include "saved/run_info.h"

#include <sys/param.h>

#include "format/escape.h"
#include "format/fields.h"
#include "format/json.h"
#include "result/result.h"

static const struct field host_fields[] = {
    {FIELD("name", struct run_info, host)},
    {FIELD("cpu", struct run_info, cpu)},
    {FIELD("kernel", struct run_info, kernel)},
    {FIELD("architecture", struct run_info, architecture), .is_optional = true},
    {0},
};

static struct field_value is_fully_stable(struct arena *arena, const void *record)
{
    (void)arena;
    return (struct field_value){
        .kind = VALUE_FLAG, .flag = ((const struct run_info *)record)->stability == STABILITY_FULL};
}

static struct field_value stability_name(struct arena *arena, const void *record)
{
    (void)arena;
    return field_value_of_text(stability_names[((const struct run_info *)record)->stability]);
}

/* Version 0.1.0 had only the full level, and saved only "stable". */
static enum stability load_stability(const struct node *document)
{
    struct node level = node_member(document, "stability");

    if (!node_is_null(level))
        return (enum stability)node_choice(level, stability_names, STABILITIES);
    return node_flag(node_member(document, "stable")) ? STABILITY_FULL : STABILITY_OFF;
}

static const struct field command_fields[] = {
    {FIELD("rank", struct run_info, rank), .is_null_below_zero = true},
    {FIELD("ranks", struct run_info, ranks), .is_null_at_zero = true, .is_optional = true},
    {FIELD("job", struct run_info, job), .is_optional = true},
    {FIELD("started", struct run_info, started)},
    {FIELD("command", struct run_info, command), .is_required = true},
    {FIELD("input", struct run_info, input), .is_optional = true},
    {FIELD("input_bytes", struct run_info, input_bytes), .is_optional = true,
     .is_null_at_zero = true},
    {FIELD("env", struct run_info, environment), .is_optional = true},
    {"stable", .compute = is_fully_stable},
    {"stability", .compute = stability_name},
    {FIELD("environment_digest", struct run_info, environment_digest), .is_optional = true},
    {FIELD("variables", struct run_info, variables), .is_optional = true},
    {FIELD("subject", struct run_info, subject)},
    {0},
};

static const struct field outcome_fields[] = {
    {FIELD("timed_out", struct run_info, exit.timed_out)},
    {FIELD("runs_with_survivors", struct run_info, runs_with_survivors), .is_optional = true,
     .is_null_at_zero = true},
    {FIELD("elapsed_ns", struct run_info, times[TIME_ELAPSED]),
     KNOWN_IF(struct run_info, has_elapsed)},
    {FIELD("user_ns", struct run_info, times[TIME_USER]), KNOWN_IF(struct run_info, has_resources)},
    {FIELD("system_ns", struct run_info, times[TIME_SYSTEM]),
     KNOWN_IF(struct run_info, has_resources)},
    {FIELD("max_rss_bytes", struct run_info, times[TIME_PEAK_MEMORY]),
     KNOWN_IF(struct run_info, has_resources)},
    {FIELD("cache_model", struct run_info, cache_model)},
    {FIELD("per_call", struct run_info, is_per_call), .is_optional = true},
    {FIELD("framework", struct run_info, framework), .is_optional = true},
    {FIELD("warnings", struct run_info, warnings)},
    {FIELD("notes", struct run_info, notes)},
    {0},
};

static const struct field engine_fields[] = {
    {FIELD("name", struct engine, name)},
    {FIELD("version", struct engine, version)},
    {FIELD("cpu", struct engine, cpu)},
    {FIELD("cpus", struct engine, cpus), .is_optional = true, .is_null_at_zero = true},
    {FIELD("turn_length", struct engine, turn_length), .is_optional = true,
     .is_null_at_zero = true},
    {FIELD("samples_time", struct engine, samples_time), .is_optional = true},
    {0},
};

static const struct field inside_fields[] = {
    {FIELD("name", struct inside_function, name), .is_never_null = true},
    {FIELD("calls", struct inside_function, calls)},
    {0},
};

static const struct field library_fields[] = {
    {FIELD("name", struct library, name), .is_never_null = true},
    {FIELD("id", struct library, id), .is_never_null = true},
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

    if (code >= 0 && signal)
        node_fail(&exit, "a code or a signal, and not both");
    if (code > UINT8_MAX || signal > INT8_MAX)
        node_fail(&exit, "a status below 256, or a signal below 128");
    return (struct exit_info){
        .is_known = code >= 0 || signal, .code = (int)MAX(code, 0), .signal = (int)signal};
}

static void put_tags(struct arena *arena, json_t *object, const tag_vec *tags)
{
    VEC_FOR (tag, tags)
        put_text(arena, object, escape_to_utf8(arena, tag->name), tag->value);
}

static tag_vec load_tags(struct node object)
{
    struct arena *arena = object.reader->arena;
    tag_vec tags = {0};
    const char *name;
    json_t *value;

    if (!node_is_null(object) && !json_is_object(object.json))
        node_fail(&object, "an object");
    json_object_foreach (object.json, name, value)
        VEC_ADD(arena, &tags,
                (struct tag){arena_keep(arena, name), node_name(node_member(&object, name))});
    return tags;
}

/* A value such as a file's name need not be UTF-8, and must come back byte for byte. */
static void put_options(struct arena *arena, json_t *document, const string_vec *options)
{
    json_t *array = options->count ? put_array(document, "options") : NULL;

    VEC_FOR (option, options)
        document_append(array, document_text(arena, escape_reversibly(arena, *option)));
}

static string_vec load_options(struct node array)
{
    string_vec options = node_texts(array);

    VEC_FOR (option, &options)
        *option = escape_undo(array.reader->arena, *option);
    return options;
}

void run_info_put(struct arena *arena, json_t *document, const struct run_info *run)
{
    fields_put(arena, put_object(document, "host"), host_fields, run);
    fields_put(arena, document, command_fields, run);
    put_options(arena, document, &run->options);
    put_tags(arena, put_object(document, "tags"), &run->tags);
    if (run->libraries.count)
        FIELDS_PUT_ALL(arena, put_array(document, "libraries"), library_fields, &run->libraries);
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
    run.stability = load_stability(document);
    run.options = load_options(node_member(document, "options"));
    run.tags = load_tags(node_member(document, "tags"));
    FIELDS_LOAD_ALL(node_member(document, "libraries"), library_fields, &run.libraries);
    run.exit = load_exit(node_required(document, "exit"));
    fields_load(document, outcome_fields, &run);
    fields_load(&engine, engine_fields, &run.engine);
    FIELDS_LOAD_ALL(node_member(document, "inside"), inside_fields, &run.inside);
    return run;
}
