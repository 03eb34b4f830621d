#include "run/variables.h"

#include <unistd.h>

#include "analyze/conditions.h"
#include "process/environment.h"

char **variables_of_command(struct arena *arena, const struct run_options *run)
{
    string_vec changes =
        environment_of_user(arena, &run->user_environment, run->stability, run->command);

    return environment_apply(arena, &changes, run->stability != STABILITY_OFF);
}

const char *variables_left_out(struct arena *arena, const struct run_options *run)
{
    string_vec own = environment_names(arena, environ);
    string_vec given = environment_names(arena, variables_of_command(arena, run));
    string_vec left_out = names_not_in(arena, &own, &given);

    if (!left_out.count)
        return NULL;
    return arena_printf(
        arena, "--env NAME keeps a variable that the command needs; --stable=%s left out %s",
        stability_names[run->stability], names_text(arena, &left_out));
}
