#include "report/flamegraph.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/map.h"
#include "format/escape.h"
#include "format/number_text.h"
#include "report/profile.h"
#include "result/profile_parts.h"
#include "result/profile_stacks.h"
#include "symbols/demangle.h"

enum { WIDTH = 1000, MARGIN = 10, ROW = 18, HEAD = 50, FONT_SIZE = 12, LINE_LENGTH = 132 };
#define LETTER_WIDTH (0.61 * FONT_SIZE)
#define MIN_BOX_WIDTH 0.1

/* The build makes this of profile_page/svg.js. */
extern const char flamegraph_script[];

/*
 * A stack of the profile or of the baseline. Frames of the same name have the same number in both.
 */
struct flame_stack {
    const uint32_t *frames;
    size_t depth;
    uint64_t weight, baseline_weight;
};

struct painter {
    struct report_buffer *out;
    const struct flame_style *style;
    struct named_stacks named;
    VEC(struct flame_stack) stacks; /* They are sorted, so that equal callers lie together. */
    uint64_t sum;
    size_t rows;
    bool is_measuring; /* It draws nothing yet, and only finds out `rows`. */
};

static void put_text(struct report_buffer *out, const char *text)
{
    for (text = escape_for_terminal(out->arena, text); *text; text++) {
        if (strchr("<>&\"'", *text))
            fprintf(out->stream, "&#%d;", *text);
        else
            fputc(*text, out->stream);
    }
}

static double width_of(const struct painter *p, uint64_t weight)
{
    return (WIDTH - 2 * MARGIN) * (double)weight / (double)p->sum;
}

static void paint_box(struct painter *p, const struct flame_box *box, size_t depth, uint64_t left)
{
    struct report_buffer *out = p->out;
    struct arena *arena = out->arena;
    struct flame_paint paint = p->style->paint(arena, box, p->style->context);
    double x = MARGIN + width_of(p, left);
    double width = width_of(p, box->weight);
    size_t y = HEAD + (p->rows - 1 - depth) * ROW;

    fprintf(out->stream, "<g data-start=\"%" PRIu64 "\" data-weight=\"%" PRIu64 "\" data-name=\"",
            left, box->weight);
    put_text(out, name_abbreviated_if_long(arena, box->name));
    fputs("\"><title>", out->stream);
    put_text(out, paint.tooltip);
    fprintf(out->stream, "</title><rect x=\"%.1f\" y=\"%zu\" width=\"%.1f\" height=\"%d\" fill=\"",
            x, y, width, ROW);
    put_text(out, paint.fill);
    fputs("\"/>", out->stream);
    if (width > 6 + 3 * LETTER_WIDTH) {
        size_t letters = (size_t)((width - 6) / LETTER_WIDTH);
        const char *name = escape_for_terminal(arena, box->name);

        if (escape_width(name) > letters)
            name = escape_shorten(arena, name_abbreviated(arena, name), letters);
        fprintf(out->stream, "<text x=\"%.1f\" y=\"%zu\">", x + 3, y + ROW - 5);
        put_text(out, name);
        fputs("</text>", out->stream);
    }
    fputs("</g>\n", out->stream);
}

/* The stacks from `first` up to `end` are alike below `depth`. */
static void paint_level(struct painter *p, const struct flame_stack *first,
                        const struct flame_stack *end, size_t depth, uint64_t left)
{
    for (const struct flame_stack *next; first < end; first = next) {
        struct flame_box box = {.weight = first->weight, .baseline_weight = first->baseline_weight};
        bool has_frame = depth < first->depth;

        for (next = first + 1;
             has_frame && next < end && next->frames[depth] == first->frames[depth]; next++) {
            box.weight += next->weight;
            box.baseline_weight += next->baseline_weight;
        }
        if (has_frame && width_of(p, box.weight) >= MIN_BOX_WIDTH) {
            box.name = p->named.frames.items[first->frames[depth]].name;
            box.file = p->named.frames.items[first->frames[depth]].file;
            if (p->is_measuring)
                p->rows = MAX(p->rows, depth + 1);
            else
                paint_box(p, &box, depth, left);
            paint_level(p, first, next, depth + 1, left);
        }
        left += box.weight;
    }
}

