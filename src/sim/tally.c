#include "sim/tally.h"

#include <pub_tool_aspacemgr.h>
#include <pub_tool_hashtable.h>
#include <pub_tool_libcbase.h>
#include <pub_tool_libcfile.h>
#include <pub_tool_libcprint.h>
#include <pub_tool_libcproc.h>
#include <pub_tool_machine.h>
#include <pub_tool_mallocfree.h>
#include <pub_tool_threadstate.h>
#include <pub_tool_tooliface.h>

#include "sim/journal.h"

struct tally tally;

/* Kept after it ends, because a set that includes later threads still reads it. */
struct thread {
    struct thread *older, *parent;
    ULong birth;
    Int id; /* the kernel's; 0 before it runs */
    ULong counts[SIM_QUANTITIES], written[SIM_QUANTITIES];
};

struct site {
    VgHashNode node; /* keyed by address */
    const HChar *file;
    ULong offset;
    ULong cells[];
};

static struct thread **running; /* by ThreadId */
static struct thread *youngest;
static ULong modelled[SIM_QUANTITIES];
static VgHashTable *sites;
static UInt site_cells;

static void on_create(ThreadId parent, ThreadId child)
{
    struct thread *thread = VG_(calloc)("thread", 1, sizeof(*thread));

    thread->birth = tally_moment();
    thread->parent = running[parent];
    thread->older = youngest;
    youngest = running[child] = thread;
}

static void on_start(ThreadId tid)
{
    running[tid]->id = VG_(gettid)();
}

/* Valgrind stops a thread for each system call and signal, so the registers are 0 when copied. */
static void on_stop(ThreadId tid, ULong blocks)
{
    static const ULong zeros[SIM_FIRST_MODELLED];
    ULong exact[SIM_FIRST_MODELLED];

    (void)blocks;
    VG_(get_shadow_regs_area)(tid, (UChar *)exact, 1, 0, sizeof(exact));
    VG_(set_shadow_regs_area)(tid, 1, 0, sizeof(zeros), (const UChar *)zeros);
    for (UInt i = 0; i < SIM_QUANTITIES; i++) {
        running[tid]->counts[i] += i < SIM_FIRST_MODELLED ? exact[i] : modelled[i];
        modelled[i] = 0;
    }
}

static void write_thread(struct thread *thread)
{
    HChar path[32];
    HChar name[32] = "";
    ULong news[SIM_QUANTITIES];

    if (!thread->id)
        return;
    VG_(sprintf)(path, "/proc/self/task/%d/comm", thread->id);
    Int fd = VG_(fd_open)(path, VKI_O_RDONLY, 0);
    if (fd >= 0) {
        Int length = VG_(read)(fd, name, sizeof(name));

        name[length > 0 ? length - 1 : 0] = '\0';
        VG_(close)(fd);
    }
    for (UInt i = 0; i < SIM_QUANTITIES; i++) {
        news[i] = thread->counts[i] - thread->written[i];
        thread->written[i] = thread->counts[i];
    }
    journal_add((struct sim_record){.kind = SIM_THREAD,
                                    .tid = (UInt)thread->id,
                                    .quantities = SIM_BIT(SIM_QUANTITIES) - 1},
                news, name);
}

static void on_end(ThreadId tid)
{
    if (running[tid])
        write_thread(running[tid]);
    running[tid] = NULL;
}

void tally_start(void)
{
    running = VG_(calloc)("threads", VG_N_THREADS, sizeof(*running));
    sites = VG_(HT_construct)("sites");
    tally.cells = modelled;
    /* A site has a cell for each quantity that is wanted, and a last one for all the others. */
    for (UInt i = 0; i < SIM_QUANTITIES; i++)
        if (!tally.by_site || tally_wants(i, i))
            tally.slots[i] = (UChar)site_cells++;
    for (UInt i = 0; i < SIM_QUANTITIES; i++)
        if (tally.by_site && !tally_wants(i, i))
            tally.slots[i] = (UChar)site_cells;
    VG_(track_pre_thread_ll_create)(on_create);
    VG_(track_pre_thread_first_insn)(on_start);
    VG_(track_stop_client_code)(on_stop);
    VG_(track_pre_thread_ll_exit)(on_end);
}

static void write_site(struct site *site)
{
    ULong any = 0;

    for (UInt i = 0; i < site_cells; i++)
        any |= site->cells[i];
    if (any)
        journal_add((struct sim_record){.kind = SIM_SITE,
                                        .address = site->offset,
                                        .quantities = tally.wanted},
                    site->cells, site->file);
    VG_(memset)(site->cells, 0, site_cells * sizeof(ULong));
}

ULong *tally_site(Addr instruction)
{
    static const HChar *file = "";
    const NSegment *segment = VG_(am_find_nsegment)(instruction);
    const HChar *name = segment ? VG_(am_get_filename)(segment) : NULL;
    ULong offset = name ? instruction - segment->start + (ULong)segment->offset : instruction;
    struct site *site = VG_(HT_lookup)(sites, instruction);

    if (VG_(strcmp)(file, name ? name : "") != 0)
        file = name ? VG_(strdup)("file", name) : "";
    if (!site) {
        site = VG_(calloc)("site", 1, sizeof(*site) + (site_cells + 1) * sizeof(ULong));
        site->node.key = instruction;
        VG_(HT_add_node)(sites, site);
    } else if (site->offset != offset || VG_(strcmp)(site->file, file) != 0) {
        write_site(site); /* another library has taken the address */
    }
    site->file = file;
    site->offset = offset;
    return site->cells;
}

void tally_write(void)
{
    for (ThreadId tid = 1; tid < VG_N_THREADS; tid++)
        if (running[tid])
            write_thread(running[tid]);
    VG_(HT_ResetIter)(sites);
    for (struct site *site; (site = VG_(HT_Next)(sites));)
        write_site(site);
}

void tally_disown(ThreadId survivor)
{
    struct thread *thread = running[survivor];

    VG_(memset)(running, 0, VG_N_THREADS * sizeof(*running));
    running[survivor] = thread;
    VG_(memcpy)(thread->written, thread->counts, sizeof(thread->counts));
    on_start(survivor);
    VG_(HT_ResetIter)(sites);
    for (struct site *site; (site = VG_(HT_Next)(sites));)
        VG_(memset)(site->cells, 0, site_cells * sizeof(ULong));
}

ULong tally_moment(void)
{
    return youngest ? youngest->birth + 1 : 1;
}

void tally_read(ThreadId tid, ULong moment, ULong *counts)
{
    VG_(memcpy)(counts, running[tid]->counts, sizeof(running[tid]->counts));
    for (struct thread *each = youngest; moment && each && each->birth >= moment;
         each = each->older) {
        const struct thread *ancestor = each;

        while (ancestor->birth >= moment)
            ancestor = ancestor->parent;
        for (UInt i = 0; i < SIM_QUANTITIES && ancestor == running[tid]; i++)
            counts[i] += each->counts[i];
    }
}
