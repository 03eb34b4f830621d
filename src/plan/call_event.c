#include "plan/call_event.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "plan/diagnose.h"
#include "plan/probe.h"
#include "sys/sim_protocol.h"

/* Each thread of the command needs a descriptor for each, and each takes a while to close. */
enum { MAX_SITES = 16 };

/* The kernel's own code for an instruction that it cannot step over. libc has no name for it. */
enum { ENOTSUPP = 524 };

static void add_part(struct arena *arena, struct planned_event *event, struct counter counter)
{
    struct counter *part = ARENA_NEW(arena, struct counter);

    counter.name = event->def.name;
    counter.scope = SCOPE_USER;
    if (part && VEC_ADD(arena, &event->parts, part))
        *part = counter;
}

static struct reason plan_simulated(struct planner *planner, struct planned_event *event)
{
    struct arena *arena = planner->machine->arena;
    string_vec *known = &planner->simulated_calls;
    size_t index = 0;

    while (index < known->count && strcmp(known->items[index], event->def.name) != 0)
        index++;
    if (index == SIM_MAX_CALLED)
        return reason_of(
            arena_printf(arena, "the simulator counts at most %d call: events", SIM_MAX_CALLED),
            "'hwcount record --simulate -g' gives the calls of every function");
    if (index == known->count)
        VEC_ADD(arena, known, event->def.name);
    add_part(arena, event,
             (struct counter){.encoding.config = SIM_FIRST_CALLED + index,
                              .source = SOURCE_SIMULATED,
                              .call = &event->def.call});
    return NO_REASON;
}

/* The kernel checks the privilege before it misses the path. */
static struct reason why_no_uprobes(struct machine *machine, const struct pmu *pmu)
{
    if (!pmu)
        return reason_of("this kernel has no uprobe PMU",
                         "use one built with CONFIG_UPROBE_EVENTS");
    if (machine_access(machine) == ACCESS_NONE)
        return diagnose_access(machine);

    int rc =
        probe_counter(&(struct counter){.encoding.type = pmu->type, .excludes = {.kernel = true}});
    if (rc == -EACCES || rc == -EPERM)
        return reason_of("uprobes are for privileged users", "run as root");
    return NO_REASON;
}

/* The kernel looks at the instruction only in a process that maps it, and else fails in silence. */
static struct reason try_site(struct machine *machine, const struct counter *counter)
{
    const struct uprobe_site *site = counter->uprobe;
    size_t size = (size_t)site->file.st_size;
    int fd = open(site->path, O_RDONLY | O_CLOEXEC);
    void *mapped = fd < 0 ? MAP_FAILED : mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    int rc = mapped == MAP_FAILED ? -errno : probe_counter(counter);

    if (mapped != MAP_FAILED)
        munmap(mapped, size);
    if (fd >= 0)
        close(fd);
    if (rc == -ENOTSUPP || rc == -EOPNOTSUPP || rc == -ENOEXEC)
        return reason_of("the kernel cannot put a uprobe on the function's first instruction",
                         NULL);
    return rc < 0 ? diagnose_open(machine, counter, rc, false) : NO_REASON;
}

static struct reason why_unfit(const struct planner *planner, const struct uprobe_sites *found)
{
    const struct plan_options *options = planner->options;
    size_t most = purpose_is_profile(options->purpose) ? 1 : MAX_SITES;

    if (found->reason.cause)
        return found->reason;
    if (found->sites.count > most)
        return reason_of(arena_printf(planner->machine->arena,
                                      "it has %zu entries, and uprobes serve for at most %zu",
                                      found->sites.count, most),
                         "name fewer functions, or one library");
    if (found->may_loop && options->simulate != SIMULATE_NEVER)
        return reason_of("the function may branch back to its first instruction, which a uprobe "
                         "would count as a call",
                         "--simulate=never counts it all the same");
    return NO_REASON;
}

static struct reason plan_uprobes(struct planner *planner, struct planned_event *event,
                                  bool *is_approximate)
{
    const struct plan_options *options = planner->options;
    struct machine *machine = planner->machine;
    struct arena *arena = machine->arena;
    const struct pmu *pmu = pmu_by_name(machine, "uprobe");
    struct reason reason = why_no_uprobes(machine, pmu);
    const char *paths = NULL;

    if (reason.cause)
        return reason;

    struct counter counter = {.encoding.type = pmu->type, .source = SOURCE_SOFTWARE, .pmu = pmu};
    if (!options->uprobes.find) {
        add_part(arena, event, counter);
        event->note = "where the uprobe goes depends on the command";
        return NO_REASON;
    }

    struct uprobe_sites found =
        options->uprobes.find(arena, options->uprobes.context, event->def.call);
    if ((reason = why_unfit(planner, &found)).cause)
        return reason;
    VEC_FOR (site, &found.sites) {
        counter.uprobe = site;
        counter.encoding.config1 = (uintptr_t)site->path;
        counter.encoding.config2 = site->offset;
        if ((reason = try_site(machine, &counter)).cause)
            return reason;
        add_part(arena, event, counter);
        if (site == found.sites.items || site->path != site[-1].path)
            paths = arena_join(arena, paths, " and ", site->path);
    }
    event->note =
        arena_printf(arena, "a uprobe counts it in %s, and takes time at each call", paths);
    if (found.may_loop)
        found.approximation = "any branch back to the function's first instruction counts too";
    if (found.approximation)
        event->note = arena_join(arena, event->note, "; ", found.approximation);
    *is_approximate = found.approximation;
    return NO_REASON;
}

bool call_event_plan(struct planner *planner, struct planned_event *event)
{
    struct exclusions excludes = exclusions_of(event->def.modifiers);
    bool is_approximate = false;

    if (planner->options->is_in_library)
        event->reason = reason_of("only the hwcount command finds functions by name",
                                  "launch the program with 'hwcount --regions'");
    else if (excludes.user || excludes.host)
        event->reason = reason_of("the function runs in user mode", "leave the modifiers out");
    else if (planner->simulates)
        event->reason = plan_simulated(planner, event);
    /* Reading symbols and trying the uprobes would be wasted. */
    else if (planner->options->simulate == SIMULATE_ALWAYS)
        event->reason = reason_of("the run is simulated", NULL);
    else
        event->reason = plan_uprobes(planner, event, &is_approximate);
    if (event->reason.cause)
        event->parts.count = 0;
    return is_approximate;
}
