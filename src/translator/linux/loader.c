#include "translator/linux/loader.h"

#include <sys/mman.h>

#include "translator/base/memory.h"
#include "translator/cache/capacity.h"
#include "translator/cache/mappings.h"
#include "translator/cache/pages.h"
#include "translator/linux/executable.h"
#include "translator/linux/first_stack.h"
#include "translator/linux/memory_calls.h"

static int protection_of(const Elf64_Phdr *segment)
{
    return (segment->p_flags & (PF_R | PF_X) ? PROT_READ : 0) |
           (segment->p_flags & PF_W ? PROT_WRITE : 0) | (segment->p_flags & PF_X ? PROT_EXEC : 0);
}

static bool map_segment(int fd, const Elf64_Phdr *segment, uint64_t bias)
{
    uint64_t address = segment->p_vaddr + bias, start = page_down(address);
    uint64_t file_end = address + segment->p_filesz, end = page_up(address + segment->p_memsz);
    uint64_t zeros = segment->p_filesz ? page_up(file_end) : start;
    int protection = protection_of(segment);

    if (segment->p_filesz) {
        uint64_t offset = page_down(segment->p_offset);

        if (is_error(SYSCALL(mmap, start, zeros - start, protection, MAP_PRIVATE | MAP_FIXED, fd,
                             offset)))
            return false;
        if (segment->p_memsz > segment->p_filesz && protection & PROT_WRITE)
            memset(pointer(file_end), 0, zeros - file_end);
        pages_map((struct mapping){start, zeros, (uint8_t)protection, .has_file = true,
                                   .module = module_of_descriptor(fd, start - offset)});
    }
    if (end <= zeros)
        return true;
    protection |= PROT_READ | PROT_WRITE;
    pages_map((struct mapping){zeros, end, .protection = (uint8_t)protection});
    return !is_error(
        SYSCALL(mmap, zeros, end - zeros, protection, MAP_PRIVATE | MAP_FIXED | MAP_ANONYMOUS, -1));
}

/* QEMU's user mode puts the engine and its stack where the kernel would put the program. */
static uint64_t room_for_program(uint64_t size)
{
    return PROGRAM_BASE + (memory_is_fixed(PROGRAM_BASE, PROGRAM_BASE + size) ? 256 * MIB : 0);
}

static bool map_image(const struct elf *elf, bool is_loader, struct image *image)
{
    uint64_t start = UINT64_MAX, end = 0, alignment = KERNEL_PAGE;
    const Elf64_Phdr *last = elf->segments + elf->header.e_phnum;

    for (const Elf64_Phdr *each = elf->segments; each < last; each++) {
        if (each->p_type != PT_LOAD)
            continue;
        start = MIN(start, page_down(each->p_vaddr));
        end = MAX(end, page_up(each->p_vaddr + each->p_memsz));
        if (!(each->p_align & (each->p_align - 1)) && each->p_align <= 16 * MIB)
            alignment = MAX(alignment, each->p_align);
        if (elf->header.e_phoff - each->p_offset < each->p_filesz)
            image->segments = each->p_vaddr + elf->header.e_phoff - each->p_offset;
    }
    if (elf->header.e_type == ET_DYN) {
        uint64_t size = end - start;
        uint64_t base = is_loader ? mappings_room_for_library(size) : room_for_program(size);

        image->bias = (base & -alignment) - start;
    }
    image->segments += image->bias;
    image->segment_count = elf->header.e_phnum;
    image->entry = elf->header.e_entry + image->bias;
    image->start = start + image->bias;
    image->end = end + image->bias;
    if (memory_is_fixed(image->start, image->end))
        return false;
    lock(&engine_lock);
    cache_give_way(image->start, image->end, true);
    unlock(&engine_lock);
    for (const Elf64_Phdr *each = elf->segments; each < last; each++)
        if (each->p_type == PT_LOAD && !map_segment(elf->fd, each, image->bias))
            return false;
    return true;
}

bool loader_start(struct thread *t, int fd, const char *name, const struct startup *startup)
{
    struct elf program = {.fd = fd}, loader;
    struct image program_image = {0}, loader_image = {0};

    if (!elf_read(&program) || !elf_open_loader(&program, &loader) ||
        !map_image(&program, false, &program_image) ||
        (loader.fd >= 0 && !map_image(&loader, true, &loader_image)))
        return false;
    SYSCALL(close, loader.fd);

    const Elf64_Phdr *stack = elf_segment(&program, PT_GNU_STACK);
    program_image.has_executable_stack = stack && stack->p_flags & PF_X;
    t->pc = loader.fd >= 0 ? loader_image.entry : program_image.entry;
    stack_build(t, name, startup, &program_image, loader_image.bias);
    memory_start_break(program_image.end);
    return true;
}
