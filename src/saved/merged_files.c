#include "saved/merged_files.h"

#include <pthread.h>
#include <sched.h>
#include <sys/param.h>

#include "analyze/merge_job.h"
#include "saved/file.h"
#include "saved/stat.h"

enum { MAX_THREADS = 8, MIN_FILES_PER_THREAD = 32, FILES_AHEAD = 16 };

struct loaded_file {
    struct arena arena;
    struct result result;
    struct error error;
    int rc;
    bool is_ready;
};

struct file_merger {
    struct arena *arena;
    const string_vec *files;
    struct merged *merged;
    struct error *error;
    job_member_vec members;

    /* The rest changes only under the lock. File `i` is loaded into entry i % FILES_AHEAD. */
    pthread_mutex_t lock;
    pthread_cond_t has_advanced;
    size_t next_to_load, next_to_add;
    struct loaded_file loaded[FILES_AHEAD];
    int rc;
};

static int load_result(struct loaded_file *loaded, struct saved *saved)
{
    if (!saved_is(saved, "stat"))
        return ERROR(&loaded->error, EINVAL,
                     "%s: .kind is '%s', and only 'stat' results can be merged", saved->reader.file,
                     saved->kind);
    loaded->result = stat_load(&saved->document);
    return saved_status(saved);
}

static int load_file(struct loaded_file *loaded, const char *file)
{
    struct saved saved;
    bool is_read = saved_open(&saved, &loaded->arena, file, &loaded->error) == 0 &&
                   saved_skip_ticks(&saved) == 0;
    int rc = is_read ? load_result(loaded, &saved) : -EINVAL;

    saved_close(&saved);
    return rc;
}

static void add_ready_files(struct file_merger *job)
{
    struct loaded_file *loaded;

    while (job->rc == 0 && (loaded = &job->loaded[job->next_to_add % FILES_AHEAD])->is_ready) {
        job->rc = loaded->rc;
        if (job->rc == 0) {
            const char *file = job->files->items[job->next_to_add];

            merge_add(job->arena, job->merged, file, &loaded->result);
            job_add(job->arena, &job->members, file, &loaded->result);
        } else {
            *job->error = loaded->error;
        }
        arena_free(&loaded->arena);
        *loaded = (struct loaded_file){0};
        job->next_to_add++;
    }
    pthread_cond_broadcast(&job->has_advanced);
}

static void *load_and_add(void *shared)
{
    struct file_merger *job = shared;

    pthread_mutex_lock(&job->lock);
    while (job->rc == 0 && job->next_to_load < job->files->count) {
        if (job->next_to_load == job->next_to_add + FILES_AHEAD) {
            pthread_cond_wait(&job->has_advanced, &job->lock);
            continue;
        }

        size_t index = job->next_to_load++;
        struct loaded_file *loaded = &job->loaded[index % FILES_AHEAD];
        pthread_mutex_unlock(&job->lock);
        loaded->rc = load_file(loaded, job->files->items[index]);
        pthread_mutex_lock(&job->lock);
        loaded->is_ready = true;
        add_ready_files(job);
    }
    pthread_mutex_unlock(&job->lock);
    return NULL;
}

static size_t threads_wanted(size_t files)
{
    cpu_set_t cpus;
    size_t count = MIN(files / MIN_FILES_PER_THREAD, MAX_THREADS);

    if (sched_getaffinity(0, sizeof(cpus), &cpus) == 0)
        count = MIN(count, (size_t)CPU_COUNT(&cpus));
    return count;
}

int merge_files(struct arena *arena, const string_vec *files, struct merged *merged,
                struct error *error)
{
    struct file_merger job = {.arena = arena,
                              .files = files,
                              .merged = merged,
                              .error = error,
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .has_advanced = PTHREAD_COND_INITIALIZER};
    pthread_t helpers[MAX_THREADS];
    size_t wanted = threads_wanted(files->count);
    size_t started = 0;

    while (started + 1 < wanted && pthread_create(&helpers[started], NULL, load_and_add, &job) == 0)
        started++;
    load_and_add(&job);
    while (started)
        pthread_join(helpers[--started], NULL);
    for (size_t i = 0; i < FILES_AHEAD; i++)
        arena_free(&job.loaded[i].arena);
    if (job.rc < 0)
        return job.rc;
    merge_finish(arena, merged);
    if (job_check(arena, &job.members, &merged->warnings, error) < 0)
        return -EINVAL;
    return arena->failed ? ERROR_NO_MEMORY(error) : 0;
}
