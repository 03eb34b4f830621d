#include "symbols/demangle.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "symbols/script_names.h"

enum { MAX_OPERATOR_LENGTH = sizeof("operator<=> ") - 1 };

#ifdef HAVE_LIBIBERTY
/* Distributions disagree on where <demangle.h> goes, and some do not ship it. */
enum { DMGL_PARAMS = 1, DMGL_ANSI = 2 };
char *rust_demangle(const char *symbol, int options);
char *cplus_demangle_v3(const char *symbol, int options);

/* Rust's older symbols are valid C++ symbols too, so Rust is tried first. */
static char *call_demangler(const char *symbol)
{
    char *name = rust_demangle(symbol, 0);

    return name ? name : cplus_demangle_v3(symbol, DMGL_PARAMS | DMGL_ANSI);
}
#else
#include "sys/loading.h"

static char *call_demangler(const char *symbol)
{
    static char *(*cxa_demangle)(const char *, char *, size_t *, int *);
    static bool has_tried;
    int status;

    if (!has_tried) {
        void *library = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_LOCAL);

        has_tried = true;
        if (library)
            load_function(library, &cxa_demangle, "__cxa_demangle");
    }
    return cxa_demangle ? cxa_demangle(symbol, NULL, NULL, &status) : NULL;
}
#endif

const char *demangle(struct arena *arena, const char *symbol)
{
    const char *version = strchr(symbol, '@');
    size_t length = version ? (size_t)(version - symbol) : strlen(symbol);
    bool is_mangled = symbol[0] == '_' && (symbol[1] == 'Z' || symbol[1] == 'R');
    char *bare = is_mangled ? strndup(symbol, length) : NULL;
    char *name = bare ? call_demangler(bare) : NULL;
    const char *suffix = version && strcmp(version, "@plt") == 0 ? version : "";
    const char *kept = name ? arena_printf(arena, "%s%s", name, suffix)
                            : arena_printf(arena, "%.*s%s", (int)length, symbol, suffix);

    free(name);
    free(bare);
    return kept;
}

/* Returns the length of an operator's name at `at`, whose brackets do not pair; or 0. */
static size_t operator_length(const char *name, const char *at)
{
    static const char *const signs[] = {
        "<=>", "<<=", ">>=", "->*", "()", "<<", ">>", "<=", ">=", "->", "&&", "<", ">", "&", ""};
    size_t length = strlen("operator");
    size_t i = 0;

    if (strncmp(at, "operator", length) != 0 ||
        (at > name && (isalnum((unsigned char)at[-1]) || at[-1] == '_')))
        return 0;
    while (strncmp(at + length, signs[i], strlen(signs[i])) != 0)
        i++;
    length += strlen(signs[i]);
    return length + (at[length] == ' ');
}

/* Returns the end of the brackets that open at `at`, or NULL if they do not close. */
static const char *after_brackets(const char *at)
{
    for (size_t depth = 0; *at; at++) {
        if (strchr("<({", *at))
            depth++;
        else if (strchr(">)}", *at) && at[-1] != '-' && --depth == 0)
            return at + 1;
    }
    return NULL;
}

/*
 * Brackets hold arguments only right after a name. Others are part of it, as in Rust's
 * "<T as Trait>::f", Go's "(*T).f" and C++'s "(anonymous namespace)::f".
 */
static bool opens_arguments(const char *name, const char *at)
{
    if (at == name || (*at != '<' && *at != '('))
        return false;

    for (const char *start = at - MIN(at - name, MAX_OPERATOR_LENGTH); start < at; start++)
        if (start + operator_length(name, start) == at)
            return true;
    return !strchr(":.< &", at[-1]);
}

/* Copies `name` with the text `templates` and `parameters` in place of such lists, unless NULL. */
static char *replace_lists(struct arena *arena, const char *name, const char *templates,
                           const char *parameters)
{
    char *copy = arena_array(arena, 2 * strlen(name) + 1, 1);
    char *out = copy;

    for (const char *at = name; copy && *at;) {
        const char *end = opens_arguments(name, at) ? after_brackets(at) : NULL;
        const char *replacement = *at == '<' ? templates : parameters;
        size_t length = end ? (size_t)(end - at) : operator_length(name, at);

        length += !length;
        if (end && replacement && (length > 2 || !*replacement))
            out = stpcpy(out, replacement);
        else
            out = mempcpy(out, at, length);
        at += length;
    }
    return copy;
}

