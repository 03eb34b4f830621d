#include "translator/linux/cpu_count.h"

#include <fcntl.h>
#include <sys/mman.h>

#include "translator/base/journal.h"
#include "translator/base/user.h"
#include "translator/cache/pages.h"
#include "translator/linux/maps_file.h"
#include "translator/linux/vdso.h"

enum { TEXT_SIZE = 16384 };

static uint64_t all_cpus(void)
{
    return UINT64_MAX >> (SIM_MAX_CPUS - settings.cpus);
}

static uint64_t cpus_of(const struct thread *t)
{
    return t->turn.cpus ? t->turn.cpus : all_cpus();
}

/* Returns NULL for a thread of another process. */
static struct thread *thread_named(const struct system_call *call)
{
    int tid = (int)call->arguments[0];
    struct thread *found = tid ? NULL : call->thread;

    lock(&engine_lock);
    FOR_THREADS (each)
        if (tid && each->tid == tid)
            found = each;
    unlock(&engine_lock);
    return found;
}

long cpu_count_getaffinity(const struct system_call *call)
{
    const uint64_t *a = call->arguments;

    if (!settings.cpus || (uint32_t)a[1] < sizeof(uint64_t) || a[1] % sizeof(uint64_t))
        return arch_syscall(call->number, a);

    const struct thread *t = thread_named(call);
    uint64_t cpus = t ? cpus_of(t) : all_cpus();

    if (!t && SYSCALL(sched_getscheduler, a[0]) < 0)
        return -ESRCH;
    return user_write(a[2], &cpus, sizeof(cpus)) ? (long)sizeof(cpus) : -EFAULT;
}

/* The CPUs that it names may not exist, so the kernel is not told. */
long cpu_count_setaffinity(const struct system_call *call)
{
    const uint64_t *a = call->arguments;
    uint64_t cpus = 0;

    if (!settings.cpus)
        return arch_syscall(call->number, a);

    struct thread *t = thread_named(call);
    if (!user_read(&cpus, a[2], MIN((uint32_t)a[1], sizeof(cpus))))
        return -EFAULT;
    if (!t && SYSCALL(sched_getscheduler, a[0]) < 0)
        return -ESRCH;
    if (!(cpus & all_cpus()))
        return -EINVAL;
    if (t)
        t->turn.cpus = cpus & all_cpus();
    return 0;
}

long cpu_count_getcpu(const struct system_call *call)
{
    const uint64_t *a = call->arguments;

    if (!settings.cpus)
        return vdso_getcpu(call);

    uint64_t cpus = cpus_of(call->thread);
    uint32_t cpu = (MAX(call->thread->turn.slot, 1) - 1) % settings.cpus, node = 0;

    if (!(cpus >> cpu & 1))
        cpu = (uint32_t)__builtin_ctzll(cpus);
    if ((a[0] && !user_write(a[0], &cpu, sizeof(cpu))) ||
        (a[1] && !user_write(a[1], &node, sizeof(node))))
        return -EFAULT;
    return 0;
}

static void write_text(long fd, const char *text, size_t size)
{
    long end = SYSCALL(lseek, fd, 0, SEEK_END);

    SYSCALL(pwrite64, fd, text, size, end);
}

static void write_string(long fd, const char *text)
{
    write_text(fd, text, strlen(text));
}

static void write_number(long fd, const char *before, uint64_t number, const char *after)
{
    char text[80];

    put_text(put_number(put_text(text, before), number), after);
    write_string(fd, text);
}

static void write_list(long to, int from)
{
    (void)from;
    write_number(to, settings.cpus > 1 ? "0-" : "", settings.cpus - 1, "\n");
}

static void write_no_quota(long to, int from)
{
    (void)from;
    write_string(to, "max 100000\n");
}

static void write_no_old_quota(long to, int from)
{
    (void)from;
    write_string(to, "-1\n");
}

