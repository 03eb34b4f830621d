#include "cli/profile_outputs.h"

#include "cli/launch.h"
#include "report/profile.h"
#include "saved/profile.h"

enum { KEY_FOLDED = 0x1c0, KEY_FLAMEGRAPH, KEY_TOP };

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct cli *cli = state->input;

    if (key == ARGP_KEY_INIT) {
        cli->profile_outputs = ARENA_NEW(&cli->arena, struct profile_outputs);
        if (!cli->profile_outputs)
            return ENOMEM;
        cli->profile_outputs->top = 20;
        return 0;
    }
    if (key == KEY_TOP)
        return to_argp_error(
            option_count(cli, "--top", text, 0, INT32_MAX, &cli->profile_outputs->top));
    else if (key == KEY_FOLDED || key == KEY_FLAMEGRAPH)
        cli->profile_outputs->names[key - KEY_FOLDED] = text;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

const struct argp profile_outputs_argp = {
    .parser = parse,
    .options =
        (const struct argp_option[]){
            {"top", KEY_TOP, "N", 0, "Show a profile's N heaviest functions (20); 0 for all", 0},
            {"folded", KEY_FOLDED, "FILE", 0,
             "Also write its stacks, for speedscope or flamegraph.pl", 0},
            {"flamegraph", KEY_FLAMEGRAPH, "FILE", 0, "Also draw them, in SVG", 0},
            {0},
        },
};

bool profile_outputs_are_asked(const struct cli *cli)
{
    return cli->profile_outputs->names[OUTPUT_FOLDED] ||
           cli->profile_outputs->names[OUTPUT_FLAMEGRAPH];
}

int profile_outputs_open(struct cli *cli)
{
    int rc = 0;

    for (size_t i = 0; i < PROFILE_OUTPUTS && rc == 0; i++)
        if (cli->profile_outputs->names[i])
            rc = destination_open(&cli->profile_outputs->files[i], &cli->arena,
                                  cli->profile_outputs->names[i], -1, false, &cli->error);
    return rc;
}

static int write_file(struct cli *cli, struct destination *file,
                      void (*print)(struct report_buffer *, const struct profile *),
                      const struct profile *profile)
{
    struct report_buffer out;

    if (!report_open(&out, &cli->arena, file->terminal))
        return ERROR_NO_MEMORY(&cli->error);
    print(&out, profile);

    int rc = destination_write(file, &out, &cli->error);
    return rc < 0 ? rc : destination_close(file, &cli->error);
}

int profile_outputs_show(struct cli *cli, struct report_buffer *out, const struct profile *profile)
{
    int rc = 0;

    if (cli->format == FORMAT_JSON)
        profile_json(out, profile);
    else if (cli->format == FORMAT_CSV)
        profile_csv(out, profile);
    else
        profile_text(out, profile, cli->profile_outputs->top);
    for (size_t i = 0; i < PROFILE_OUTPUTS && rc == 0; i++)
        if (cli->profile_outputs->names[i])
            rc = write_file(cli, &cli->profile_outputs->files[i],
                            i == OUTPUT_FOLDED ? profile_folded : profile_flamegraph, profile);
    return rc;
}