/* Returns the last character outside brackets and operators' names that is in `set`, or NULL. */
static const char *last_outside_brackets(const char *name, const char *set)
{
    const char *last = NULL;

    for (const char *at = name; at && *at;) {
        size_t skipped = operator_length(name, at);

        if (!skipped && strchr(set, *at) && (*at != '(' || opens_arguments(name, at)))
            last = at;
        if (skipped)
            at += skipped;
        else
            at = strchr("<({", *at) ? after_brackets(at) : at + 1;
    }
    return last;
}

/* Only a function template's name has its return type, and it ends with the template arguments. */
static const char *after_return_type(const char *bare)
{
    const char *space = last_outside_brackets(bare, " ");

    return space && bare[strlen(bare) - 1] == '>' && space[1] != '<' ? space + 1 : bare;
}

const char *name_abbreviated(struct arena *arena, const char *name)
{
    if (script_name_bare(arena, name))
        return name;

    const char *parameters = last_outside_brackets(name, "(");
    const char *bare = parameters ? arena_copy(arena, name, (size_t)(parameters - name)) : "";
    const char *brief = replace_lists(arena, name + (after_return_type(bare) - bare), "<…>", "(…)");

    return brief ? brief : name;
}

const char *name_abbreviated_if_long(struct arena *arena, const char *name)
{
    enum { MAX_WHOLE_LENGTH = 60 };

    return strlen(name) > MAX_WHOLE_LENGTH ? name_abbreviated(arena, name) : name;
}

const char *name_without_parameters(struct arena *arena, const char *name)
{
    static const char *const suffixes[] = {".cold",       ".part.",     ".isra.",     ".llvm.",
                                           ".constprop.", ".lto_priv.", ".localalias"};
    const char *parameters = last_outside_brackets(name, "(");
    size_t length = parameters ? (size_t)(parameters - name) : strlen(name);

    for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
        const char *found = memmem(name, length, suffixes[i], strlen(suffixes[i]));

        if (found && !isalpha((unsigned char)found[strlen(suffixes[i])]))
            length = (size_t)(found - name);
    }

    const char *bare = arena_copy(arena, name, length);
    return parameters ? after_return_type(bare) : bare;
}

/* The method "Reader.parse" of Python is also meant by "parse", as it is in JavaScript. */
static bool matches_script_function(struct arena *arena, const char *name, const char *pattern)
{
    const char *bare = script_name_bare(arena, name);
    const char *dot = bare ? strrchr(bare, '.') : NULL;

    if (!bare)
        return false;
    return text_matches_wildcards(name, pattern) || text_matches_wildcards(bare, pattern) ||
           (dot && strcmp(dot + 1, pattern) == 0) ||
           text_matches_wildcards(arena_copy(arena, name, script_name_stable_length(name)),
                                  pattern);
}

/* The method "a.Reader.parse(int)" of Java is also meant by "Reader.parse" and by "parse". */
static bool matches_java_method(const char *name, const char *bare, const char *pattern)
{
    if (strstr(name, "::") || name[strlen(name) - 1] != ')')
        return false;
    for (const char *dot = bare; (dot = strchr(dot, '.')); dot++)
        if (strcmp(dot + 1, pattern) == 0)
            return true;
    return false;
}

bool name_matches_pattern(const char *name, const char *pattern)
{
    struct arena scratch = {0};

    if (!strpbrk(name, "<(. :"))
        return text_matches_wildcards(name, pattern);

    const char *bare = name_without_parameters(&scratch, name);
    const char *plain = replace_lists(&scratch, bare, "", "");
    bool matches = strcmp(name, pattern) == 0 || text_matches_wildcards(bare, pattern) ||
                   (plain && text_matches_wildcards(plain, pattern)) ||
                   strcmp(name_abbreviated(&scratch, name), pattern) == 0 ||
                   matches_script_function(&scratch, name, pattern) ||
                   matches_java_method(name, bare, pattern);

    arena_free(&scratch);
    return matches;
}
