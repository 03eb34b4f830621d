#include "simulate/launch.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "plan/simulate.h"
#include "process/executable.h"
#include "simulate/inside.h"
#include "sys/clock.h"
#include "sys/simulator.h"

/* The file is sparse, so only what is written takes memory. */
#define MAX_JOURNAL (UINT64_C(1) << 34)
#define MAX_TURN_ROOM (UINT64_C(2) << 20)

enum { USUAL_CPUS = 2 };

static char **command_line(struct arena *arena, char **command, const char *program,
                           const char *journal)
{
    const char *path = simulator_find(arena);
    string_vec words = {0};

    VEC_ADD(arena, &words, path ? path : "hwcount-sim");
    VEC_ADD(arena, &words, journal);
    /* As execvp() does, give the shell a file that the kernel cannot run. */
    if (program && executable_needs_shell(program)) {
        VEC_ADD(arena, &words, "/bin/sh");
        VEC_ADD(arena, &words, "/bin/sh");
        command++;
    }
    VEC_ADD(arena, &words, program ? program : command[0]);
    for (char **word = command; *word; word++)
        VEC_ADD(arena, &words, *word);
    VEC_ADD(arena, &words, NULL);
    return (char **)words.items;
}

/* A file without a name cannot be left behind, however hwcount ends. */
static int create_journal(struct simulation *s, struct error *error)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};

    getrlimit(RLIMIT_FSIZE, &limit);

    uint64_t size = limit.rlim_cur < MAX_JOURNAL ? limit.rlim_cur : MAX_JOURNAL;
    if (size < 2 * sizeof(*s->header))
        return ERROR(error, EFBIG,
                     "the limit on a file's size leaves no room for the simulator's journal; raise "
                     "it with 'ulimit -f'");
    s->fd = memfd_create("hwcount-journal", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (s->fd < 0 || fchmod(s->fd, S_IRUSR | S_IWUSR) < 0 || ftruncate(s->fd, (off_t)size) < 0 ||
        fcntl(s->fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) < 0)
        return ERROR(error, errno, "cannot make the simulator's journal: %m");

    void *header = mmap(NULL, sizeof(*s->header), PROT_READ | PROT_WRITE, MAP_SHARED, s->fd, 0);
    if (header == MAP_FAILED)
        return ERROR(error, errno, "cannot make the simulator's journal: %m");
    s->header = header;
    if (s->settings.turns.length) {
        uint64_t page = (uint64_t)getpagesize();

        size = size / page * page;
        s->settings.turns.room = (uint32_t)MIN(MAX_TURN_ROOM, size / 2 / page * page);
        size -= s->settings.turns.room;
    }
    *s->header = (struct sim_journal){.token = (uint64_t)clock_now() << 22 | (uint64_t)getpid(),
                                      .size = size,
                                      .used = sizeof(*s->header),
                                      .settings = s->settings};
    return 0;
}

void simulation_ask_for_paths(struct sim_settings *settings, const term_vec *terms)
{
    settings->options |= SIM_CALL_GRAPH;
    VEC_FOR (term, terms)
        settings->weights[term->counter->encoding.config] += (int32_t)term->weight;
}

int simulation_open(struct simulation *s, struct arena *arena, const struct plan *plan,
                    struct child_options *child, enum stability stability,
                    struct sim_settings settings, struct error *error)
{
    const char *program;

    *s = (struct simulation){.plan = plan, .fd = -1};
    clock_gettime(CLOCK_REALTIME, &s->began);
    settings.quantities = simulate_quantities(plan);
    settings.options |= plan->simulator.has_native_cpu ? SIM_NATIVE_CPU : 0;
    settings.options |= stability != STABILITY_OFF ? SIM_SEEDED_HASHES : 0;
    settings.options |= child->fixes_stack ? SIM_FIXED_STACK : 0;
    settings.options |= stability == STABILITY_FULL ? SIM_SEEDED : 0;
    settings.options |= plan->simulator.inside.count ? SIM_INSIDE : 0;
    settings.options |= settings.quantities & SIM_HEAP_BITS ? SIM_FOLLOWS_HEAP : 0;
    settings.quantities |= settings.options & SIM_HEAP_STACKS ? SIM_BIT(SIM_INSTRUCTIONS) : 0;
    s->server.heap_options = settings.options & (SIM_FOLLOWS_HEAP | SIM_BY_DATA);
    s->server.called = called_counters(arena, plan);
    s->server.lists_functions = settings.options & SIM_CALL_GRAPH;
    s->server.is_of_scripts = settings.options & SIM_INSIDE_SCRIPTS;
    memcpy(settings.caches, plan->model.caches, sizeof(settings.caches));
    settings.cpus = plan->simulator.cpus;
    if (!settings.cpus && settings.turns.length)
        settings.cpus = USUAL_CPUS;
    s->settings = settings;

    int rc = create_journal(s, error);
    if (rc < 0)
        return rc;

    const char *journal = proc_descriptor_path(arena, s->fd);
    if (!journal)
        return ERROR(error, ENOENT, "the simulator needs a /proc that shows hwcount; mount one");

