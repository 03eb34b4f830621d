/*
 * Writes a profile. jansson's tree of it would take many times the file's size, so the large arrays
 * are written as text, with one item on each line.
 */
#include "saved/profile.h"

#include <inttypes.h>

#include "format/json.h"
#include "result/profile_stacks.h"
#include "saved/run_info.h"
#include "saved/value.h"

static const char *const call_graph_names[] = {NULL, "fp", "dwarf", "auto", "exact", "allocations"};

const char *const call_site_amount_names[] = {"outermost", "outermost_from_caller",
                                              "outermost_in_binary", "innermost"};

const struct field profile_fields[] = {
    {FIELD("period", struct profile, period), .is_null_at_zero = true},
    {FIELD("frequency", struct profile, frequency), .is_null_at_zero = true},
    {FIELD("call_graph", struct profile, call_graph), CHOICES(call_graph_names)},
    {FIELD("off_cpu", struct profile, is_off_cpu)},
    {FIELD("samples", struct profile, samples), .is_required = true},
    {FIELD("lost", struct profile, lost), .is_required = true},
    {FIELD("throttled", struct profile, throttles)},
    {FIELD("truncated", struct profile, truncated), KNOWN_IF(struct profile, has_truncated)},
    {FIELD("scripts", struct profile, is_of_scripts), .is_optional = true},
    {FIELD("cpu_wait_ns", struct profile, cpu_wait), .is_null_at_zero = true, .is_optional = true},
    {0},
};

const struct field profile_timeline_fields[] = {
    {FIELD("from_ns", struct timeline, from), .is_required = true},
    {FIELD("to_ns", struct timeline, to), .is_required = true},
    {FIELD("slice_ns", struct timeline, slice), .is_required = true},
    {FIELD("stretch", struct timeline, is_stretch)},
    {0},
};

const struct field other_event_fields[] = {
    {FIELD("call_graph", struct other_event, call_graph), CHOICES(call_graph_names)},
    {0},
};

const struct field heap_history_fields[] = {
    {FIELD("pid", struct heap_history, pid)},
    {FIELD("program", struct heap_history, program)},
    {FIELD("instructions", struct heap_history, instructions), .is_required = true},
    {FIELD("slice", struct heap_history, slice), .is_required = true},
    {0},
};

const struct field profile_binary_fields[] = {
    {FIELD("path", struct profile_binary, path), .is_never_null = true},
    {FIELD("build_id", struct profile_binary, build_id)},
    {FIELD("checksum", struct profile_binary, checksum)},
    {FIELD("start", struct profile_binary, start)},
    {FIELD("end", struct profile_binary, end)},
    {FIELD("offset", struct profile_binary, offset)},
    {0},
};

const struct field profile_thread_fields[] = {
    {FIELD("pid", struct profile_thread, pid), .is_null_at_zero = true},
    {FIELD("tid", struct profile_thread, tid), .is_null_at_zero = true},
    {FIELD("program", struct profile_thread, program)},
    {FIELD("name", struct profile_thread, name)},
    {FIELD("idle", struct profile_thread, is_idle), .is_optional = true},
    {0},
};

const struct field profile_line_fields[] = {
    {FIELD("source", struct kept_line, source), .is_required = true},
    {FIELD("line", struct kept_line, line), .is_required = true},
    {FIELD("text", struct kept_line, text), .is_never_null = true},
    {0},
};

const struct field row_fields[] = {
    {FIELD("kind", struct profile_row, kind), CHOICES(row_kind_names)},
    {FIELD("name", struct profile_row, name)},
    {FIELD("file", struct profile_row, file)},
    {FIELD("line", struct profile_row, line), .is_null_at_zero = true},
    {FIELD("address", struct profile_row, address), .is_null_at_zero = true},
    {FIELD("self", struct profile_row, self), KNOWN_IF(struct profile_row, has_self)},
    {FIELD("total", struct profile_row, total), KNOWN_IF(struct profile_row, has_total)},
    {FIELD("calls", struct profile_row, calls), KNOWN_IF(struct profile_row, has_calls),
     .is_optional = true},
    {FIELD("waits", struct profile_row, waits), .is_null_at_zero = true, .is_optional = true},
    {FIELD("longest_ns", struct profile_row, longest), .is_null_at_zero = true,
     .is_optional = true},
    {FIELD("from_ns", struct profile_row, from), KNOWN_IF(struct profile_row, is_timed),
     .is_optional = true},
    {FIELD("to_ns", struct profile_row, to), KNOWN_IF(struct profile_row, is_timed),
     .is_optional = true},
    {0},
};

