/* The differential flame graph of `hwcount report --diff --flamegraph`. */
#include <math.h>
#include <sys/param.h>

#include "format/number_text.h"
#include "report/comparison.h"
#include "report/diff.h"
#include "report/flamegraph.h"

/* The colour deepens with the root of the change, so that one of a few percent still shows. */
static struct flame_paint paint(struct arena *arena, const struct flame_box *box, void *context)
{
    enum { RED = 0, BLUE = 220 };
    const char *unit = ((const struct profile *)context)->event.unit;
    struct number before = number_of_count(box->baseline_weight);
    struct number after = number_of_count(box->weight);
    double rise = (double)box->weight - (double)box->baseline_weight;
    double share = rise ? fabs(rise) / MAX((double)box->weight, (double)box->baseline_weight) : 0;
    const char *change = percent_change_text(arena, before, after);
    struct flame_paint paint = {.fill = "hsl(0,0%,88%)"};

    if (share >= 0.001)
        paint.fill = arena_printf(arena, "hsl(%d,90%%,%.0f%%)", rise > 0 ? RED : BLUE,
                                  90 - 32 * sqrt(share));
    paint.tooltip = arena_printf(
        arena, "%s: %s, was %s (%s)", box->name, number_text_with_unit(arena, after, unit),
        number_text_with_unit(arena, before, unit), change ? change : "new");
    return paint;
}

/* Returns a copy of the profile in which the functions have the names that builds share. */
static struct profile with_stable_names(struct arena *arena, const struct profile *profile)
{
    struct profile copy = *profile;

    copy.functions.count = copy.functions.capacity = 0;
    VEC_FOR (function, &profile->functions) {
        struct function renamed = *function;

        renamed.name = function_stable_name(arena, function->name);
        VEC_ADD(arena, &copy.functions, renamed);
    }
    return copy;
}

void diff_flamegraph(struct report_buffer *out, const void *subject)
{
    const struct diff_picture *picture = subject;
    const struct diff *diff = picture->diff;
    struct arena *arena = out->arena;
    struct profile before = with_stable_names(arena, picture->older);
    struct profile after = with_stable_names(arena, picture->newer);
    const struct flame_style style = {
        .title = arena_printf(arena, "Changes in %s from %s to %s", diff->event, diff->old_file,
                              diff->new_file),
        .subtitle =
            arena_printf(arena,
                         "%s in all, was %s. Width is the new share; red grew, blue "
                         "shrank; what is gone has no box.",
                         number_text_with_unit(arena, after.event.number, after.event.unit),
                         number_text_with_unit(arena, before.event.number, before.event.unit)),
        .baseline = &before,
        .paint = paint,
        .context = &after};

    after.run.warnings = diff->warnings;
    if (!arena->failed)
        flamegraph_draw(out, &after, picture->view, &style);
}
