/* The tables compiled from eventdb/, whose format docs/eventdb.md describes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint32_t db_text; /* An offset into db_pool, or 0 for no text. */

enum { DB_NONE = UINT16_MAX };

struct db_range {
    uint16_t first, count;
};

/* How well a formula stands for its name, from best to worst. */
enum match { MATCH_NONE, MATCH_EXACT, MATCH_APPROXIMATE };

/* The figure of getrusage() that can stand in for an event. */
enum usage {
    USAGE_NONE,
    USAGE_CPU_TIME,
    USAGE_FAULTS,
    USAGE_SWITCHES,
    USAGE_USER_TIME,
    USAGE_SYSTEM_TIME,
    USAGE_MAX_RSS
};

struct db_family {
    db_text name, description;
};

struct db_model_range {
    uint16_t min, max;
};

/*
 * A kind of CPU or of core, and how to recognise it: by its vendor, family and model, or by a field
 * of /proc/cpuinfo and its driver's format files. A kind with none of these is never this machine.
 */
struct db_cpu {
    db_text name, description;
    db_text vendor;
    db_text pmu;    /* On a hybrid CPU, the name of this core's PMU. */
    db_text libpfm; /* The value of LIBPFM_FORCE_PMU that chooses it. */
    db_text cpuinfo_key, cpuinfo_value;
    db_text formats;
    struct db_range models;
    uint16_t family;
    uint8_t min_stepping, max_stepping;
    bool takes_turns; /* Its driver lets events collide, so hwcount must keep them apart. */
};

/* One of a CPU's own events, as attr.config has it on each of `cpus`. */
struct db_encoding {
    uint64_t cpus, config;
    db_text name;
};

/* The right bits for an EVENT:MASK that libpfm4 encodes wrongly on the listed PMUs of its own. */
struct db_correction {
    uint64_t config, config1;
    db_text name, pmus;
};

/* On `cpus`, a generic event counts something else than its name says. */
struct db_difference {
    uint64_t cpus;
    db_text note;
};

enum smt { SMT_ANY, SMT_ON, SMT_OFF };

struct db_field {
    uint64_t bits;
    db_text name, description;
    db_text format; /* If drivers differ, the sysfs format that says where the field goes. */
};

struct db_layout {
    uint32_t type;
    uint16_t cpu; /* The only CPU that may be given these encodings, or DB_NONE for any. */
    struct db_range fields, qualifiers;
};

/* A flag, a number, or one choice of a `name=choice`. It clears `field`, then sets its bits. */
struct db_qualifier {
    uint64_t field, sets;
    db_text name, alias, choice, description, refused;
    bool takes_number;
};

struct db_mask {
    uint64_t bits;
    uint32_t siblings, excludes; /* Each has a bit for each of the event's masks. */
    db_text name, alias, group, description, refused;
    bool is_default;  /* It applies when no mask of its group was chosen. */
    bool is_noisy;    /* It varies with what else the machine is doing. */
    bool is_required; /* A mask of its group must be chosen. */
};

/* A formula that defines an event, or an equivalent that stands in for it on other CPUs. */
struct db_formula {
    uint64_t config; /* The formula holds for the event with just these masks. */
    uint64_t cpus;   /* A bit for each of db_cpus that it is for, or 0 for any. */
    db_text text, note;
    uint8_t match;
    uint8_t smt; /* Whether it is for cores that run two threads, for others, or for any. */
    bool is_equivalent;
    bool is_simulated; /* It is for the simulator alone. */
};

/* The event counts only if its own config, or another event's, has `value` (0: any) in `field`. */
struct db_need {
    uint64_t field, value, unless;
    db_text message;
    bool own;
};

struct db_fact {
    db_text label, value;
};

