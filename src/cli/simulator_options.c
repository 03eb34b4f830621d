/* The options that choose and set up the simulator. */
#include "base/suggest.h"
#include "cli/option_values.h"

enum { KEY_SIMULATE = 0x100, KEY_CACHE_MODEL, KEY_SIMULATED_CPU, KEY_INSIDE };

static int set_simulate(struct cli *cli, const char *text)
{
    static const char *modes[] = {
        [SIMULATE_NEVER] = "never", [SIMULATE_AUTO] = "auto", [SIMULATE_ALWAYS] = "always"};
    struct word word = option_word(cli, text);

    for (cli->options.simulate = 0; cli->options.simulate < ARRAY_SIZE(modes);
         cli->options.simulate++)
        if (name_equal(word.text, modes[cli->options.simulate]))
            return 0;

    int rc = ERROR_AT(&cli->error, word, "--simulate cannot be '%s'", word.text);
    suggest_choices(&cli->arena, &cli->error, word.text, "choices",
                    &(string_vec){modes, ARRAY_SIZE(modes), 0});
    return rc;
}

static int set_cpu(struct cli *cli, const char *text)
{
    static const char *cpus[] = {"fixed", "native"};
    struct word word = option_word(cli, text);

    cli->options.simulator.has_native_cpu = name_equal(word.text, "native");
    if (cli->options.simulator.has_native_cpu || name_equal(word.text, "fixed"))
        return 0;

    int rc = ERROR_AT(&cli->error, word, "--simulated-cpu cannot be '%s'", word.text);
    suggest_choices(&cli->arena, &cli->error, word.text, "choices",
                    &(string_vec){cpus, ARRAY_SIZE(cpus), 0});
    return rc;
}

static int add_inside(struct cli *cli, const char *text)
{
    struct word name = option_word(cli, text);

    if (!*name.text)
        return ERROR(&cli->error, EINVAL, "--inside needs a function's name");
    strings_intern(&cli->arena, &cli->options.simulator.inside, name.text);
    if (cli->options.simulate == SIMULATE_AUTO)
        cli->options.simulate = SIMULATE_ALWAYS;
    return 0;
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct cli *cli = state->input;

    switch (key) {
    case KEY_SIMULATE:
        return to_argp_error(set_simulate(cli, text ? text : "always"));
    case KEY_CACHE_MODEL:
        cli->options.simulator.cache_model =
            arena_join(&cli->arena, cli->options.simulator.cache_model, ",", text);
        return 0;
    case KEY_SIMULATED_CPU:
        return to_argp_error(set_cpu(cli, text));
    case KEY_INSIDE:
        return to_argp_error(add_inside(cli, text));
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp cli_simulate_argp = {
    .parser = parse,
    .options =
        (const struct argp_option[]){
            {"simulate", KEY_SIMULATE, "WHEN", OPTION_ARG_OPTIONAL,
             "Count in the simulator: always (if WHEN is left out), never, or auto (the default) "
             "where nothing else can",
             0},
            {"inside", KEY_INSIDE, "FUNCTION", 0,
             "Count in the simulator, only while FUNCTION runs; * is wild", 0},
            {"cache-model", KEY_CACHE_MODEL, "PARTS", 0,
             "The simulator's caches, as in l1d=48K:12,ll=32M:16,dtlb=64:4,line=64", 0},
            {"simulated-cpu", KEY_SIMULATED_CPU, "CPU", 0,
             "What the simulated program is told of the CPU: fixed (the default), the same on "
             "every host, or native",
             0},
            {0},
        },
};