static void put_threads(struct arena *arena, json_t *document, const struct profile *profile)
{
    json_t *threads = put_array(document, "threads");
    uint64_t *weights = arena_array(arena, profile->threads.count, sizeof(*weights));

    if (!weights)
        return;
    VEC_FOR (path, &profile->paths)
        weights[path->thread] += path_weight(path);
    for (size_t i = 0; i < profile->threads.count; i++) {
        json_t *thread = append_object(threads);

        fields_put(arena, thread, profile_thread_fields, &profile->threads.items[i]);
        put_count(thread, "value", true, weights[i]);
    }
}

static void put_rows(struct arena *arena, json_t *array, const struct profile *profile,
                     const profile_row_vec *rows)
{
    VEC_FOR (row, rows) {
        json_t *object = append_object(array);
        json_t *others = row->others ? put_array(object, "others") : NULL;

        fields_put(arena, object, row_fields, row);
        for (size_t i = 0; others && i < profile->other_events.count; i++)
            document_append(others, row->others[i] == NO_AMOUNT
                                        ? json_null()
                                        : json_integer((json_int_t)row->others[i]));
    }
}

static void put_other_events(struct arena *arena, json_t *document, const struct profile *profile)
{
    json_t *events = put_array(document, "other_events");

    VEC_FOR (other, &profile->other_events) {
        json_t *object = append_object(events);

        value_put(arena, put_object(object, "sum"), &other->event, true);
        fields_put(arena, object, other_event_fields, other);
        if (other->data.count)
            put_rows(arena, put_array(object, "data"), profile, &other->data);
    }
}

static void put_heap(struct arena *arena, json_t *object, const struct heap_history *heap)
{
    fields_put(arena, object, heap_history_fields, heap);

    json_t *held = put_array(object, "held");
    VEC_FOR (bytes, &heap->held)
        document_append(held, json_integer((json_int_t)*bytes));
}

/* Writes the small members, and leaves the document's object open. */
static void print_head(struct report_buffer *out, const struct profile *profile,
                       const profile_row_vec *rows)
{
    struct arena *arena = out->arena;
    json_t *document = document_new("record");
    struct report_buffer head;

    run_info_put(arena, document, &profile->run);
    put_text(arena, document, "event", profile->event.name);
    value_put(arena, put_object(document, "sum"), &profile->event, true);
    put_text(arena, document, "source", source_names[profile->event.source]);
    fields_put(arena, document, profile_fields, profile);
    if (profile->timeline.slice)
        fields_put(arena, put_object(document, "timeline"), profile_timeline_fields,
                   &profile->timeline);
    if (profile->other_events.count)
        put_other_events(arena, document, profile);
    if (profile->heap.held.count)
        put_heap(arena, put_object(document, "heap"), &profile->heap);
    if (profile->data.count)
        put_rows(arena, put_array(document, "data"), profile, &profile->data);
    if (rows)
        put_rows(arena, put_array(document, "rows"), profile, rows);
    FIELDS_PUT_ALL(arena, put_array(document, "binaries"), profile_binary_fields,
                   &profile->binaries);
    put_threads(arena, document, profile);
    if (profile->source_lines.count)
        FIELDS_PUT_ALL(arena, put_array(document, "source_lines"), profile_line_fields,
                       &profile->source_lines);
    if (!report_open(&head, arena, out->terminal)) {
        arena->failed = true;
        json_decref(document);
        return;
    }
    document_print(&head, document, false);
    if (report_finish(&head))
        fwrite(head.text, 1, head.length - (sizeof("\n}\n") - 1), out->stream);
    else
        arena->failed = true;
    report_free(&head);
}

