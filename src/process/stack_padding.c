#include "process/stack_padding.h"

#include <limits.h>
#include <string.h>

#include "process/executable.h"

#define PADDING_VARIABLE "HWCOUNT_STACK_PADDING="

/* Nearly every environment fits in the first size. A path must stay shorter than PATH_MAX. */
enum { SIZE_WITH_VARIABLE = 16384, SIZE_WITH_SLASHES = PATH_MAX };

static size_t size_on_stack(char *const *words)
{
    size_t size = 0;

    for (; words && *words; words++)
        size += sizeof(*words) + strlen(*words) + 1;
    return size;
}

/* Returns as many of `filler` as bring `size` to a multiple of `unit`. */
static const char *padding(struct arena *arena, char filler, size_t size, size_t unit)
{
    size_t length = (unit - size % unit) % unit;
    char *text = arena_array(arena, length + 1, 1);

    return text ? memset(text, filler, length) : "";
}

static size_t size_above_stack(struct arena *arena, const struct child_options *options,
                               const char *program)
{
    return strlen(program) + 1 + size_on_stack(options->command) +
           size_on_stack(child_environment(arena, options));
}

static void pad_with_variable(struct arena *arena, struct child_options *options,
                              const char *program)
{
    if (!VEC_ADD(arena, &options->environment, PADDING_VARIABLE))
        return;

    size_t size = size_above_stack(arena, options, program);
    options->environment.items[options->environment.count - 1] =
        arena_join(arena, PADDING_VARIABLE, "", padding(arena, '.', size, SIZE_WITH_VARIABLE));
}

static void pad_with_slashes(struct arena *arena, struct child_options *options,
                             const char *program)
{
    const char *name = basename(program);
    const char *slashes =
        padding(arena, '/', size_above_stack(arena, options, program), SIZE_WITH_SLASHES);

    /* A script would see the slashes in its own name. */
    if (name != program && strlen(program) + strlen(slashes) < PATH_MAX &&
        executable_is_elf(program))
        options->program =
            arena_printf(arena, "%.*s%s%s", (int)(name - program), program, slashes, name);
}

void stack_pad(struct arena *arena, struct child_options *options)
{
    if (!options->fixes_stack)
        return;

    const char *program =
        executable_find_in(arena, options->command[0], child_environment(arena, options));
    if (program && options->stability == STABILITY_SAFE)
        pad_with_variable(arena, options, program);
    else if (program)
        pad_with_slashes(arena, options, program);
}
