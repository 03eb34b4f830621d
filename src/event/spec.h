/* The syntax of an event list. Splitting consults neither a table nor the machine. */
#pragma once

#include "base/error.h"

#define MODIFIER_LIST "u k h p G H D I P S W e"

enum { MAX_PRECISE = 3 };

struct modifiers {
    bool user, kernel, hypervisor; /* None of the three means all of them. */
    bool guest, host, non_idle;
    bool pinned, exclusive;
    bool weak; /* A group that does not fit is taken apart. */
    bool max_precise;
    unsigned precise;
    char refused; /* A letter that perf takes and hwcount does not, or 0. */
};

/* `key` or `key=value`; value.text is NULL for the first. */
struct qualifier {
    struct word key, value;
};
typedef VEC(struct qualifier) qualifier_vec;

enum spec_shape { SHAPE_NAME, SHAPE_SYSFS, SHAPE_BREAKPOINT, SHAPE_NATIVE };

struct spec {
    struct word whole; /* as typed */
    enum spec_shape shape;
    struct word name;    /* up to the first ':'; the PMU of pmu/.../; both halves of pmu::name */
    word_vec fields;     /* the ':' fields, then the names given with mask= */
    qualifier_vec terms; /* between the slashes of pmu/.../ */
    qualifier_vec qualifiers;
    struct modifiers modifiers;  /* with those of its group, and usr and os */
    const char *filter;          /* From --filter, or NULL. */
    bool is_detail;              /* -d asked for it. */
    bool is_in_set;              /* -M asked for it. */
    unsigned group;              /* 0 outside braces */
    const char *group_modifiers; /* as typed after the braces, or NULL */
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
