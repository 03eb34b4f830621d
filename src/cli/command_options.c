#include "cli/command_options.h"

#include <string.h>

#include "cli/option_values.h"
#include "process/environment.h"

enum {
    KEY_INPUT = 0x100,
    KEY_ENV,
    KEY_STABLE,
    KEY_NO_STABLE,
    KEY_IGNORE_FAILURE,
    KEY_TAG,
    KEY_EXPORT
};

static int add_tag(struct cli *cli, const char *text)
{
    size_t equals = strcspn(text, "=");
    const char *name = word_slice(&cli->arena, word_of(text), 0, equals).text;

    if (!text[equals] || !*name)
        return ERROR_AT(&cli->error, word_of(text), "--tag takes NAME=VALUE, not '%s'", text);

    const char *value = option_word(cli, text + equals + 1).text;
    VEC_FOR (tag, &cli->tags) {
        if (strcmp(tag->name, name) != 0)
            continue;
        if (strcmp(tag->value, value) != 0)
            cli_warn_repeated(cli, arena_printf(&cli->arena, "--tag %s", name), tag->value, value);
        tag->value = value;
        return 0;
    }
    VEC_ADD(&cli->arena, &cli->tags, (struct tag){name, value});
    return 0;
}

/* Spaces in a value are part of it, as the command would see them. */
static int add_variable(struct cli *cli, const char *text)
{
    string_vec *settings = &cli->options.run.user_environment;
    size_t equals = strcspn(text, "=");
    const char *name = word_slice(&cli->arena, word_of(text), 0, equals).text;
    const char *setting = arena_join(&cli->arena, name, "", text + equals);

    if (!*name || strpbrk(name, TEXT_SPACES ","))
        return ERROR_AT(&cli->error, word_of(text), "--env takes one NAME or NAME=VALUE, not '%s'",
                        text);
    VEC_FOR (earlier, settings) {
        if (!setting_has_name(*earlier, name))
            continue;
        if (strcmp(*earlier, setting) != 0)
            cli_warn_repeated(cli, "--env", *earlier, setting);
        *earlier = setting;
        return 0;
    }
    VEC_ADD(&cli->arena, settings, setting);
    return 0;
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct cli *cli = state->input;
    struct run_options *run = &cli->options.run;

    switch (key) {
    case KEY_INPUT:
        run->input = strcmp(text, "-") == 0 ? NULL : text;
        return 0;
    case KEY_ENV:
        return to_argp_error(add_variable(cli, text));
    case KEY_STABLE:
    case KEY_NO_STABLE:
        run->stability = key == KEY_STABLE ? STABILITY_FULL : STABILITY_OFF;
        if (text && name_equal(text, "safe"))
            run->stability = STABILITY_SAFE;
        cli->options.has_chosen_stable = true;
        return 0;
    case KEY_IGNORE_FAILURE:
        run->ignores_failure = true;
        return 0;
    case KEY_TAG:
        return to_argp_error(add_tag(cli, text));
    case KEY_EXPORT + FORMAT_JSON:
    case KEY_EXPORT + FORMAT_CSV:
    case KEY_EXPORT + FORMAT_MARKDOWN:
        VEC_ADD(&cli->arena, &cli->exports,
                (struct export_file){.format = key - KEY_EXPORT, .pattern = text});
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp command_argp = {
    .parser = parse,
    .options =
        (const struct argp_option[]){
            {"input", KEY_INPUT, "FILE", 0, "Give each run FILE as its standard input", 0},
            {"env", KEY_ENV, "NAME[=VALUE]", 0, "Set a variable, or pass it on under --stable", 0},
            {"stable", KEY_STABLE, "LEVEL", OPTION_ARG_OPTIONAL,
             "Take out what makes counts vary: most variables, random addresses, and in the "
             "simulator random bytes",
             0},
            {"no-stable", KEY_NO_STABLE, NULL, 0, "Turn off --stable, which is a suite's default",
             0},
            {"ignore-failure", KEY_IGNORE_FAILURE, NULL, 0,
             "Go on when a run exits with a status other than 0", 0},
            {"tag", KEY_TAG, "NAME=VALUE", 0, "Keep a label in the result", 0},
            {"export-json", KEY_EXPORT + FORMAT_JSON, "FILE", 0, "Also write the report in JSON",
             0},
            {"export-csv", KEY_EXPORT + FORMAT_CSV, "FILE", 0, "Also write the report in CSV", 0},
            {"export-markdown", KEY_EXPORT + FORMAT_MARKDOWN, "FILE", 0,
             "Also write the report in Markdown", 0},
            {0},
        },
};