static int by_frames(const void *a, const void *b)
{
    const struct flame_stack *x = a;
    const struct flame_stack *y = b;

    for (size_t i = 0; i < x->depth && i < y->depth; i++)
        if (x->frames[i] != y->frames[i])
            return x->frames[i] > y->frames[i] ? 1 : -1;
    return (x->depth > y->depth) - (x->depth < y->depth);
}

/* Adds the stacks with each frame replaced by the profile's first of its name, or by NO_INDEX. */
static void add_by_name(struct painter *p, const struct named_stacks *named, struct map *ids,
                        bool is_baseline)
{
    struct arena *arena = p->out->arena;
    uint32_t *id_of = arena_array(arena, named->frames.count, sizeof(*id_of));

    for (size_t i = 0; id_of && i < named->frames.count; i++) {
        const char *name = named->frames.items[i].name;
        uint32_t *id = map_value(map_entry(arena, ids, name, strlen(name), sizeof(*id)));

        if (id && !*id && !is_baseline)
            *id = (uint32_t)i + 1;
        id_of[i] = id ? *id - 1 : NO_INDEX;
    }
    VEC_FOR (stack, &named->stacks) {
        uint32_t *frames = id_of ? arena_array(arena, stack->depth, sizeof(*frames)) : NULL;

        if (!frames)
            return;
        for (size_t i = 0; i < stack->depth; i++)
            frames[i] = id_of[stack->frames[i]];
        VEC_ADD(arena, &p->stacks,
                (struct flame_stack){frames, stack->depth, is_baseline ? 0 : stack->weight,
                                     is_baseline ? stack->weight : 0});
    }
}

static void gather_stacks(struct painter *p, const struct profile *profile,
                          const struct profile_view *view)
{
    struct arena *arena = p->out->arena;
    struct stack_naming naming = stack_naming_of(profile, view, true);

    p->named = profile_named_stacks(arena, profile, naming);
    VEC_FOR (stack, &p->named.stacks)
        p->sum += stack->weight;
    if (p->style->baseline) {
        struct named_stacks baseline = profile_named_stacks(arena, p->style->baseline, naming);
        struct map ids = {0};

        add_by_name(p, &p->named, &ids, false);
        add_by_name(p, &baseline, &ids, true);
    } else {
        VEC_FOR (stack, &p->named.stacks)
            VEC_ADD(arena, &p->stacks,
                    (struct flame_stack){stack->frames, stack->depth, stack->weight, 0});
    }
    if (p->stacks.count)
        qsort(p->stacks.items, p->stacks.count, sizeof(struct flame_stack), by_frames);
}

/* SVG does not wrap text, so each remark is broken at spaces. */
static void add_wrapped(struct arena *arena, string_vec *lines, const char *prefix,
                        const char *text)
{
    for (text = arena_printf(arena, "%s%s", prefix, text); *text;) {
        size_t length = strlen(text);

        if (length > LINE_LENGTH) {
            const char *space = memrchr(text, ' ', LINE_LENGTH);

            length = space && space > text ? (size_t)(space - text) : strcspn(text + 1, " ") + 1;
        }
        VEC_ADD(arena, lines, arena_copy(arena, text, length));
        text += length + (text[length] == ' ');
    }
}

static void paint_frame(const struct painter *p, const struct profile *profile)
{
    struct report_buffer *out = p->out;
    struct arena *arena = out->arena;
    size_t bottom = HEAD + p->rows * ROW;
    string_vec remarks = {0};

    VEC_FOR (note, &profile->run.notes)
        add_wrapped(arena, &remarks, "", *note);
    VEC_FOR (warning, &profile->run.warnings)
        add_wrapped(arena, &remarks, "warning: ", *warning);

    size_t height = bottom + remarks.count * ROW + MARGIN;
    fprintf(out->stream,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%zu\" "
            "viewBox=\"0 0 %d %zu\" "
            "font-family=\"monospace\" font-size=\"%d\">\n"
            "<style>g rect { stroke: white; stroke-width: 0.5 } g:hover > rect { fill: gold } "
            "g, #reset, #search { cursor: pointer } .match rect { fill: #f28fe8 }</style>\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n<text x=\"%d\" y=\"22\" "
            "font-size=\"15\" font-weight=\"bold\">",
            WIDTH, height, WIDTH, height, FONT_SIZE, MARGIN);
    put_text(out, escape_shorten(arena, escape_for_terminal(arena, p->style->title), 82));
    fprintf(out->stream, "</text>\n<text x=\"%d\" y=\"40\" fill=\"#555\">", MARGIN);
    put_text(out, p->style->subtitle);
    fputs("</text>\n", out->stream);
    for (size_t i = 0; i < remarks.count; i++) {
        fprintf(out->stream, "<text x=\"%d\" y=\"%zu\" fill=\"#555\">", MARGIN,
                bottom + (i + 1) * ROW);
        put_text(out, remarks.items[i]);
        fputs("</text>\n", out->stream);
    }
}

