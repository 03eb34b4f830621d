/* The events and metrics of the vendors' files, in the same form for Intel's format and perf's. */
#pragma once

#include "base/reason.h"

struct vendor_event {
    const char *name, *description;
    const char *pmu;   /* Its PMU without a unit's number, or NULL for the only kind of core. */
    const char *terms; /* Its encoding as sysfs terms. NULL if a standard event has it. */
    const char *unsupported; /* Why it cannot be written as terms, or NULL. */
    const char *note;        /* A field that hwcount does not know and that holds no number. */
};
typedef VEC(struct vendor_event) vendor_event_vec;

/* Intel's formulas are written in short aliases, each of which stands for a name. */
struct vendor_alias {
    enum { ALIAS_EVENT, ALIAS_CONSTANT, ALIAS_METRIC } kind;
    const char *alias, *name;
};
typedef VEC(struct vendor_alias) vendor_alias_vec;

struct vendor_formula {
    const char *text; /* NULL if there is none. */
    vendor_alias_vec aliases;
};

/* A formula or a part of one, in hwcount's syntax. */
struct translation {
    const char *text;
    int binding; /* How tightly its outermost operator binds, to tell when it needs parentheses. */
    bool is_constant;
    double constant;
    struct reason missing; /* Why it cannot be counted here, if so. */
};

struct vendor_metric {
    const char *name, *description, *path;
    const char *pmu; /* The kind of core that it is for, as in "cpu_atom"; or NULL for any. */
    struct vendor_formula formula, threshold;
    const char *scale;       /* The factor that gives `unit`, as text; or NULL. */
    const char *unit;        /* It may be NULL. */
    const char *groups;      /* Their names, separated by commas. */
    const char *constraint;  /* perf's rule on counting its events as a group, or NULL. */
    const char *legacy_name; /* The name by which Intel's thresholds refer to it. */
    bool is_intels;          /* It is in Intel's format. */
    bool is_tma;             /* Intel derives it from its top-down spreadsheet. */
    bool is_node;            /* It is a node of the top-down tree. */

    bool is_being_translated;
    struct translation translated; /* Before scaling. Its text is NULL until it is first needed. */
};
typedef VEC(struct vendor_metric *) vendor_metric_vec;

struct vendor_records {
    vendor_event_vec events;
    vendor_metric_vec metrics;
};
