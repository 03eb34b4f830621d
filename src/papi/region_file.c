#include "papi/region_file.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "sys/clock.h"
#include "sys/files.h"
#include "sys/host.h"
#include "sys/jansson_loader.h"

static const struct jansson *json;

/* jansson takes only UTF-8, so in any other text the bytes beyond ASCII are spelled out. */
static json_t *text_of(struct arena *arena, const char *text)
{
    json_t *string = text ? json->json_string(text) : NULL;
    const char *spelled = "";

    if (string || !text)
        return string;
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        spelled = arena_printf(arena, *at < 0x80 ? "%s%c" : "%s\\x%02x", spelled, *at);
    return json->json_string(spelled);
}

static json_t *count_of(bool is_known, uint64_t count)
{
    return is_known ? json->json_integer((json_int_t)count) : NULL;
}

static void append(struct arena *arena, json_t *array, json_t *item)
{
    arena->failed |= json->json_array_append_new(array, item) < 0;
}

static json_t *values_of(struct arena *arena, const value_vec *values)
{
    json_t *array = json->json_array();

    VEC_FOR (v, values) {
        bool is_known = v->status != STATUS_UNAVAILABLE;
        json_t *number = is_known && v->number.is_real
                             ? json->json_real(v->number.real)
                             : count_of(is_known, (uint64_t)v->number.integer);

        append(arena, array,
               json->json_pack(
                   "{so so? ss? ss ss? ss? ss? ss? ss? so? so? so? so?}", "name",
                   text_of(arena, v->name), "value", number, "unit", v->unit, "status",
                   status_names[v->status], "source", source_names[v->source], "scope",
                   scope_names[v->scope], "via", v->via, "match", match_names[v->match], "formula",
                   v->formula, "reason", text_of(arena, reason_full_text(arena, v->reason)), "raw",
                   count_of(v->has_raw, v->raw), "enabled_ns", count_of(v->has_times, v->enabled),
                   "running_ns", count_of(v->has_times, v->running)));
    }
    return array;
}

/* It has only the fields that a result must have, and those that tell one job from another. */
static json_t *document_of(struct arena *arena, const struct region_file *file,
                           const struct plan *plan, const struct result *result)
{
    const struct run_info *run = &result->run;
    struct host host = host_describe(arena);
    json_t *warnings = json->json_array();
    json_t *regions = json->json_array();
    value_vec totals = {0};

    VEC_FOR (warning, &run->warnings)
        append(arena, warnings, text_of(arena, *warning));
    VEC_FOR (output, &plan->outputs)
        VEC_ADD(arena, &totals,
                (struct value){output->name, output->def.unit, STATUS_UNAVAILABLE,
                               .reason = reason_of("the program counted only its regions",
                                                   "run it under 'hwcount --regions' for totals")});
    VEC_FOR (region, &result->counts.regions)
        append(arena, regions,
               json->json_pack("{so so? so so}", "name", text_of(arena, region->name), "parent",
                               text_of(arena, region->parent), "calls",
                               count_of(true, region->calls), "events",
                               values_of(arena, &region->values)));
    return json->json_pack(
        "{si ss ss s{so? so? so?} so? so* so* ss s[o] sn s{sn sn} so? sb si sn sn sn sn s[] s[s] "
        "so "
        "so so}",
        "format", 1, "kind", "stat", "version", HWCOUNT_VERSION, "host", "name",
        text_of(arena, host.name), "cpu",
        text_of(arena, machine_cpu_name(&(struct machine){.arena = arena})), "kernel",
        text_of(arena, host.kernel), "rank", count_of(host.rank >= 0, (uint64_t)host.rank), "ranks",
        count_of(host.ranks, (uint64_t)host.ranks), "job", text_of(arena, host.job), "started",
        host_time_text(arena, file->started.tv_sec), "command",
        text_of(arena, program_invocation_name), "subject", "exit", "code", "signal", "elapsed_ns",
        count_of(run->has_elapsed, (uint64_t)run->times[TIME_ELAPSED]), "timed_out", false,
        "delay_ns", 0, "user_ns", "system_ns", "max_rss_bytes", "passes", "sets", "notes",
        "The elapsed time is from the first region to the exit.", "warnings", warnings, "events",
        values_of(arena, &totals), "regions", regions);
}

/*
 * An earlier run's results must be neither lost nor merged with this one's, so they move to a
 * folder that is named after their time. A rank moves only the file that it is about to replace:
 * the other ranks of its job may have ended before it began.
 */
static void move_earlier_results(struct arena *arena, const struct region_file *file,
                                 const char *own_name)
{
    string_vec names = {0};
    struct stat status;

    file_names(arena, file->folder, &names);
    VEC_FOR (name, &names) {
        const char *path = arena_join(arena, file->folder, "/", *name);
        bool is_own = strcmp(*name, own_name) == 0;

        if ((!is_own && !text_matches_wildcards(*name, "process_*.json")) ||
            stat(path, &status) < 0 || (!is_own && !time_is_later(file->started, status.st_mtim)))
            continue;

        const char *aside =
            arena_join(arena, file->folder, "-", host_time_text(arena, status.st_mtime));
        mkdir(aside, 0777);
        rename(path, arena_join(arena, aside, "/", *name));
    }
}

int region_file_open(struct region_file *file, struct arena *arena, struct error *error)
{
    const char *chosen = secure_getenv("PAPI_OUTPUT_DIRECTORY");
    char current[PATH_MAX];

    file->folder = arena_join(arena, chosen && *chosen ? chosen : NULL, "/", "papi_hl_output");
    /* The program may change its folder before it exits. */
    if (*file->folder != '/' && getcwd(current, sizeof(current)))
        file->folder = arena_join(arena, current, "/", file->folder);
    /* This is the clock that the times of files follow. */
    clock_gettime(CLOCK_REALTIME_COARSE, &file->started);
    json = jansson_load();
    return json ? 0 : ERROR(error, ENOENT, "saving them takes jansson; install libjansson4");
}

int region_file_write(const struct region_file *file, struct arena *arena, const struct plan *plan,
                      const struct result *result, struct error *error)
{
    long rank = host_describe(arena).rank;
    const char *name = rank >= 0 ? arena_printf(arena, "rank_%06ld.json", rank)
                                 : arena_printf(arena, "process_%d.json", getpid());
    const char *path = arena_join(arena, file->folder, "/", name);
    json_t *document = document_of(arena, file, plan, result);

    if (!document || arena->failed)
        return ERROR_NO_MEMORY(error);
    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/'))
        mkdir(arena_copy(arena, path, (size_t)(slash - path)), 0777);
    move_earlier_results(arena, file, name);

    int rc = json->json_dump_file(document, path, JSON_INDENT(1) | JSON_REAL_PRECISION(15)) < 0
                 ? ERROR(error, EIO, "cannot save the regions in %s: %m", path)
                 : 0;
    json->json_delete(document);
    return rc;
}
