/* The linker sends the core's calls of VG_(name) to WRAPPED(name); meson.build lists them. */
#include "sim/process.h"

#include <elf.h>

#include <pub_tool_aspacemgr.h>
#include <pub_tool_clientstate.h>
#include <pub_tool_libcbase.h>
#include <pub_tool_libcfile.h>
#include <pub_tool_libcproc.h>
#include <pub_tool_tooliface.h>
#include <pub_tool_vki.h>
#include <pub_tool_vkiscnums.h>

#include "sim/journal.h"
#include "sim/tally.h"

#define WRAPPED(name) __asm__("__wrap_vgPlain_" #name)

HChar *own_getenv(const HChar *name) WRAPPED(getenv);
HChar *core_getenv(const HChar *name) __asm__("__real_vgPlain_getenv");
ULong skip_symbols(void) WRAPPED(di_notify_mmap);
Bool on_exec(const HChar *path) WRAPPED(should_we_trace_this_child);

static ULong faults;
static Bool is_in_exec;

/* The tool is its own launcher, so that it needs no file of Valgrind's when it runs. */
HChar *own_getenv(const HChar *name)
{
    static HChar self[VKI_PATH_MAX];

    if (VG_(strcmp)(name, "VALGRIND_LAUNCHER") == 0)
        return VG_(readlink)("/proc/self/exe", self, sizeof(self) - 1) > 0 ? self : NULL;
    return VG_(strcmp)(name, "VALGRIND_LIB") == 0 ? NULL : core_getenv(name);
}

/* Reading symbols would be most of the start-up, and nothing here uses them. */
ULong skip_symbols(void)
{
    return 0;
}

/* Valgrind has no function for these. */
static Long system_call(Long number, UWord first, UWord second)
{
    register Long fourth __asm__("r10") = 0;

    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(first), "S"(second), "d"(0), "r"(fourth)
                     : "rcx", "r11", "memory");
    return number;
}

static Bool is_foreign(const HChar *path)
{
    Elf64_Ehdr header = {0};
    Int fd = VG_(fd_open)(path, VKI_O_RDONLY, 0);

    if (fd >= 0) {
        VG_(read)(fd, &header, sizeof(header));
        VG_(close)(fd);
    }
    return VG_(memcmp)(header.e_ident, ELFMAG, SELFMAG) == 0 &&
           (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_machine != EM_X86_64);
}

/* Returns whether to simulate the next program. One that cannot be still runs as it should. */
Bool on_exec(const HChar *path)
{
    struct vg_stat status;

    if (sr_isError(VG_(stat)(path, &status)) || !VKI_S_ISREG(status.mode))
        return True;

    Bool is_privileged = status.mode & (VKI_S_ISUID | VKI_S_ISGID) ||
                         system_call(__NR_getxattr, (UWord)path, (UWord) "security.capability") > 0;
    enum sim_record_kind kind = is_privileged      ? SIM_PRIVILEGED
                                : is_foreign(path) ? SIM_FOREIGN
                                                   : SIM_EXECS;
    tally_write();
    journal_tell(kind, 0, path);
    is_in_exec = True;
    return kind == SIM_EXECS;
}

static void before_call(ThreadId tid, UInt number, UWord *arguments, UInt count)
{
    (void)tid, (void)number, (void)arguments, (void)count;
}

static void after_call(ThreadId tid, UInt number, UWord *arguments, UInt count, SysRes result)
{
    (void)tid, (void)number, (void)arguments, (void)count, (void)result;
    if (is_in_exec)
        journal_tell(SIM_BEGAN, 0, VG_(args_the_exename));
    is_in_exec = False;
}

static void before_fork(ThreadId tid)
{
    (void)tid;
    journal_flush();
}

static void in_child(ThreadId tid)
{
    faults = 0;
    tally_disown(tid);
    journal_tell(SIM_BEGAN, 0, VG_(args_the_exename));
}

static void on_signal(ThreadId tid, Int signal, Bool on_other_stack)
{
    (void)tid, (void)on_other_stack;
    faults += signal == VKI_SIGSEGV || signal == VKI_SIGBUS || signal == VKI_SIGFPE;
}

/* The auxiliary vector follows the environment, and must go on doing so. */
static void remove_variable(HChar **variable)
{
    HChar **end = variable;

    while (*end++)
        ;
    while (*end)
        end += 2;
    VG_(memmove)(variable, variable + 1, (SizeT)(end + 1 - variable) * sizeof(*variable));
}

static Bool starts_with(const HChar *text, const HChar *prefix)
{
    return VG_(strncmp)(text, prefix, VG_(strlen)(prefix)) == 0;
}

/* Loading the library that Valgrind preloads would be counted as the program's work. */
static void restore_environment(void)
{
    static const HChar preload[] = "LD_PRELOAD=";

    for (HChar **variable = VG_(client_envp); *variable;) {
        Bool is_preload = starts_with(*variable, preload);
        const HChar *users = is_preload ? VG_(strchr)(*variable, ':') : NULL;

        if (users)
            VG_(memmove)(*variable + sizeof(preload) - 1, users + 1, VG_(strlen)(users));
        if (is_preload ? !users : starts_with(*variable, "VALGRIND_LIB="))
            remove_variable(variable);
        else
            variable++;
    }
}

void process_prepare(void)
{
    VG_(needs_syscall_wrapper)(before_call, after_call);
    VG_(track_pre_deliver_signal)(on_signal);
}

void process_begin(void)
{
    restore_environment();
    system_call(__NR_prctl, VKI_PR_SET_NAME, (UWord)VG_(basename)(VG_(args_the_exename)));
    VG_(atfork)(before_fork, NULL, in_child);
    journal_tell(SIM_BEGAN, 0, VG_(args_the_exename));
}

void process_end(Int status)
{
    (void)status;
    tally_write();
    journal_tell(SIM_ENDED, faults, "");
}
