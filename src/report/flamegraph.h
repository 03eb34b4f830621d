/* Draws a profile as one SVG file. Each function is a box on top of its caller's. */
#pragma once

#include "format/report_buffer.h"
#include "result/profile.h"

struct flame_box {
    const char *name, *file;
    uint64_t weight;
    uint64_t baseline_weight; /* That of the same path of names in the baseline, or 0. */
};

/* Both are escaped when they are written. */
struct flame_paint {
    const char *fill; /* A CSS colour. */
    const char *tooltip;
};

struct flame_style {
    const char *title, *subtitle;
    const struct profile *baseline; /* May be NULL. */
    struct flame_paint (*paint)(struct arena *, const struct flame_box *, void *context);
    void *context;
};

void flamegraph_draw(struct report_buffer *out, const struct profile *profile,
                     const struct profile_view *view, const struct flame_style *style);
