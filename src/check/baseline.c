#include "check/baseline.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "saved/file.h"
#include "saved/stat.h"
#include "saved/suite.h"
#include "sys/host.h"

static int refuse_second_update(const struct baseline_file *file, struct error *error)
{
    int rc = ERROR(error, EBUSY,
                   "another hwcount was updating %s at the same time, so this one "
                   "changed nothing",
                   file->path);

    error_hint(error, "run it again; for a suite, one --update with --jobs does several at once");
    return rc;
}

/* An update renames a new file over the old one, whose lock then protects nothing. */
static bool was_replaced(const struct baseline_file *file)
{
    struct stat named;
    struct stat locked;

    return stat(file->path, &named) == 0 &&
           (fstat(file->lock, &locked) < 0 || named.st_ino != locked.st_ino);
}

int baseline_open(struct baseline_file *file, struct arena *arena, const char *path, bool updates,
                  struct error *error)
{
    *file = (struct baseline_file){arena, path, updates, .lock = -1};
    /* NFS locks only a file that is open for writing. Any fault shows when it is read or written.
     */
    if (updates)
        file->lock = open(path, O_RDWR | O_CLOEXEC | O_NOCTTY);
    if (file->lock < 0)
        return 0;
    if ((flock(file->lock, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK) || was_replaced(file))
        return refuse_second_update(file, error);
    return 0;
}

void baseline_close(struct baseline_file *file)
{
    if (file->lock < 0)
        return;
    /* A process that hwcount has forked may outlive it, and shares the lock. */
    flock(file->lock, LOCK_UN);
    close(file->lock);
    file->lock = -1;
}

/* Returns 1 if there is a document of that kind, or 0 if there may be none. saved_close() must
 * follow. */
static int open_document(const struct baseline_file *file, const char *kind, struct saved *saved,
                         struct error *error)
{
    int rc = saved_open(saved, file->arena, file->path, error);

    if (rc == -ENOENT && file->updates)
        return 0;
    if (rc == -ENOENT)
        error_hint(error, "--update makes a baseline");
    if (rc < 0 || (rc = saved_skip_ticks(saved)) < 0)
        return rc;
    if (saved_is(saved, kind))
        return 1;
    rc = ERROR(error, EINVAL, "%s: .kind is '%s', and this check needs a '%s' as its baseline",
               file->path, saved->kind, kind);
    if (saved_is(saved, "suite"))
        error_hint(error, "this is the baseline of a suite; name that with --suite");
    return rc;
}

/* Releases that saved no architecture had a simulator only for x86-64. */
static int check_architecture(const struct baseline_file *file, const struct run_info *run,
                              struct error *error)
{
    const char *own = host_describe(file->arena).architecture, *saved = run->architecture;

    if (!saved && (run->engine.name || run->cache_model))
        saved = "x86_64";
    if (!saved || strcmp(saved, own) == 0)
        return 0;

    int rc = ERROR(error, EINVAL, "%s was counted on %s, and this machine is %s", file->path, saved,
                   own);
    error_hint(error, "keep a baseline for each architecture; --update makes one under a new name");
    return rc;
}

int baseline_load_result(const struct baseline_file *file, const struct result **result,
                         struct error *error)
{
    struct saved saved;
    struct result *loaded = ARENA_NEW(file->arena, struct result);

    *result = NULL;
    if (!loaded)
        return ERROR_NO_MEMORY(error);

    int rc = open_document(file, "stat", &saved, error);
    if (rc > 0) {
        *loaded = stat_load(&saved.document);
        *result = loaded;
        rc = saved_status(&saved);
    }
    saved_close(&saved);
    return rc < 0 ? rc : check_architecture(file, &loaded->run, error);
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

static void index_entry(struct arena *arena, struct suite_baseline *baseline,
                        struct benchmark *entry)
{
    const char *line = entry->line ? entry->line : entry->name;
    benchmark_vec *entries =
        map_value(map_entry(arena, &baseline->by_line, line, strlen(line), sizeof(*entries)));

    map_pointer(arena, &baseline->by_name, entry->name, entry);
    if (entries)
        VEC_ADD(arena, entries, entry);
}

int baseline_load_suite(const struct baseline_file *file, struct suite_baseline *baseline,
                        struct error *error)
{
    struct saved saved;
    int rc = open_document(file, "suite", &saved, error);

    *baseline = (struct suite_baseline){0};
    if (rc > 0) {
        baseline->suite = suite_load(&saved.document);
        VEC_FOR (benchmark, &baseline->suite.benchmarks)
            if (benchmark->has_result)
                index_entry(file->arena, baseline, benchmark);
        rc = saved_status(&saved);
    }
    saved_close(&saved);
    VEC_FOR (benchmark, &baseline->suite.benchmarks)
        if (rc == 0 && benchmark->has_result)
            rc = check_architecture(file, &benchmark->checked.result.run, error);
    return rc;
}

const struct benchmark *suite_baseline_find(const struct suite_baseline *baseline, const char *name)
{
    return find_pointer(&baseline->by_name, name);
}

benchmark_vec suite_baseline_of_line(const struct suite_baseline *baseline, const char *line)
{
    const benchmark_vec *entries = map_find(&baseline->by_line, line, strlen(line));

    return entries ? *entries : (benchmark_vec){0};
}

static int write_document(struct destination *destination, json_t *document, struct error *error)
{
    struct report_buffer out;

    if (!report_open(&out, destination->arena, destination->terminal)) {
        json_decref(document);
        return ERROR_NO_MEMORY(error);
    }
    document_print(&out, document, false);

    int rc = destination_write(destination, &out, error);
    return rc < 0 ? rc : destination_close(destination, error);
}

int baseline_write(const struct baseline_file *file, struct destination *destination,
                   json_t *document, struct error *error)
{
    const char *folder =
        arena_printf(file->arena, "%.*s.", (int)(basename(file->path) - file->path), file->path);
    /* A file that did not exist had no lock, so its folder is locked while it comes into being. */
    int folder_lock = file->lock < 0 ? open(folder, O_RDONLY | O_CLOEXEC) : -1;
    int rc;

    flock(folder_lock, LOCK_EX);
    if (was_replaced(file)) {
        json_decref(document);
        rc = refuse_second_update(file, error);
    } else {
        rc = write_document(destination, document, error);
    }
    if (folder_lock >= 0)
        close(folder_lock);
    return rc;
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
static json_t *without_findings(json_t *entry)
{
    json_object_set_new(entry, "verdict", json_string("pass"));
    json_array_clear(json_object_get(entry, "comparisons"));
    json_array_clear(json_object_get(entry, "causes"));
    json_object_del(entry, "updated");
    return json_incref(entry);
}

/*
 * The file is read again, and the entries that stay are copied from its JSON. That keeps any fields
 * that a later release has added.
 */
int baseline_write_suite(const struct baseline_file *file, struct destination *destination,
                         const baseline_entry_vec *entries, struct error *error)
{
    struct saved saved;
    json_error_t fault;
    int rc = open_document(file, "suite", &saved, error);
    struct map old = rc > 0 ? entries_by_name(file->arena, &saved.document) : (struct map){0};
    json_t *array = json_array();

    VEC_FOR (entry, entries) {
        json_t *kept = find_pointer(&old, entry->name);

        if (entry->json)
            document_append(array, document_parse(entry->json, strlen(entry->json), 0, &fault));
        else if (kept)
            document_append(array, without_findings(kept));
    }
    if (rc >= 0)
        rc = saved_status(&saved);
    saved_close(&saved);
    if (rc >= 0)
        return baseline_write(file, destination, baseline_document(array), error);
    json_decref(array);
    return rc;
}
