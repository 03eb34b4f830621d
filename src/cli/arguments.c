#include "cli/arguments.h"

#include <string.h>

#include "cli/other_tools.h"
#include "format/print_error.h"
#include "options/table.h"

/* Each value of these adds to the earlier ones. Their own parsers mind any that conflict. */
static const char repeatable_options[] =
    "pid,tid,cpu,cgroup,export-json,export-csv,export-markdown,define,prepare,setup,cleanup,"
    "command-name,parameter-list";

struct given_option {
    const struct argp_option *option;
    const char *value;
};

struct review {
    struct arena *arena;
    struct error *error;
    const struct argp *argp;
    const char *subcommand;
    char **at, **end; /* The argument that is being looked at, and the end of them all. */
    VEC(struct given_option) given;
};

struct search {
    const char *name; /* A long option or the start of one, or NULL to look for `key`. */
    int key;
    const struct argp_option *found;
    size_t matches;
    bool is_exact;
};

static void search_options(const struct argp *argp, struct search *s)
{
    const struct argp_option *real = NULL;

    for (const struct argp_option *o = argp->options; o && (o->name || o->key || o->doc); o++) {
        real = o->flags & OPTION_ALIAS ? real : o;

        bool matches =
            s->name ? o->name && strncmp(o->name, s->name, strlen(s->name)) == 0 : o->key == s->key;
        if (!matches || s->is_exact)
            continue;
        s->is_exact = !s->name || strcmp(o->name, s->name) == 0;
        s->matches = s->is_exact ? 1 : s->matches + (s->found != real);
        s->found = real;
    }
    for (const struct argp_child *child = argp->children; child && child->argp; child++)
        search_options(child->argp, s);
}

void warn_of_repeated_option(const char *option, const char *earlier, const char *later)
{
    print_notice("%s is given twice; using '%s', not '%s'", option, later, earlier);
}

static void note_value(struct review *r, const struct argp_option *option, const char *value)
{
    const char *name = option->name ? option->name : "";

    /* cli_take_option() gives the warning for those in the table. */
    if (!value || name_in_list(name, repeatable_options) || option_find(name))
        return;
    VEC_FOR (earlier, &r->given) {
        if (earlier->option != option)
            continue;
        if (strcmp(earlier->value, value) != 0)
            warn_of_repeated_option(arena_join(r->arena, "--", "", name), earlier->value, value);
        earlier->value = value;
        return;
    }
    VEC_ADD(r->arena, &r->given, (struct given_option){option, value});
}

static void give_hint(struct review *r, const char *option, const char *value)
{
    const char *hint = value ? other_tools_hint(r->subcommand, option, value) : NULL;

    if (hint)
        print_notice("%s", hint);
}

/* `attached` is the value if it is in the same argument as the option, and otherwise NULL. */
static void take_value(struct review *r, const struct argp_option *option, const char *attached)
{
    const char *next = r->at + 1 < r->end ? r->at[1] : NULL;
    bool takes_next = !attached && next && option->arg && !(option->flags & OPTION_ARG_OPTIONAL);

    const char *value = takes_next ? next : attached;

    r->at += takes_next;
    /* As in hyperfine, it takes a name and then a list. */
    r->at += option->name && strcmp(option->name, "parameter-list") == 0 && r->at + 1 < r->end;
    note_value(r, option, value);
    /* An optional value must be attached, which is what users of other tools do not expect. */
    if (option->name)
        give_hint(r, option->name,
                  option->flags & OPTION_ARG_OPTIONAL ? (attached ? NULL : next) : value);
}

/* Returns 1 to leave the rest to argp, which refuses the option in its own words. */
static int refuse_unknown(struct review *r, const char *typed)
{
    const char *advice = other_tools_option(r->arena, r->subcommand, typed);

    if (!advice)
        return 1;
    return ERROR(r->error, EINVAL, "%s", advice);
}

static int review_long(struct review *r)
{
    const char *text = *r->at + 2;
    const char *equals = text + strcspn(text, "=");
    struct search search = {.name = arena_copy(r->arena, text, (size_t)(equals - text))};

    search_options(r->argp, &search);
    if (search.matches != 1)
        return refuse_unknown(r, arena_printf(r->arena, "--%s", search.name));
    take_value(r, search.found, *equals ? equals + 1 : NULL);
    return 0;
}

static int review_short(struct review *r)
{
    for (const char *key = *r->at + 1; *key; key++) {
        struct search search = {.key = (unsigned char)*key};

        search_options(r->argp, &search);
        if (!search.found)
            return refuse_unknown(r, (char[]){'-', *key, '\0'});
        if (search.found->arg) {
            take_value(r, search.found, key[1] ? key + 1 : NULL);
            break;
        }
    }
    return 0;
}

int arguments_review(struct arena *arena, const struct argp *argp, const char *subcommand, int argc,
                     char **argv, struct error *error)
{
    struct review r = {arena, error, argp, subcommand, argv + 1, argv + argc, {0}};
    bool takes_command = name_in_list(subcommand, "stat,check,record");
    int rc = 0;

    for (; rc == 0 && r.at < r.end && strcmp(*r.at, "--") != 0; r.at++) {
        const char *text = *r.at;

        if (text[0] == '-' && text[1] == '-')
            rc = review_long(&r);
        else if (text[0] == '-' && text[1])
            rc = review_short(&r);
        else if (takes_command)
            break;
        else
            give_hint(&r, "", text);
    }
    if (arena->failed)
        return ERROR_NO_MEMORY(error);
    return rc < 0 ? rc : 0;
}
