#include "translator/linux/vdso.h"

#include <elf.h>
#include <sys/time.h>
#include <time.h>

#include "translator/cache/pages.h"

enum function { CLOCK_GETTIME, GETTIMEOFDAY, GETCPU, FUNCTIONS };

typedef int vdso_function(uint64_t, uint64_t, uint64_t);

static vdso_function *functions[FUNCTIONS];
static uint64_t base;

static void note_symbol(const char *name, uint64_t address)
{
    static const char *const names[FUNCTIONS] = {"clock_gettime", "gettimeofday", "getcpu"};
    const char *rest = text_after(name, "__vdso_");

    if (!rest)
        rest = text_after(name, "__kernel_");
    for (size_t i = 0; i < FUNCTIONS; i++)
        if (rest && text_equal(rest, names[i]))
            functions[i] = (vdso_function *)pointer(address);
}

/* The kernel maps the whole file, so its sections can be read. */
void vdso_start(uint64_t address)
{
    const Elf64_Ehdr *header = pointer(address);
    const Elf64_Shdr *sections = pointer(address + header->e_shoff);

    base = address;
    for (const Elf64_Shdr *each = sections; each < sections + header->e_shnum; each++) {
        const Elf64_Sym *symbols = pointer(address + each->sh_offset);

        for (size_t i = 0; each->sh_type == SHT_DYNSYM && i < each->sh_size / sizeof(*symbols); i++)
            note_symbol(pointer(address + sections[each->sh_link].sh_offset + symbols[i].st_name),
                        address + symbols[i].st_value);
    }
}

void vdso_stop(void)
{
    for (size_t i = 0; i < FUNCTIONS; i++)
        __atomic_store_n(&functions[i], NULL, __ATOMIC_RELAXED);
}

void vdso_give_way(uint64_t start, uint64_t end)
{
    if (start <= base && end > base)
        vdso_stop();
}

/* The result goes to the argument `place`. The vDSO would crash where the kernel gives EFAULT. */
static long ask(const struct system_call *call, enum function which, unsigned place, size_t size)
{
    vdso_function *function = functions[which];
    uint64_t answer[2], a[2] = {call->arguments[0], call->arguments[1]};

    if (!function || !a[place] || (place == 0 && a[1]))
        return arch_syscall(call->number, call->arguments);
    a[place] = (uint64_t)answer;

    int result = function(a[0], a[1], 0);
    if (result < 0)
        return result;
    return user_write(call->arguments[place], answer, size) ? 0 : -EFAULT;
}

long vdso_clock_gettime(const struct system_call *call)
{
    return ask(call, CLOCK_GETTIME, 1, sizeof(struct timespec));
}

long vdso_gettimeofday(const struct system_call *call)
{
    return ask(call, GETTIMEOFDAY, 0, sizeof(struct timeval));
}

long vdso_getcpu(const struct system_call *call)
{
    return ask(call, GETCPU, 0, sizeof(unsigned));
}

long vdso_time(const struct system_call *call)
{
    vdso_function *function = functions[CLOCK_GETTIME];
    struct timespec now = {0};

    if (!function || call->arguments[0] || function(CLOCK_REALTIME_COARSE, (uint64_t)&now, 0) < 0)
        return arch_syscall(call->number, call->arguments);
    return now.tv_sec;
}
