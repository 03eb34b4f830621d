#include "cli/profile_outputs.h"

#include "cli/launch.h"
#include "report/profile.h"

enum { KEY_FOLDED = 0x1c0, KEY_FLAMEGRAPH, KEY_TOP };

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct cli *cli = state->input;

    if (key == ARGP_KEY_INIT)
        cli->views.top = 20;
    else if (key == KEY_TOP)
        return cli_verdict(launch_read_count(cli, "--top", text, 0, INT32_MAX, &cli->views.top));
    else if (key == KEY_FOLDED || key == KEY_FLAMEGRAPH)
        cli->views.names[key - KEY_FOLDED] = text;
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

const struct argp views_argp = {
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

int views_open(struct cli *cli)
{
    int rc = 0;

    for (size_t i = 0; i < VIEW_FILES && rc == 0; i++)
        if (cli->views.names[i])
            rc = destination_open(&cli->views.files[i], &cli->arena, cli->views.names[i], -1, false,
                                  &cli->error);
    return rc;
}

static int write_file(struct cli *cli, struct destination *file,
                      void (*print)(struct page *, const struct profile *),
                      const struct profile *profile)
{
    struct page page;

    if (!page_open(&page, &cli->arena, file->look))
        return ERROR_NO_MEMORY(&cli->error);
    print(&page, profile);

    int rc = destination_write(file, &page, &cli->error);
    return rc < 0 ? rc : destination_close(file, &cli->error);
}

int views_show(struct cli *cli, struct page *page, const struct profile *profile)
{
    int rc = 0;

    if (cli->format == FORMAT_JSON)
        profile_json(page, profile);
    else if (cli->format == FORMAT_CSV)
        profile_csv(page, profile);
    else
        profile_text(page, profile, cli->views.top);
    for (size_t i = 0; i < VIEW_FILES && rc == 0; i++)
        if (cli->views.names[i])
            rc = write_file(cli, &cli->views.files[i],
                            i == VIEW_FOLDED ? profile_folded : profile_flamegraph, profile);
    return rc;
}