struct db_event {
    uint64_t config;
    db_text name, aliases, description, unit;
    db_text mode;     /* Events of one layout whose modes differ cannot be mixed. */
    db_text refused;  /* Why Linux has no encoding for it. */
    db_text unusable; /* Why its encoding must not be opened. */
    db_text caveat;   /* What to add to the reason when the kernel refuses it. */
    struct db_range masks, qualifiers, formulas, needs, facts, differences;
    db_text advice, next_command; /* What a top-down node's high value means, and what to run. */
    uint32_t floor;               /* A change of at most so much is too small to judge. */
    uint16_t parent;              /* For a top-down node: an event, or DB_NONE on level 1. */
    uint16_t weight;              /* For a top-down node: the event that counts the core's slots. */
    bool is_common;               /* It is a top-down node that nearly every CPU has. */
    bool is_node;                 /* It is a node of the top-down tree. */
    uint16_t family;
    uint16_t layout; /* DB_NONE for a derived event */
    uint8_t usage;
    uint8_t detail;      /* If not 0, it is added by this many -d options. */
    uint8_t reach;       /* If not 0, only so many of the first counters can count it. */
    uint8_t peak;        /* If not 0, the most that it can count in one cycle. */
    bool is_any_mode;    /* The kernel ignores the choice of user or kernel mode. */
    bool is_kernel_only; /* It happens in the kernel, so user mode would read 0. */
    bool is_default;     /* It is counted when no event is named. */
    bool is_noisy;       /* It varies with what else the machine is doing. */
    bool is_signed;      /* It is a formula that may be negative. */
    bool is_quantity;    /* The simulator counts it, under the number in `config`. */
};

struct db_name {
    db_text name; /* As name_folded() gives it. The table is sorted by it. */
    uint16_t event;
};

struct db_set {
    db_text name, events, guide;
};

/* Shown beside the numerator whenever both were counted. */
struct db_ratio {
    db_text label;
    uint32_t factor;
    uint16_t numerator, denominator; /* Events, or DB_NONE for the elapsed time in nanoseconds. */
};

/* What an event should count in `per` rounds of a program of the self-test. */
struct db_answer {
    db_text program;
    uint16_t event, count, per;
    uint16_t low, high; /* The least and the most that is right, in percent of that. */
};

#define DB_TABLE(type, table)                                                                      \
    extern const struct db_##type db_##table[];                                                    \
    extern const struct db_range db_all_##table

DB_TABLE(family, families);
DB_TABLE(cpu, cpus);
DB_TABLE(model_range, models);
DB_TABLE(encoding, encodings);
DB_TABLE(correction, corrections);
DB_TABLE(difference, differences);
DB_TABLE(field, fields);
DB_TABLE(layout, layouts);
DB_TABLE(qualifier, qualifiers);
DB_TABLE(mask, masks);
DB_TABLE(formula, formulas);
DB_TABLE(need, needs);
DB_TABLE(fact, facts);
DB_TABLE(event, events);
DB_TABLE(name, names);
DB_TABLE(set, sets);
DB_TABLE(ratio, ratios);
DB_TABLE(answer, answers);
extern const char db_pool[];

#define DB_FOR(row, table, range)                                                                  \
    for (__typeof__(&(table)[0]) row = (table) + (range).first;                                    \
         (row) < (table) + (range).first + (range).count; (row)++)

/* NULL for no text. */
static inline const char *db_string(db_text text)
{
    return text ? db_pool + text : NULL;
}

static inline const struct db_layout *db_layout_of(const struct db_event *event)
{
    return event->layout == DB_NONE ? NULL : &db_layouts[event->layout];
}

/* The value that `config` holds in a run of bits. */
static inline uint64_t db_bits_value(uint64_t config, uint64_t bits)
{
    return (config & bits) >> __builtin_ctzll(bits);
}

/* By name or alias, however it is spelled; NULL if there is none. */
const struct db_event *db_find(const char *name);

/* The event of any CPU that has this encoding, or NULL. */
const struct db_event *db_find_encoding(uint32_t type, uint64_t config);
