#include "event/resolve.h"
#include "fuzz.h"
#include "process/command_line.h"

/* An event is only resolved, and never opened. */
void fuzz(struct input *in)
{
    struct cli *cli = &in->cli;
    struct event_def def;
    struct cache_model model;
    command_word_vec words = {0};

    model_parse(&cli->arena, in->bytes, &model, &cli->error);
    command_split(&cli->arena, in->bytes, true, &words, &cli->error);
    if (request_add_events(&cli->arena, &cli->options.request, in->bytes, &cli->error) < 0)
        return;
    /* A miss is slow, since it searches all of libpfm4 for a hint; most are left out. */
    VEC_FOR (spec, &cli->options.request.list.specs)
        if ((spec->shape != SHAPE_NAME || db_find(spec->name.text) || in->size % 64 == 0) &&
            event_resolve(&cli->machine, spec, &def, &cli->error) < 0)
            return;
}