/* Each CPU is a core of its own, and is otherwise described as the machine's first is. */
static void write_descriptions(long to, int from)
{
    static const char *const varying[] = {"processor", "cpu MHz", "siblings",       "core id",
                                          "cpu cores", "apicid",  "initial apicid", "bogomips"};
    char text[TEXT_SIZE] = "";
    long size = SYSCALL(read, from, text, sizeof(text) - 1);

    for (unsigned cpu = 0; cpu < settings.cpus; cpu++) {
        write_number(to, "processor\t: ", cpu, "\ncpu MHz\t\t: 2900.000\n");
        for (const char *line = text, *end = text; end < text + size && *line != '\n'; end++) {
            bool is_kept = *end == '\n';

            for (size_t i = 0; is_kept && i < ARRAY_SIZE(varying); i++)
                is_kept = !text_after(line, varying[i]);
            if (is_kept)
                write_text(to, line, (size_t)(end + 1 - line));
            line = *end == '\n' ? end + 1 : line;
        }
        write_number(to, "siblings\t: ", settings.cpus, "\n");
        write_number(to, "core id\t\t: ", cpu, "\n");
        write_number(to, "cpu cores\t: ", settings.cpus, "\n\n");
    }
}

/* The machine has always been idle. */
static void write_statistics(long to, int from)
{
    static const char times[] = " 0 0 0 1000 0 0 0 0 0 0\n";
    char text[TEXT_SIZE] = "";
    long size;

    write_number(to, "cpu  0 0 0 ", UINT64_C(1000) * settings.cpus, " 0 0 0 0 0 0\n");
    for (unsigned cpu = 0; cpu < settings.cpus; cpu++)
        write_number(to, "cpu", cpu, times);
    write_string(to, "intr 0\nctxt 0\n");
    /* Programs date processes by the time of the boot, so that line is the real one. */
    while ((size = SYSCALL(read, from, text, sizeof(text) - 1)) > 0)
        for (long at = 0; at < size; at++)
            if (text_after(text + at, "btime "))
                write_text(to, text + at, sizeof("btime 1234567890"));
    write_string(to, "processes 0\nprocs_running 1\nprocs_blocked 0\nsoftirq 0\n");
}

static const struct cpu_file {
    const char *folder, *name;
    void (*write)(long to, int from);
} cpu_files[] = {
    {"/sys/devices/system/cpu/", "online", write_list},
    {"/sys/devices/system/cpu/", "possible", write_list},
    {"/sys/devices/system/cpu/", "present", write_list},
    {"/proc/", "cpuinfo", write_descriptions},
    {"/proc/", "stat", write_statistics},
    {"/sys/fs/cgroup/", "cpu.max", write_no_quota},
    {"/sys/fs/cgroup/", "cpu.cfs_quota_us", write_no_old_quota},
};

static const struct cpu_file *find_file(const char *path)
{
    for (const struct cpu_file *file = cpu_files; file < cpu_files + ARRAY_SIZE(cpu_files);
         file++) {
        const char *rest = text_after(path, file->folder);

        /* A group's files can lie at any depth. */
        if (rest && text_equal(text_after(file->name, "cpu.") ? base_name(rest) : rest, file->name))
            return file;
    }
    return NULL;
}

void cpu_count_replace_file(int fd, const char *path)
{
    const struct cpu_file *file = settings.cpus ? find_file(path) : NULL;

    if (!file || !maps_file_may_copy() || SYSCALL(fcntl, fd, F_GETFL) & O_ACCMODE)
        return;

    long copy = SYSCALL(memfd_create, file->name, MFD_CLOEXEC);
    if (copy < 0)
        return;
    file->write(copy, fd);
    SYSCALL(lseek, copy, 0, SEEK_SET);

    int flags = SYSCALL(fcntl, fd, F_GETFD) & FD_CLOEXEC ? O_CLOEXEC : 0;
    SYSCALL(dup3, copy, fd, flags);
    SYSCALL(close, copy);
}
