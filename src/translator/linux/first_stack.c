#include "translator/linux/first_stack.h"

#include <elf.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "translator/base/journal.h"
#include "translator/base/memory.h"
#include "translator/cache/mappings.h"
#include "translator/cache/pages.h"
#include "translator/linux/memory_calls.h"
#include "translator/linux/random.h"
#include "translator/linux/vdso.h"

enum { MAX_AUXILIARY = 64, RANDOM_BYTES = 16 };
enum { AUX_RSEQ_SIZE = 27, AUX_RSEQ_ALIGNMENT = 28, AUX_MIN_SIGNAL_STACK = 51 };

/* The fixed stack starts at a multiple of STACK_STEP. Its parts start at multiples of PART_STEP. */
#define STACK_STEP (8 * MIB)
#define PART_STEP (16 * KIB)
#define FIRST_STACK_SIZE (128 * KIB)
enum { TEXT_ALIGNMENT = 64 };

/* Where each part goes. */
struct layout {
    uint64_t top, name, arguments, environment, environment_end, platform, random;
    uint64_t stack_pointer;       /* or 0, to put it just below the rest as the kernel does */
    uint64_t aligned_environment; /* a copy for `envp` to point to, or 0 */
};

static uint64_t auxiliary_value(const uint64_t *auxv, uint64_t type)
{
    for (; *auxv; auxv += 2)
        if (*auxv == type)
            return auxv[1];
    return 0;
}

static uint64_t round_up(uint64_t size, uint64_t unit)
{
    return (size + unit - 1) & -unit;
}

static size_t size_of_texts(char *const *texts, size_t count)
{
    size_t size = 0;

    for (size_t i = 0; i < count; i++)
        size += strlen(texts[i]) + 1;
    return size;
}

static void add_vdso(uint64_t address)
{
    const Elf64_Ehdr *header = pointer(address);
    const Elf64_Phdr *segments = pointer(address + header->e_phoff);

    for (unsigned i = 0; i < header->e_phnum; i++)
        if (segments[i].p_type == PT_LOAD)
            pages_map((struct mapping){address, address + page_up(segments[i].p_memsz),
                                       PROT_READ | PROT_EXEC,
                                       .module = module_named("[vdso]", address)});
}

/* Returns how many words it has, with the two that end it. */
static size_t make_auxiliary(uint64_t *to, const uint64_t *from, const struct layout *layout,
                             const struct image *program, uint64_t loader_base)
{
    const uint64_t changes[] = {AT_PHDR,   program->segments, AT_PHNUM,    program->segment_count,
                                AT_BASE,   loader_base,       AT_ENTRY,    program->entry,
                                AT_RANDOM, layout->random,    AT_PLATFORM, layout->platform,
                                AT_EXECFN, layout->name};
    bool is_fixed = !(settings.options & SIM_NATIVE_CPU);
    size_t count = 0;

    for (; *from && count + 4 <= MAX_AUXILIARY; from += 2) {
        uint64_t type = from[0], value = from[1];

        if (type == AT_SYSINFO_EHDR)
            add_vdso(value);
        if (type == AT_SYSINFO_EHDR && !has_vdso())
            vdso_start(value);
        if (type == AT_SYSINFO_EHDR && !has_vdso())
            continue;
        if (is_fixed && (type == AT_HWCAP2 || type == AUX_RSEQ_SIZE || type == AUX_RSEQ_ALIGNMENT ||
                         type == AUX_MIN_SIGNAL_STACK))
            continue;
        value = arch_auxiliary_value(type, value);
        for (size_t i = 0; i < ARRAY_SIZE(changes); i += 2)
            value = changes[i] == type ? changes[i + 1] : value;
        to[count++] = type;
        to[count++] = value;
    }
    to[count++] = AT_NULL;
    to[count++] = 0;
    return count;
}

/* For /proc/PID/cmdline, environ, auxv and stat. It needs a kernel with checkpoint and restore. */
static bool tell_kernel(const struct layout *layout, const struct image *program, uint64_t stack,
                        uint64_t *auxv, size_t auxiliary_count)
{
    struct prctl_mm_map map = {.start_code = program->start,
                               .end_code = program->end,
                               .start_data = program->end,
                               .end_data = program->end,
                               .start_brk = program->end,
                               .brk = program->end,
                               .start_stack = stack,
                               .arg_start = layout->arguments,
                               .arg_end = layout->environment,
                               .env_start = layout->environment,
                               .env_end = layout->environment_end,
                               .auxv = (__u64 *)auxv,
                               .auxv_size = (uint32_t)(auxiliary_count * sizeof(*auxv)),
                               .exe_fd = UINT32_MAX};

    return SYSCALL(prctl, PR_SET_MM, PR_SET_MM_MAP, &map, sizeof(map)) == 0;
}

static struct layout lay_out(const char *name, const struct startup *startup,
                             const struct image *program)
{
    const char *own_name = pointer(auxiliary_value(startup->auxv, AT_EXECFN));
    size_t arguments = size_of_texts(startup->argv, startup->argc);
    size_t environment = size_of_texts(startup->envp, startup->envc);
    struct layout l = {.top = (uint64_t)own_name + strlen(own_name) + 1};

    l.environment_end = l.name = l.top - strlen(name) - 1;
    l.environment = l.environment_end - environment;
    l.arguments = l.environment - arguments;
    /* If the kernel cannot be told of a move, /proc/PID/cmdline is right only without one. */
    if (!tell_kernel(&l, program, l.arguments, NULL, 0)) {
        l.arguments = (uint64_t)startup->argv[0];
        l.environment = l.arguments + arguments;
        l.environment_end = l.environment + environment;
        l.name = MAX(l.name, l.environment_end);
        if (l.name + strlen(name) >= l.top)
            l.name = l.arguments - strlen(name) - 1;
    }
    l.platform = (MIN(l.arguments, l.name) & -(uint64_t)16) - (strlen(arch.platform) + 1);
    l.random = l.platform - RANDOM_BYTES;
    return l;
}