    char **environment = child_environment(arena, child);
    s->exec_errno = executable_check(arena, child->command[0], environment, &program);
    if (child->starts_simulator) {
        VEC_ADD(arena, &child->environment,
                arena_printf(arena, "HWCOUNT_SIMULATOR=%s", simulator_find(arena)));
        VEC_ADD(arena, &child->environment, arena_printf(arena, "HWCOUNT_JOURNAL=%s", journal));
        return arena->failed ? ERROR_NO_MEMORY(error) : 0;
    }
    if (!s->exec_errno && executable_is_privileged(program))
        s->reason = journal_refusal(arena, SIM_PRIVILEGED, 0, program);
    else if (!s->exec_errno && executable_is_foreign(program))
        s->reason = journal_refusal(arena, SIM_FOREIGN, 0, program);
    child->command = command_line(
        arena, child->command, executable_find_in(arena, child->command[0], environment), journal);
    return arena->failed ? ERROR_NO_MEMORY(error) : 0;
}

int simulation_serve(struct simulation *s, struct range_cache *cache, struct error *error)
{
    struct range_server *server = &s->server;

    server->cache = cache;
    server->inside = &s->plan->simulator.inside;
    server->journal = s->header;
    server->fd = s->fd;
    return server->lists_functions || server->heap_options || server->inside->count ||
                   server->hooks || server->called.count
               ? range_server_start(server, error)
               : 0;
}

static void note_variations(uint64_t variations, struct run_info *run)
{
    run->used.threads |= (variations & SIM_BIT(SIM_USED_THREADS)) != 0;
    run->used.clock |= (variations & SIM_BIT(SIM_USED_CLOCK)) != 0;
    run->used.random_bytes |= (variations & SIM_BIT(SIM_USED_RANDOM)) != 0;
    run->used.turns |= (variations & SIM_BIT(SIM_TOOK_TURNS)) != 0;
    run->used.outside |= (variations & SIM_BIT(SIM_WAITED_OUTSIDE)) != 0;
    run->used.lost_order |= (variations & SIM_BIT(SIM_LOST_ORDER)) != 0;
}

/* Descendants that live on can still write to the journal, so it is read from a copy. */
static int copy_records(struct simulation *s, struct arena *arena, uint64_t used,
                        struct error *error)
{
    size_t size = used - sizeof(*s->header);
    char *bytes = arena_array(arena, size + 1, 1);

    if (!bytes)
        return ERROR_NO_MEMORY(error);
    for (size_t done = 0; done < size;) {
        ssize_t part = pread(s->fd, bytes + done, size - done, (off_t)(sizeof(*s->header) + done));

        if (part <= 0)
            return ERROR(error, EIO, "cannot read the simulator's journal");
        done += (size_t)part;
    }
    s->journal = (struct journal){bytes, size};
    return 0;
}

/* sim-cycles has caches of its own, for which a reader would take those of --cache-model. */
static bool names_cache_model(const struct plan *plan)
{
    uint64_t quantities = simulate_quantities(plan);

    return !(quantities & SIM_CYCLE_MODEL_BITS) || quantities & SIM_MISS_MODEL_BITS ||
           plan->simulator.cache_model;
}

static int collect_called(struct simulation *s, struct arena *arena, struct error *error)
{
    struct called_findings all = {0};
    string_vec paths = {0};

    VEC_FOR (file, &s->server.files) {
        all.found |= file->called.found;
        all.indirect |= file->called.indirect;
        s->inlined_calls |= file->called.inlined;
        VEC_ADD(arena, &paths, file->path);
    }
    return called_check(arena, &s->server.called, all, &paths, error);
}

int simulation_collect(struct simulation *s, struct arena *arena, struct run_info *run,
                       struct error *error)
{
    if (!range_server_stop(&s->server))
        return ERROR_NO_MEMORY(error);

    uint64_t used = __atomic_load_n(&s->header->used, __ATOMIC_ACQUIRE);
    struct stat file;

    clock_gettime(CLOCK_REALTIME, &s->ended);
    note_variations(s->header->variations, run);
    run->engine = (struct engine){"translator",
                                  SIM_ENGINE_VERSION,
                                  s->plan->simulator.has_native_cpu ? "native" : "fixed",
                                  s->settings.cpus,
                                  s->settings.turns.length,
                                  s->settings.options & SIM_SAMPLES_TIME};
    if (names_cache_model(s->plan))
        run->cache_model = model_text(arena, &s->plan->model);
    if (fstat(s->fd, &file) < 0)
        return ERROR(error, errno, "cannot read the simulator's journal: %m");
    if (used < sizeof(*s->header) || used > (uint64_t)file.st_size - s->settings.turns.room) {
        s->reason = reason_of("the simulator's journal is full",
                              "raise the limit on a file's size with 'ulimit -f'");
        return 0;
    }

    int rc = copy_records(s, arena, used, error);
    if (rc == 0)
        s->reason = journal_verify(arena, s->journal, s->may_lose_processes);
    if (s->server.heap_options)
        s->heap = heap_coverage_of(arena, s->journal, &s->server);
    if (rc == 0 && !s->reason.cause && s->server.called.count)
        rc = collect_called(s, arena, error);
    if (rc < 0 || s->reason.cause || !s->plan->simulator.inside.count)
        return rc;
    return inside_collect(arena, s->journal, &s->server, run, &s->approximation, error);
}

void simulation_close(struct simulation *s)
{
    range_server_stop(&s->server);
    arena_free(&s->server.arena);
    if (s->header)
        munmap(s->header, sizeof(*s->header));
    if (s->fd >= 0)
        close(s->fd);
}

int64_t simulation_weigh(const term_vec *terms, const uint64_t *counts)
{
    uint64_t sum = 0;

    VEC_FOR (term, terms)
        sum += (uint64_t)term->weight * counts[term->counter->encoding.config];
    return (int64_t)sum;
}
