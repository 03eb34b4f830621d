/*
 * Keeps the library's descriptors and the program's apart. A program may close descriptors that it
 * did not open, and its next files then get their numbers.
 */
#pragma once

#include "count/open_counters.h"

struct counter_descriptor {
    int fd;
    uint64_t id; /* The kernel's id of the event, or 0 if the kernel would not tell it. */
};

struct counter_descriptor descriptor_identify(int fd);

/* Does the number still stand for the same event? */
bool descriptor_is_same(struct counter_descriptor descriptor);

struct descriptor_guard {
    struct open_counters *counters;
    VEC(struct counter_descriptor) descriptors; /* They are in the order of groups and members. */
    bool is_out_of_reach; /* All lie above the program's limit, so it cannot get their numbers. */
};

/* Notes which event each descriptor of `counters` stands for. */
void guard_init(struct descriptor_guard *guard, struct open_counters *counters);

/*
 * Moves the descriptors above the program's soft limit or, where the hard limit leaves no room
 * there, into the upper half of its range. Returns false if that is full too. Call it with the
 * lock held.
 */
bool guard_move_aside(struct descriptor_guard *guard);

/* Gives up each group whose leader the program has closed, so that reading it fails. */
void guard_check_leaders(struct descriptor_guard *guard);

/* Gives up every descriptor that the program has closed, so that it is not closed again. */
void guard_check_all(struct descriptor_guard *guard);