static void begin_array(struct report_buffer *out, const char *key)
{
    fprintf(out->stream, ",\n  \"%s\": [", key);
}

static void begin_item(struct report_buffer *out, size_t index)
{
    fputs(index ? ",\n    " : "\n    ", out->stream);
}

static void end_array(struct report_buffer *out, size_t count)
{
    fputs(count ? "\n  ]" : "]", out->stream);
}

static void print_string(struct report_buffer *out, const char *before, const char *text)
{
    struct arena scratch = {0};
    json_t *string = document_text(&scratch, text);

    fputs(before, out->stream);
    out->arena->failed |=
        json_dumpf(string, out->stream, JSON_ENCODE_ANY | JSON_ENSURE_ASCII) < 0 || scratch.failed;
    json_decref(string);
    arena_free(&scratch);
}

static void print_strings(struct report_buffer *out, const char *key, const string_vec *strings)
{
    begin_array(out, key);
    for (size_t i = 0; i < strings->count; i++) {
        begin_item(out, i);
        print_string(out, "", strings->items[i]);
    }
    end_array(out, strings->count);
}

static void print_indices(struct report_buffer *out, const uint32_t *indices, size_t count)
{
    fputc('[', out->stream);
    for (size_t i = 0; i < count; i++)
        fprintf(out->stream, i ? ", %" PRIu32 : "%" PRIu32, indices[i]);
    fputc(']', out->stream);
}

static void print_function(struct report_buffer *out, const struct function *function,
                           bool has_calls)
{
    print_string(out, "{\"name\": ", function->name);
    print_string(out, ", \"file\": ", function->file);
    fprintf(out->stream, ", \"self\": %" PRIu64 ", \"total\": %" PRIu64, function->self,
            function->total);
    if (has_calls)
        fprintf(out->stream, ", \"calls\": %" PRIu64, function->calls);
    else
        fputs(", \"calls\": null", out->stream);
    VEC_FOR (line, &function->lines) {
        print_string(out,
                     line == function->lines.items ? ", \"lines\": [{\"file\": " : ", {\"file\": ",
                     line->file);
        fprintf(out->stream, ", \"line\": %" PRId64 ", \"self\": %" PRIu64 "}", line->number,
                line->self);
    }
    fputs(function->lines.count ? "]}" : "}", out->stream);
}

static void print_stacks(struct report_buffer *out, const struct profile *profile)
{
    struct arena scratch = {0};
    struct named_stacks named = profile_named_stacks(&scratch, profile, (struct stack_naming){0});

    begin_array(out, "stacks");
    for (size_t i = 0; i < named.stacks.count; i++) {
        const struct named_stack *stack = &named.stacks.items[i];

        begin_item(out, i);
        fputs("{\"functions\": ", out->stream);
        print_indices(out, stack->frames, stack->depth);
        fprintf(out->stream, ", \"value\": %" PRIu64, stack->weight);
        if (stack->longest)
            fprintf(out->stream, ", \"waits\": %" PRIu64 ", \"longest_ns\": %" PRIu64,
                    stack->samples, stack->longest);
        fputc('}', out->stream);
    }
    end_array(out, named.stacks.count);
    out->arena->failed |= scratch.failed;
    arena_free(&scratch);
}

static void print_line(struct report_buffer *out, const struct place *place)
{
    if (place->source != NO_INDEX)
        fprintf(out->stream, ", \"source\": %" PRIu32 ", \"line\": %" PRIu32, place->source,
                place->line);
}

static void print_location(struct report_buffer *out, const struct location *location)
{
    fprintf(out->stream, "{\"function\": %" PRIu32, location->function);
    if (location->binary != NO_INDEX)
        fprintf(out->stream, ", \"binary\": %" PRIu32 ", \"address\": %" PRIu64, location->binary,
                location->address);
    print_line(out, &location->places[0]);
    for (size_t i = 1; i < location->place_count; i++) {
        fprintf(out->stream, "%s{\"function\": %" PRIu32, i == 1 ? ", \"inlined\": [" : ", ",
                location->places[i].inlined);
        print_line(out, &location->places[i]);
        fputc('}', out->stream);
    }
    fputs(location->place_count > 1 ? "]}" : "}", out->stream);
}

