/* One SVG file, without scripts: each function is a box on top of its caller's. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/map.h"
#include "format/escape.h"
#include "format/number_text.h"
#include "report/profile.h"

enum { WIDTH = 1000, MARGIN = 10, ROW = 18, HEAD = 50, FONT_SIZE = 12 };
#define LETTER_WIDTH (0.61 * FONT_SIZE)
#define NARROWEST_BOX 0.3

struct painter {
    struct report_buffer *out;
    const struct profile *profile;
    const struct stack **stacks; /* sorted, so that those with the same callers lie together */
    uint64_t sum;
    size_t rows;
    bool is_dry; /* it only finds out `rows` */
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

/* The program's own code is warm, libraries are green, the kernel is blue and a JIT's violet. */
static unsigned hue_of(const struct function *function)
{
    unsigned shade = (unsigned)(map_hash(function->name, strlen(function->name)) % 32);

    if (*function->file == '[')
        return shade + (strncmp(function->file, "[jit", 4) == 0 ? 265 : 190);
    return shade + (strstr(function->file, ".so") ? 85 : 15);
}

static void paint_box(struct painter *p, const struct function *function, size_t depth,
                      uint64_t left, uint64_t weight)
{
    struct report_buffer *out = p->out;
    struct arena *arena = out->arena;
    double x = MARGIN + width_of(p, left);
    double width = width_of(p, weight);
    size_t y = HEAD + (p->rows - 1 - depth) * ROW;

    fputs("<g><title>", out->stream);
    put_text(out, arena_printf(
                      arena, "%s (%s): %s, %s", function->name, basename(function->file),
                      number_text_with_unit(arena, number_of_count(weight), p->profile->event.unit),
                      number_text_share(arena, weight, p->sum)));
    fprintf(out->stream,
            "</title><rect x=\"%.1f\" y=\"%zu\" width=\"%.1f\" height=\"%d\" "
            "fill=\"hsl(%u,75%%,72%%)\"/>",
            x, y, width, ROW, hue_of(function));
    if (width > 6 + 3 * LETTER_WIDTH) {
        fprintf(out->stream, "<text x=\"%.1f\" y=\"%zu\">", x + 3, y + ROW - 5);
        put_text(out, escape_shorten(arena, escape_for_terminal(arena, function->name),
                                     (size_t)((width - 6) / LETTER_WIDTH)));
        fputs("</text>", out->stream);
    }
    fputs("</g>\n", out->stream);
}

/* The stacks from `first` up to `end` are alike below `depth`. */
static void paint(struct painter *p, size_t first, size_t end, size_t depth, uint64_t left)
{
    while (first < end) {
        const index_vec *path = &p->stacks[first]->functions;
        uint64_t weight = p->stacks[first]->weight;
        size_t next = first + 1;

        for (; depth < path->count && next < end &&
               p->stacks[next]->functions.items[depth] == path->items[depth];
             next++)
            weight += p->stacks[next]->weight;
        if (depth < path->count && width_of(p, weight) >= NARROWEST_BOX) {
            if (p->is_dry)
                p->rows = MAX(p->rows, depth + 1);
            else
                paint_box(p, &p->profile->functions.items[path->items[depth]], depth, left, weight);
            paint(p, first, next, depth + 1, left);
        }
        left += weight;
        first = next;
    }
}

static int by_path(const void *a, const void *b)
{
    const index_vec *x = &(*(const struct stack *const *)a)->functions;
    const index_vec *y = &(*(const struct stack *const *)b)->functions;

    for (size_t i = 0; i < x->count && i < y->count; i++)
        if (x->items[i] != y->items[i])
            return x->items[i] > y->items[i] ? 1 : -1;
    return (x->count > y->count) - (x->count < y->count);
}

static void paint_head(const struct painter *p)
{
    struct report_buffer *out = p->out;
    struct arena *arena = out->arena;
    const struct value *event = &p->profile->event;
    size_t height = HEAD + p->rows * ROW + MARGIN;

    fprintf(
        out->stream,
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %d %zu\" "
        "font-family=\"monospace\" font-size=\"%d\">\n"
        "<style>g rect { stroke: white; stroke-width: 0.5 } g:hover rect { fill: gold }</style>\n"
        "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n<text x=\"%d\" y=\"22\" "
        "font-size=\"15\" font-weight=\"bold\">",
        WIDTH, height, FONT_SIZE, MARGIN);
    put_text(out, escape_shorten(
                      arena, escape_for_terminal(arena, profile_title(arena, p->profile)), 100));
    fprintf(out->stream, "</text>\n<text x=\"%d\" y=\"40\" fill=\"#555\">", MARGIN);
    put_text(out,
             event->reason.cause
                 ? "not counted"
                 : arena_printf(
                       arena,
                       "%s in all, %s%s. Width is the share; callers are below. Hover for details.",
                       number_text_with_unit(arena, event->number, event->unit),
                       source_is_simulator(event->source) ? source_names[event->source] : "sampled",
                       event->scope == SCOPE_USER ? " in user mode" : ""));
    fputs("</text>\n", out->stream);
}

void profile_flamegraph(struct report_buffer *out, const struct profile *profile)
{
    struct painter p = {out, profile,
                        arena_array(out->arena, profile->stacks.count, sizeof(struct stack *)),
                        .is_dry = true};
    size_t count = 0;

    if (!p.stacks)
        return;
    VEC_FOR (stack, &profile->stacks) {
        p.stacks[count++] = stack;
        p.sum += stack->weight;
    }
    qsort(p.stacks, count, sizeof(struct stack *), by_path);
    paint(&p, 0, p.sum ? count : 0, 0, 0);
    p.is_dry = false;
    paint_head(&p);
    paint(&p, 0, p.sum ? count : 0, 0, 0);
    fputs("</svg>\n", out->stream);
}
