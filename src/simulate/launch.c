#include "simulate/launch.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "plan/simulate.h"
#include "process/executable.h"
#include "sys/simulator.h"

static char **command_line(struct arena *arena, const struct plan *plan, char **command,
                           const char *journal, bool by_instruction)
{
    static const char *const settings[] = {"--tool=hwcount",
                                           "--command-line-only=yes",
                                           "--log-fd=-1",
                                           "--trace-children=yes",
                                           "--vgdb=no",
                                           "--fair-sched=yes",
                                           "--run-libc-freeres=no",
                                           "--run-cxx-freeres=no",
                                           "--sigill-diagnostics=no"};
    const char *path = simulator_find(arena);
    string_vec words = {0};

    VEC_ADD(arena, &words, path ? path : "hwcount-sim");
    for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
        VEC_ADD(arena, &words, settings[i]);
    VEC_ADD(arena, &words, arena_printf(arena, "--journal=%s", journal));
    VEC_ADD(arena, &words, arena_printf(arena, "--quantities=%" PRIx64, simulate_quantities(plan)));
    for (const struct sim_geometry *each = plan->model.caches;
         each < plan->model.caches + SIM_CACHES; each++)
        VEC_ADD(arena, &words,
                arena_printf(arena, "--cache=%u,%u,%u", each->sets, each->ways, each->block));
    if (by_instruction)
        VEC_ADD(arena, &words, "--by-site");
    VEC_ADD(arena, &words, "--");
    for (char **word = command; *word; word++)
        VEC_ADD(arena, &words, *word);
    VEC_ADD(arena, &words, NULL);
    return (char **)words.items;
}

int simulation_open(struct simulation *s, struct arena *arena, const struct plan *plan,
                    struct child_options *child, bool by_instruction, struct error *error)
{
    const char *program;

    /* A file without a name cannot be left behind, however hwcount ends. */
    *s =
        (struct simulation){.fd = memfd_create("hwcount-journal", MFD_CLOEXEC | MFD_ALLOW_SEALING)};
    if (s->fd < 0 || fchmod(s->fd, S_IRUSR | S_IWUSR) < 0 ||
        fcntl(s->fd, F_ADD_SEALS, F_SEAL_SHRINK) < 0)
        return ERROR(error, errno, "cannot make the simulator's journal: %m");

    const char *journal = proc_descriptor_path(arena, s->fd);
    if (!journal)
        return ERROR(error, ENOENT, "the simulator needs a /proc that shows hwcount; mount one");
    s->exec_errno = executable_check(arena, child->command[0], &program);
    if (!s->exec_errno && executable_is_privileged(program))
        s->reason = journal_refusal(arena, SIM_PRIVILEGED, program);
    else if (!s->exec_errno && executable_is_foreign(program))
        s->reason = journal_refusal(arena, SIM_FOREIGN, program);

    child->command = command_line(arena, plan, child->command, journal, by_instruction);
    /* Valgrind ignores these, but the loader's work depends on the size of the environment. */
    VEC_ADD(arena, &child->environment, "VALGRIND_OPTS");
    VEC_ADD(arena, &child->environment, "VALGRIND_LIB");
    return arena->failed ? ERROR_NO_MEMORY(error) : 0;
}

int simulation_collect(struct simulation *s, struct arena *arena, int status, struct error *error)
{
    int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    uint64_t faults = signal == SIGSEGV || signal == SIGBUS || signal == SIGFPE;
    struct stat file;

    /* Descendants that live on may not add to it. */
    if (fcntl(s->fd, F_ADD_SEALS, F_SEAL_GROW | F_SEAL_FUTURE_WRITE) < 0 || fstat(s->fd, &file) < 0)
        return ERROR(error, errno, "cannot read the simulator's journal: %m");
    if (file.st_size) {
        void *bytes = mmap(NULL, (size_t)file.st_size, PROT_READ, MAP_PRIVATE, s->fd, 0);

        if (bytes == MAP_FAILED)
            return ERROR(error, errno, "cannot read the simulator's journal: %m");
        s->journal = (struct journal){bytes, (size_t)file.st_size};
    }
    s->reason = journal_verify(arena, s->journal, &faults);
    if (faults && !s->reason.cause)
        s->warning = arena_printf(arena,
                                  "the program met %" PRIu64 " memory or arithmetic fault%s; the "
                                  "simulator leaves out up to 60 instructions before each",
                                  faults, faults > 1 ? "s" : "");
    return 0;
}

void simulation_close(struct simulation *s)
{
    if (s->journal.size)
        munmap((void *)s->journal.bytes, s->journal.size);
    if (s->fd >= 0)
        close(s->fd);
}
