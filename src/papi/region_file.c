/* The library does not link jansson, so this writes only the fields that a result must have. */
#include "papi/region_file.h"

#include <iconv.h>
#include <inttypes.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sys/host.h"

static bool is_utf8(const char *text)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-8");
    char *input = (char *)text;
    size_t left = strlen(text);
    bool is_valid = (intptr_t)converter != -1;

    while (is_valid && left) {
        char copy[256];
        size_t room = sizeof(copy);

        is_valid = iconv(converter, &input, &left, &(char *){copy}, &room) == 0 || errno == E2BIG;
    }
    if ((intptr_t)converter != -1)
        iconv_close(converter);
    return is_valid;
}

/* Writes `lead`, and then the text as a JSON string or null. */
static void put_text(FILE *file, const char *lead, const char *text)
{
    fprintf(file, "%s%s", lead, text ? "\"" : "null");
    if (!text)
        return;

    bool is_valid = is_utf8(text);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at < ' ' || *at == '"' || *at == '\\' || (*at >= 0x80 && !is_valid))
            fprintf(file, "\\u%04x", *at);
        else
            fputc(*at, file);
    }
    fputc('"', file);
}

static void put_count(FILE *file, const char *lead, bool is_known, int64_t count)
{
    if (is_known)
        fprintf(file, "%s%" PRId64, lead, count);
    else
        fprintf(file, "%snull", lead);
}

static void put_value(FILE *file, struct arena *arena, const char *lead, const struct value *value)
{
    bool is_known = value->status != STATUS_UNAVAILABLE;

    fprintf(file, "%s\n    ", lead);
    put_text(file, "{\"name\": ", value->name);
    if (is_known && value->number.is_real)
        fprintf(file, ", \"value\": %.15g", value->number.real);
    else
        put_count(file, ", \"value\": ", is_known, value->number.integer);
    put_text(file, ", \"unit\": ", value->unit);
    put_text(file, ", \"status\": ", status_names[value->status]);
    put_text(file, ", \"source\": ", source_names[value->source]);
    put_text(file, ", \"scope\": ", scope_names[value->scope]);
    put_text(file, ", \"via\": ", value->via);
    put_text(file, ", \"match\": ", match_names[value->match]);
    put_text(file, ", \"formula\": ", value->formula);
    put_text(file, ", \"reason\": ", reason_full_text(arena, value->reason));
    put_count(file, ", \"raw\": ", value->has_raw, (int64_t)value->raw);
    put_count(file, ", \"enabled_ns\": ", value->has_times, (int64_t)value->enabled);
    put_count(file, ", \"running_ns\": ", value->has_times, (int64_t)value->running);
    fputc('}', file);
}

static void put_run(FILE *file, struct arena *arena, const struct result *result)
{
    struct host host = host_describe(arena);
    long rank = host.rank;

    fputs("{\"format\": 1, \"kind\": \"stat\", \"version\": \"" HWCOUNT_VERSION "\",\n", file);
    put_text(file, "\"host\": {\"name\": ", host.name);
    put_text(file, ", \"cpu\": ", machine_cpu_name(&(struct machine){.arena = arena}));
    put_text(file, ", \"kernel\": ", host.kernel);
    put_count(file, "},\n\"rank\": ", rank >= 0, rank);
    put_text(file, ", \"command\": [", program_invocation_name);
    fputs("], \"subject\": null, \"exit\": {\"code\": null, \"signal\": null},\n", file);
    put_count(file, "\"elapsed_ns\": ", result->run.has_elapsed, result->run.times[TIME_ELAPSED]);
    fputs(", \"timed_out\": false, \"delay_ns\": 0, \"user_ns\": null, \"system_ns\": null,\n"
          "\"max_rss_bytes\": null, \"passes\": null, \"sets\": [],\n"
          "\"notes\": [\"The elapsed time is from the first region to the exit.\"],\n"
          "\"warnings\": [",
          file);
    VEC_FOR (warning, &result->run.warnings)
        put_text(file, warning == result->run.warnings.items ? "" : ", ", *warning);
    fputs("],\n", file);
}

static void put_result(FILE *file, struct arena *arena, const struct plan *plan,
                       const struct result *result)
{
    const row_vec *regions = &result->counts.regions;

    put_run(file, arena, result);
    fputs("\"events\": [", file);
    VEC_FOR (output, &plan->outputs)
        put_value(
            file, arena, output == plan->outputs.items ? "" : ",",
            &(struct value){.name = output->name,
                            .unit = output->def.unit,
                            .status = STATUS_UNAVAILABLE,
                            .reason = reason_of("the program counted only its regions",
                                                "run it under 'hwcount --regions' for totals")});
    fputs("],\n\"regions\": [", file);
    VEC_FOR (region, regions) {
        put_text(file,
                 region == regions->items ? "\n  {\"name\": " : ",\n  {\"name\": ", region->name);
        put_text(file, ", \"parent\": ", region->parent);
        fprintf(file, ", \"calls\": %" PRIu64 ", \"events\": [", region->calls);
        VEC_FOR (value, &region->values)
            put_value(file, arena, value == region->values.items ? "" : ",", value);
        fputs("]}", file);
    }
    fputs("]}\n", file);
}

int region_file_write(struct arena *arena, const char *folder, const struct plan *plan,
                      const struct result *result, struct error *error)
{
    long rank = host_describe(arena).rank;
    const char *path = rank >= 0 ? arena_printf(arena, "%s/rank_%06ld.json", folder, rank)
                                 : arena_printf(arena, "%s/process_%d.json", folder, getpid());

    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/'))
        mkdir(arena_copy(arena, path, (size_t)(slash - path)), 0777);

    FILE *file = fopen(path, "we");
    if (!file)
        return ERROR(error, EIO, "cannot save the regions in %s: %m", path);

    /* The program's locale may have a decimal comma. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    locale_t programs = uselocale(plain);
    put_result(file, arena, plan, result);
    uselocale(programs);
    if (plain)
        freelocale(plain);

    bool has_failed = ferror(file) || arena->failed;
    if (fclose(file) != 0 || has_failed)
        return ERROR(error, EIO, "cannot save the regions in %s: %m", path);
    return 0;
}
