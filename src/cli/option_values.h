/* Reads the values of options. Each fills in cli->error, naming `option`, if the text is bad. */
#pragma once

#include "cli/cli.h"

/* Returns the text without the spaces around it. */
struct word option_word(struct cli *cli, const char *text);

int option_time(struct cli *cli, const char *option, const char *text, bool may_be_zero,
                int64_t *ns);
int option_count(struct cli *cli, const char *option, const char *text, uint64_t min, uint64_t max,
                 uint64_t *count);
int option_ids(struct cli *cli, const char *option, const char *text, pid_vec *ids);

/* "2%" or "2" becomes 0.02. */
int option_percent(struct cli *cli, const char *option, struct word word, double *share);

/* A combination of options that makes no sense, and what to tell the user. */
struct option_rule {
    bool is_broken;
    const char *message;
};

/* Fails with the message of the first rule that is broken. */
int option_check_rules(struct cli *cli, const struct option_rule *rules, size_t count);