void flamegraph_draw(struct report_buffer *out, const struct profile *profile,
                     const struct profile_view *view, const struct flame_style *style)
{
    struct painter p = {out, style, .is_measuring = true};

    gather_stacks(&p, profile, view);

    bool is_empty = !p.sum || !p.stacks.count;
    if (!is_empty)
        paint_level(&p, p.stacks.items, p.stacks.items + p.stacks.count, 0, 0);
    p.is_measuring = false;
    paint_frame(&p, profile);
    fprintf(out->stream,
            "<text id=\"reset\" x=\"%d\" y=\"22\" fill=\"#0b57d0\"/>\n"
            "<text id=\"search\" x=\"%d\" y=\"22\" fill=\"#0b57d0\" text-anchor=\"end\"/>\n"
            "<metadata id=\"scale\" data-left=\"%d\" data-width=\"%d\" data-sum=\"%" PRIu64
            "\"/>\n",
            WIDTH - 210, WIDTH - MARGIN, MARGIN, WIDTH - 2 * MARGIN, p.sum);
    if (!is_empty)
        paint_level(&p, p.stacks.items, p.stacks.items + p.stacks.count, 0, 0);
    fprintf(out->stream, "<script><![CDATA[\n%s]]></script>\n</svg>\n", flamegraph_script);
}

/*
 * The program's own code is warm, libraries are green, the kernel is blue and a JIT's code violet.
 */
static struct flame_paint paint_by_origin(struct arena *arena, const struct flame_box *box,
                                          void *context)
{
    const struct profile *profile = context;
    unsigned hue = (unsigned)(map_hash(box->name, strlen(box->name)) % 32);
    const char *amounts = arena_printf(
        arena, "%s, %s",
        number_text_with_unit(arena, number_of_count(box->weight), profile->event.unit),
        number_text_share(arena, box->weight, profile_sum(profile)));

    if (!*box->file)
        return (struct flame_paint){"#ccc", arena_printf(arena, "%s: %s", box->name, amounts)};
    if (*box->file == '[')
        hue += strncmp(box->file, "[jit", 4) == 0 ? 265 : 190;
    else
        hue += strstr(box->file, ".so") ? 85 : 15;
    return (struct flame_paint){
        arena_printf(arena, "hsl(%u,75%%,72%%)", hue),
        arena_printf(arena, "%s (%s): %s", box->name, basename(box->file), amounts)};
}

void profile_flamegraph(struct report_buffer *out, const struct profile_report *report)
{
    size_t idle_threads = report->view.grouping == BY_THREAD || report->view.is_per_thread
                              ? 0
                              : profile_idle_threads(report->profile);
    struct profile busy;
    const struct profile *profile = report->profile;

    if (idle_threads) {
        busy = profile_of_threads(out->arena, profile, false);
        VEC_ADD(out->arena, &busy.run.notes,
                arena_printf(out->arena, "%zu idle threads are left out; --by thread draws them.",
                             idle_threads));
        profile = &busy;
    }

    const struct flame_style style = {
        .title = profile_title(out->arena, profile),
        .subtitle = arena_printf(out->arena, "%s. Width is the share; callers are below.",
                                 profile_method(out->arena, profile)),
        .paint = paint_by_origin,
        .context = (void *)profile};

    flamegraph_draw(out, profile, &report->view, &style);
}
