/*
 * Writes a profile as one HTML file: the page in profile_page/, with the profile's JSON inside it.
 */
#include <string.h>

#include "format/json.h"
#include "report/profile.h"
#include "result/profile_events.h"
#include "result/profile_parts.h"
#include "saved/profile.h"
#include "symbols/demangle.h"

/* The build makes this of the page, its style and its script. The data goes at the marker. */
extern const char profile_page[];
static const char marker[] = "<!-- data -->";

/* What replaces the title and the first remark when the page shows one of them. */
static void put_other_events(struct arena *arena, json_t *document, const struct profile *profile)
{
    json_t *events = put_array(document, "other_events");

    VEC_FOR (other, &profile->other_events) {
        json_t *texts = append_object(events);
        struct profile described = *profile;

        described.event = other->event;
        described.samples = paths_samples(&other->paths);
        put_text(arena, texts, "title", profile_title(arena, &described));

        const char *method = profile_method(arena, &described);
        VEC_FOR (note, &other->event.notes)
            method = arena_join(arena, method, "; ", *note);
        put_text(arena, texts, "method", method);
    }
}

static void print_page_data(struct report_buffer *out, const struct profile_report *report)
{
    struct arena *arena = out->arena;
    const struct profile *profile = report->profile;
    json_t *document = document_new("page");
    json_t *functions = put_array(document, "short_functions");
    json_t *inlined = put_array(document, "short_inlined_functions");
    string_vec remarks = profile_remarks(arena, profile);

    VEC_FOR (note, &report->notes)
        VEC_ADD(arena, &remarks, *note);
    put_text(arena, document, "title", profile_title(arena, profile));
    put_other_events(arena, document, profile);
    put(document, "remarks", document_texts(arena, &remarks));
    put(document, "hides_inlined", json_boolean(report->view.hides_inlined));
    put_count(document, "idle_threads", true, profile_idle_threads(profile));
    put_text(arena, document, "order", order_names[report->view.order]);
    VEC_FOR (function, &profile->functions)
        document_append(functions,
                        document_text(arena, name_abbreviated_if_long(arena, function->name)));
    VEC_FOR (name, &profile->inlined_functions)
        document_append(inlined, document_text(arena, name_abbreviated_if_long(arena, *name)));
    document_print(out, document, true);
}

static void print_profile(struct report_buffer *out, const struct profile_report *report)
{
    struct profile shown = *report->profile;

    /* A page gets passed around, so it carries nothing that it does not show, such as --env. */
    shown.run = (struct run_info){.rank = -1};
    if (!report->view.has_source_text)
        shown.source_lines.count = 0;
    profile_json(out, &shown, (struct profile_json_options){.omits_stacks = true});
}

/* In JSON, "<" occurs only inside strings. Escaped there, no name can end the script element. */
static void embed(struct report_buffer *out, const char *id,
                  void (*print)(struct report_buffer *, const struct profile_report *),
                  const struct profile_report *report)
{
    struct report_buffer json;

    if (!report_open(&json, out->arena, out->terminal)) {
        out->arena->failed = true;
        return;
    }
    print(&json, report);
    out->arena->failed |= !report_finish(&json);
    fprintf(out->stream, "<script type=\"application/json\" id=\"%s\">", id);
    for (const char *at = json.text; at && *at;) {
        size_t length = strcspn(at, "<");

        fwrite(at, 1, length, out->stream);
        fputs(at[length] ? "\\u003c" : "", out->stream);
        at += length + (at[length] != '\0');
    }
    fputs("</script>\n", out->stream);
    report_free(&json);
}

void profile_html(struct report_buffer *out, const struct profile_report *report)
{
    const char *place = strstr(profile_page, marker);

    fwrite(profile_page, 1, (size_t)(place - profile_page), out->stream);
    embed(out, "page-data", print_page_data, report);
    embed(out, "profile-data", print_profile, report);
    fputs(place + strlen(marker), out->stream);
}
