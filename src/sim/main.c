/* The simulator: a Valgrind tool that only hwcount starts. */
#include <pub_tool_basics.h>

#include <pub_tool_aspacemgr.h>
#include <pub_tool_libcbase.h>
#include <pub_tool_libcprint.h>
#include <pub_tool_options.h>
#include <pub_tool_tooliface.h>
#include <pub_tool_transtab.h>
#include <pub_tool_vki.h>

#include "sim/cache.h"
#include "sim/instrument.h"
#include "sim/journal.h"
#include "sim/process.h"
#include "sim/tally.h"

static const HChar *journal_path = "";

static HChar *value_of(const HChar *option, const HChar *name)
{
    SizeT length = VG_(strlen)(name);

    return VG_(strncmp)(option, name, length) == 0 ? (HChar *)option + length : NULL;
}

static Bool take_option(const HChar *option)
{
    static UInt described;
    HChar *value;

    if ((value = value_of(option, "--journal="))) {
        journal_path = value;
    } else if ((value = value_of(option, "--quantities="))) {
        tally.wanted = VG_(strtoull16)(value, NULL);
    } else if ((value = value_of(option, "--cache=")) && described < SIM_CACHES) {
        struct sim_geometry *shape = &caches[described++].shape;

        shape->sets = (UInt)VG_(strtoull10)(value, &value);
        shape->ways = (UInt)VG_(strtoull10)(value + 1, &value);
        shape->block = (UInt)VG_(strtoull10)(value + 1, &value);
    } else if ((value = value_of(option, "--by-site"))) {
        tally.by_site = True;
    }
    return value != NULL;
}

static void print_usage(void)
{
    VG_(printf)("    run 'hwcount --simulate' instead\n");
}

/* A load whose result is overwritten survives only if every register is kept up, which is slow. */
static VexRegisterUpdates prepare_models(void)
{
    caches_prepare();
    VG_(clo_px_file_backed) =
        tally_wants(SIM_LOADS, SIM_LOADS) || caches[SIM_L1D].newest || caches[SIM_DTLB].newest
            ? VexRegUpdAllregsAtEachInsn
            : VexRegUpdUnwindregsAtMemAccess;
    return VG_(clo_px_file_backed);
}

static Bool answer(ThreadId tid, UWord *request, UWord *reply)
{
    if (tally.by_site)
        return False;
    if (request[0] == SIM_WATCH) {
        if (request[1] & ~tally.wanted) {
            tally.wanted |= request[1];
            prepare_models();
            VG_(discard_translations_safely)(0x1000, ~(SizeT)0xfff, "hwcount");
        }
        *reply = tally_moment();
        return True;
    }
    if (request[0] != SIM_READ ||
        !VG_(am_is_valid_for_client)(request[1], SIM_QUANTITIES * sizeof(ULong), VKI_PROT_WRITE))
        return False;
    tally_read(tid, request[2], (ULong *)request[1]); /* NOLINT(performance-no-int-to-ptr) */
    *reply = 1;
    return True;
}

static void start(void)
{
    /* Both merge branches, and run instructions that the program would not. */
    VG_(clo_vex_control).guest_chase = False;
    VG_(clo_vex_control).iropt_unroll_thresh = 0;
    VG_(clo_vex_control).iropt_register_updates_default = prepare_models();
    journal_open(journal_path);
    tally_start();
    process_begin();
}

static void introduce(void)
{
    VG_(details_name)("hwcount");
    VG_(details_version)(HWCOUNT_VERSION);
    VG_(details_description)("an event counter");
    VG_(details_copyright_author)("Linked with Valgrind's core, and so under the GNU GPL.");
    VG_(details_bug_reports_to)("the hwcount project");
    VG_(details_avg_translation_sizeB)(250);
    VG_(basic_tool_funcs)(start, instrument, process_end);
    VG_(needs_command_line_options)(take_option, print_usage, print_usage);
    VG_(needs_client_requests)(answer);
    process_prepare();
}

VG_DETERMINE_INTERFACE_VERSION(introduce)
