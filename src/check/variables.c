#include "check/variables.h"

#include "analyze/conditions.h"
#include "process/environment.h"
#include "run/variables.h"

static void add_stand_in(struct arena *arena, const char *name, const char *value,
                         struct run_options *run)
{
    VEC_ADD(arena, &run->environment, arena_printf(arena, "_%s=%s", name, value));
}

void variables_stand_in_for_missing(struct arena *arena, const struct run_info *baseline,
                                    struct run_options *run)
{
    /* The other two levels promise the command an exact environment. */
    if (run->stability != STABILITY_SAFE || baseline->stability != STABILITY_SAFE)
        return;

    string_vec names = environment_names(arena, variables_of_command(arena, run));
    string_vec missing = names_not_in(arena, &baseline->variables, &names);
    VEC_FOR (name, &missing)
        add_stand_in(arena, *name, "not-set-in-this-run", run);
}

bool variables_double_new(struct arena *arena, const struct run_info *baseline,
                          struct run_options *run)
{
    if (!baseline->variables.count || run->stability != baseline->stability)
        return false;

    char **environment = variables_of_command(arena, run);
    string_vec names = environment_names(arena, environment);
    string_vec added = names_not_in(arena, &names, &baseline->variables);
    VEC_FOR (name, &added) {
        const char *value = environment_value(environment, *name);

        add_stand_in(arena, *name, value ? value : "", run);
    }
    return added.count;
}
