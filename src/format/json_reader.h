/* Reads fields from a saved JSON document. The first fault is kept, with its place. */
#pragma once

#include <jansson.h>

#include "base/error.h"
#include "result/statistics.h"

struct json_reader {
    struct arena *arena; /* What is read is copied here, and outlives the document. */
    const char *file;
    struct error *error;
    bool has_failed;
    const struct unparsed_arrays *unparsed; /* A profile's large arrays, still as text; or NULL. */
};

/* A place in a document. Its parent must outlive it. */
struct node {
    struct json_reader *reader;
    json_t *json; /* NULL if the field is absent. */
    const struct node *parent;
    const char *key; /* NULL for an item of an array. */
    size_t index;
};

void node_fail(const struct node *node, const char *expected);

struct node node_member(const struct node *object, const char *key);
/* As node_member(), but fails if the member is absent. It may be null. */
struct node node_required(const struct node *object, const char *key);
/* Returns the length of an array. One that is absent or null is empty. */
size_t node_length(const struct node *array);
struct node node_item(const struct node *array, size_t index);
bool node_is_null(struct node node);

/* For a field that is absent or null, these return NULL, false and `otherwise`. */
const char *node_text(struct node node);
bool node_flag(struct node node);
int64_t node_count(struct node node, int64_t otherwise);
/* Returns the position of the field's text in `names`, in which NULL stands for null. */
unsigned node_choice(struct node node, const char *const *names, size_t count);

/* These two fail for a field that is absent or null. */
const char *node_name(struct node node);
struct number node_number(struct node node);

string_vec node_texts(struct node node);
number_vec node_numbers(struct node node);
struct interval node_interval(struct node node);