/* The caller has opened its object. */
static void print_path(struct report_buffer *out, const struct call_path *path)
{
    fprintf(out->stream, "\"thread\": %" PRIu32 ", %s\"callers\": ", path->thread,
            path->is_truncated ? "\"truncated\": true, " : "");
    print_indices(out, path->callers, path->depth);
    fputs(", \"leaves\": [", out->stream);
    for (size_t i = 0; i < path->leaf_count; i++) {
        const struct path_leaf *leaf = &path->leaves[i];
        const uint64_t figures[] = {leaf->weight, leaf->calls, leaf->slice, leaf->samples,
                                    leaf->longest};
        size_t count = ARRAY_SIZE(figures);

        while (count > 1 && !figures[count - 1])
            count--;
        fprintf(out->stream, "%s[%" PRIu32, i ? ", " : "", leaf->location);
        for (size_t j = 0; j < count; j++)
            fprintf(out->stream, ", %" PRIu64, figures[j]);
        fputc(']', out->stream);
    }
    fputs("]}", out->stream);
}

static void print_other_paths(struct report_buffer *out, const struct profile *profile)
{
    size_t count = 0;

    begin_array(out, "other_paths");
    for (size_t i = 0; i < profile->other_events.count; i++) {
        VEC_FOR (path, &profile->other_events.items[i].paths) {
            begin_item(out, count++);
            fprintf(out->stream, "{\"event\": %zu, ", i);
            print_path(out, path);
        }
    }
    end_array(out, count);
}

/* An amount that is left out is the same as the total. */
static void print_call_site(struct report_buffer *out, const struct call_site *site)
{
    const uint64_t amounts[] = {site->outermost, site->outermost_from_caller,
                                site->outermost_in_binary, site->innermost};

    fprintf(out->stream, "{\"thread\": %" PRIu32, site->thread);
    if (site->location != NO_INDEX)
        fprintf(out->stream, ", \"location\": %" PRIu32, site->location);
    fprintf(out->stream, ", \"function\": %" PRIu32 ", \"calls\": %" PRIu64 ", \"total\": %" PRIu64,
            site->function, site->calls, site->total);
    for (size_t i = 0; i < ARRAY_SIZE(amounts); i++)
        if (amounts[i] != site->total)
            fprintf(out->stream, ", \"%s\": %" PRIu64, call_site_amount_names[i], amounts[i]);
    fputc('}', out->stream);
}

static void print_call_sites(struct report_buffer *out, const call_site_vec *sites)
{
    if (!sites->count)
        return;
    begin_array(out, "call_sites");
    for (size_t i = 0; i < sites->count; i++) {
        begin_item(out, i);
        print_call_site(out, &sites->items[i]);
    }
    end_array(out, sites->count);
}

void profile_json(struct report_buffer *out, const struct profile *profile,
                  struct profile_json_options options)
{
    print_head(out, profile, options.rows);
    begin_array(out, "functions");
    for (size_t i = 0; i < profile->functions.count; i++) {
        begin_item(out, i);
        print_function(out, &profile->functions.items[i], profile->call_graph == CALLS_EXACT);
    }
    end_array(out, profile->functions.count);
    if (!options.omits_stacks)
        print_stacks(out, profile);
    print_strings(out, "inlined_functions", &profile->inlined_functions);
    print_strings(out, "sources", &profile->sources);
    print_strings(out, "source_checksums", &profile->source_checksums);
    begin_array(out, "locations");
    for (size_t i = 0; i < profile->locations.count; i++) {
        begin_item(out, i);
        print_location(out, &profile->locations.items[i]);
    }
    end_array(out, profile->locations.count);
    begin_array(out, "paths");
    for (size_t i = 0; i < profile->paths.count; i++) {
        begin_item(out, i);
        fputc('{', out->stream);
        print_path(out, &profile->paths.items[i]);
    }
    end_array(out, profile->paths.count);
    if (profile->other_events.count)
        print_other_paths(out, profile);
    print_call_sites(out, &profile->call_sites);
    fputs("\n}\n", out->stream);
}
