/* The syntax of an event list. Splitting consults neither a table nor the machine. */
#pragma once

#include "base/error.h"

#define MODIFIER_LIST "u k h p G H D I P S W e"

enum { MAX_PRECISE = 3 };

/* The letters after an event's last colon, as perf-list(1) defines them. */
struct modifiers {
    bool user, kernel, hypervisor; /* The modes to count in. If none is set, all are counted. */
    bool guest, host, non_idle;
    bool pinned, exclusive;
    bool weak; /* A group that does not fit is taken apart. */
    bool max_precise;
    unsigned precise;
    char refused; /* A letter that perf takes and hwcount does not, or 0. */
};

/* A `key=value`, or a `key` alone, whose value.text is then NULL. */
struct qualifier {
    struct word key, value;
};
typedef VEC(struct qualifier) qualifier_vec;

enum spec_shape { SHAPE_NAME, SHAPE_SYSFS, SHAPE_BREAKPOINT, SHAPE_CALL, SHAPE_NATIVE };

/* One event of a list, split into its parts. */
struct spec {
    struct word whole; /* All of its text, as it was typed. */
    enum spec_shape shape;
    struct word name;    /* What precedes the first ':' or '/'. All of pmu::name is the name. */
    word_vec fields;     /* What follows each ':', and then the names in mask=. */
    qualifier_vec terms; /* What stands between the slashes of pmu/.../. */
    qualifier_vec qualifiers;
    struct modifiers modifiers; /* Its own, its group's, and the qualifiers usr and os. */
    const char *filter;         /* From --filter, or NULL. */
    bool is_detail;             /* -d asked for it. */
    bool is_in_set;             /* -M asked for it. */
    bool is_vendor_set;         /* -M asked for it, and only the vendors' files can know it. */
    struct vendor_metric *vendor_metric; /* The member of such a set that it stands for, or NULL. */
    const char *tree_parent;             /* In a deep top-down tree, the node above it; or NULL. */
    unsigned tree_level;                 /* Its level there, from 1; or 0. */
    unsigned group;                      /* The number of its braces, from 1; or 0. */
    const char *group_modifiers;         /* The text after the braces, or NULL. */
};

struct spec_list {
    VEC(struct spec) specs;
    unsigned groups;
};

enum { MAX_EVENTS = 4096 };

/* Appends the events of `text`. */
int spec_split(struct arena *arena, struct word text, struct spec_list *list, struct error *error);

/* Does this piece of a list, which follows a comma, belong to the event before it? */
bool spec_is_qualifier(struct arena *arena, const char *piece);

/* Adds the modifiers that `text` is made of. Returns false if it is something else. */
bool modifiers_parse(const char *text, struct modifiers *into);
void modifiers_merge(struct modifiers *into, struct modifiers more);
bool modifiers_are_set(struct modifiers modifiers);
