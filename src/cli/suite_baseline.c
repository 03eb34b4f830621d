#include "cli/suite_baseline.h"

#include <string.h>

#include "saved/file.h"
#include "saved/suite.h"

/* Whatever it returns, saved_close() must follow. */
static int open_document(struct cli *cli, const char *path, struct saved *saved)
{
    int rc = saved_open(saved, &cli->arena, path, &cli->error);

    if (rc == -ENOENT)
        error_hint(&cli->error, "--update makes a baseline");
    if (rc == 0)
        rc = saved_skip_ticks(saved);
    if (rc == 0 && !saved_is(saved, "suite"))
        rc = ERROR(&cli->error, EINVAL, "%s: .kind is '%s', and a suite's baseline is a 'suite'",
                   path, saved->kind);
    return rc;
}

static void map_pointer(struct arena *arena, struct map *map, const char *name, void *pointer)
{
    void **slot = map_value(map_entry(arena, map, name, strlen(name), sizeof(pointer)));

    if (slot)
        *slot = pointer;
}

static void *find_pointer(const struct map *map, const char *name)
{
    void **slot = map_find(map, name, strlen(name));

    return slot ? *slot : NULL;
}

int suite_baseline_load(struct cli *cli, const char *path, bool may_be_absent,
                        struct suite_baseline *baseline)
{
    struct saved saved;
    int rc = open_document(cli, path, &saved);

    *baseline = (struct suite_baseline){0};
    if (rc == 0) {
        baseline->suite = suite_load(&saved.document);
        VEC_FOR (benchmark, &baseline->suite.benchmarks)
            if (benchmark->has_result)
                map_pointer(&cli->arena, &baseline->by_name, benchmark->name, benchmark);
        rc = saved_status(&saved);
    }
    saved_close(&saved);
    return rc == -ENOENT && may_be_absent ? 0 : rc;
}

const struct benchmark *suite_baseline_find(const struct suite_baseline *baseline, const char *name)
{
    return find_pointer(&baseline->by_name, name);
}

/* Returns a map from each name to the JSON of its entry, for those that have a result. */
static struct map entries_by_name(struct arena *arena, const struct node *document)
{
    struct node benchmarks = node_required(document, "benchmarks");
    struct map entries = {0};

    for (size_t i = 0; i < node_length(&benchmarks); i++) {
        struct node item = node_item(&benchmarks, i);

        if (!node_is_null(node_member(&item, "result")))
            map_pointer(arena, &entries, node_name(node_member(&item, "name")), item.json);
    }
    return entries;
}

/* A report can serve as a baseline, and then its entries still tell of the check that made it. */
static const char *kept_text(struct arena *arena, json_t *entry)
{
    json_object_set_new(entry, "verdict", json_string("pass"));
    json_array_clear(json_object_get(entry, "comparisons"));
    json_array_clear(json_object_get(entry, "causes"));
    json_object_del(entry, "updated");
    return baseline_entry_text(arena, entry);
}

/*
 * The file is read again, and the entries that stay are copied from its JSON. That keeps each of
 * them to the letter, with any fields that a later release has added.
 */
static int collect_texts(struct cli *cli, const char *path, const baseline_entry_vec *entries,
                         string_vec *texts)
{
    struct saved saved;
    int rc = open_document(cli, path, &saved);
    struct map old = rc == 0 ? entries_by_name(&cli->arena, &saved.document) : (struct map){0};

    VEC_FOR (entry, entries) {
        json_t *kept = find_pointer(&old, entry->name);

        if (entry->text || kept)
            VEC_ADD(&cli->arena, texts, entry->text ? entry->text : kept_text(&cli->arena, kept));
    }
    if (rc == 0 || rc == -ENOENT)
        rc = saved_status(&saved);
    saved_close(&saved);
    return rc;
}

int suite_baseline_write(struct cli *cli, const char *path, struct destination *file,
                         const baseline_entry_vec *entries)
{
    struct report_buffer out;
    string_vec texts = {0};
    int rc = collect_texts(cli, path, entries, &texts);

    if (rc < 0)
        return rc;
    if (!report_open(&out, &cli->arena, file->terminal))
        return ERROR_NO_MEMORY(&cli->error);
    baseline_print(&out, &texts);
    rc = destination_write(file, &out, &cli->error);
    return rc < 0 ? rc : destination_close(file, &cli->error);
}