/*
 * String functions take other paths near the end of a page, so a count can depend on where the
 * stack and the strings lie. This moves them to a new mapping below the kernel's stack, in which
 * the stack pointer and argv[1] have fixed addresses and each variable is aligned. The variables
 * also still follow the arguments, for /proc/PID/environ. Without room, nothing is changed.
 */
static void move_to_fixed_stack(struct layout *l, const char *name, const struct startup *startup)
{
    size_t pointers = (startup->argc + startup->envc + 3 + MAX_AUXILIARY) * sizeof(uint64_t);
    size_t texts = l->environment_end - l->arguments, first = strlen(pointer(l->arguments)) + 1;
    size_t aligned = l->environment_end - l->environment + startup->envc * TEXT_ALIGNMENT;
    size_t to_random = round_up(PAGE / 2 + pointers, PART_STEP);
    size_t to_second = to_random + round_up(TEXT_ALIGNMENT + first, PAGE);
    size_t to_aligned = round_up(to_second - first + texts, PAGE);
    size_t to_name = round_up(to_aligned + aligned, PAGE);
    size_t size = round_up(to_name + strlen(name) + 1, PAGE);
    uint64_t base = (((uint64_t)startup->argv & -STACK_STEP) - size - 2 * MIB) & -STACK_STEP;
    long start = SYSCALL(mmap, base - FIRST_STACK_SIZE, FIRST_STACK_SIZE + size,
                         PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_GROWSDOWN, -1);

    if ((uint64_t)start != base - FIRST_STACK_SIZE) {
        if (!is_error(start))
            SYSCALL(munmap, start, FIRST_STACK_SIZE + size);
        return;
    }

    uint64_t arguments = base + to_second - first;

    memcpy(pointer(arguments), pointer(l->arguments), texts);
    *l = (struct layout){.top = base + size,
                         .name = base + to_name,
                         .arguments = arguments,
                         .environment = arguments + (l->environment - l->arguments),
                         .environment_end = arguments + texts,
                         .platform = base + to_random + RANDOM_BYTES,
                         .random = base + to_random,
                         .stack_pointer = base + PAGE / 2,
                         .aligned_environment = base + to_aligned};
    for (uint64_t from = l->environment, to = l->aligned_environment; from < l->environment_end;) {
        size_t length = strlen(pointer(from)) + 1;

        memcpy(pointer(to), pointer(from), length);
        from += length;
        to += round_up(length, TEXT_ALIGNMENT);
    }
}

static uint64_t *put_pointers(uint64_t *to, uint64_t text, size_t count, size_t alignment)
{
    for (; count--; text += round_up(strlen(pointer(text)) + 1, alignment))
        *to++ = text;
    *to++ = 0;
    return to;
}

static void note_stack(uint64_t top, bool is_executable)
{
    struct rlimit limit = {0};

    SYSCALL(getrlimit, RLIMIT_STACK, &limit);
    memory_set_stack(page_down(top - MIN(limit.rlim_cur, 4096 * MIB)), page_up(top), is_executable);
}

void stack_build(struct thread *t, const char *name, const struct startup *startup,
                 const struct image *program, uint64_t loader_base)
{
    struct layout l = lay_out(name, startup, program);
    uint64_t auxv[MAX_AUXILIARY];
    uint8_t random[RANDOM_BYTES];
    uint64_t kernel_auxv[MAX_AUXILIARY] = {0};

    for (size_t i = 0; startup->auxv[i] && i + 4 <= MAX_AUXILIARY; i += 2)
        memcpy(kernel_auxv + i, startup->auxv + i, 2 * sizeof(uint64_t));
    /* The kernel has put the environment's texts directly after the arguments'. */
    memcpy(random, pointer(auxiliary_value(startup->auxv, AT_RANDOM)), sizeof(random));
    memmove(pointer(l.arguments), startup->argv[0], l.environment_end - l.arguments);
    memset(pointer(l.environment_end), 0, l.top - l.environment_end);

    uint64_t lowest = MIN(l.random, (uint64_t)startup->argv) - PAGE / 4;

    memset(pointer(lowest), 0, l.arguments - lowest);
    if (settings.options & SIM_FIXED_STACK)
        move_to_fixed_stack(&l, name, startup);

    size_t auxiliary_count = make_auxiliary(auxv, kernel_auxv, &l, program, loader_base);
    size_t words = 1 + startup->argc + 1 + startup->envc + 1 + auxiliary_count;

    if (!l.stack_pointer)
        l.stack_pointer = (l.random - words * sizeof(uint64_t)) & -(uint64_t)16;
    put_text(pointer(l.name), name);
    put_text(pointer(l.platform), arch.platform);
    memcpy(pointer(l.random), random, sizeof(random));
    if (settings.options & (SIM_SEEDED | SIM_SEEDED_HASHES))
        random_replace(t, l.random, sizeof(random));

    uint64_t *next = pointer(l.stack_pointer);

    *next++ = startup->argc;
    next = put_pointers(next, l.arguments, startup->argc, 1);
    if (l.aligned_environment)
        next = put_pointers(next, l.aligned_environment, startup->envc, TEXT_ALIGNMENT);
    else
        next = put_pointers(next, l.environment, startup->envc, 1);
    memcpy(next, auxv, auxiliary_count * sizeof(*auxv));
    tell_kernel(&l, program, l.stack_pointer, auxv, auxiliary_count);
    note_stack(l.top, program->has_executable_stack);
    arch_set_stack_pointer(t, l.stack_pointer);
}
