/* Taking fields out of a saved JSON document. The first fault is kept, with its place. */
#pragma once

#include <jansson.h>

#include "base/error.h"
#include "result/statistics.h"

struct json_reader {
    struct arena *arena; /* for what is loaded; it holds nothing of the document */
    const char *file;
    struct error *error;
    bool has_failed;
};

/* A place in a document. Its parent must outlive it. */
struct node {
    struct json_reader *reader;
    json_t *json; /* NULL where it is absent */
    const struct node *parent;
    const char *key; /* NULL in an array */
    size_t index;
};

void node_fail(const struct node *node, const char *expected);

struct node node_member(const struct node *object, const char *key);
/* The same for one that must be there, if only as null. */
struct node node_required(const struct node *object, const char *key);
/* For the length of an array. Absent and null are empty. */
size_t node_length(const struct node *array);
struct node node_item(const struct node *array, size_t index);
bool node_is_null(struct node node);

/* Absent and null give NULL, false or `otherwise`. */
const char *node_text(struct node node);
bool node_flag(struct node node);
int64_t node_count(struct node node, int64_t otherwise);
/* A position in `names`, in which NULL stands for null. */
unsigned node_choice(struct node node, const char *const *names, size_t count);

/* These must not be null. */
const char *node_name(struct node node);
struct number node_number(struct node node);

string_vec node_texts(struct node node);
number_vec node_numbers(struct node node);
struct interval node_interval(struct node node);
