/* Finds the file that a process mapped, wherever it lives and whatever has become of its path. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "symbols/binary.h"
#include "symbols/loaded_image.h"
#include "sys/clock.h"
#include "sys/memory_limits.h"

/* A small file is copied, which keeps it safe from being overwritten. A build makes many such. */
enum { MAX_COPIED_SIZE = 64 << 10, SPARE_MEMORY = 16 << 20 };

static const char changed[] = "it was rebuilt or changed after it started";
static const char deleted[] = "it was deleted";
static const char corrupt[] = "it is corrupt, or no ELF file";

static void drop_image(struct binary *b)
{
    binary_close(b);
    b->has_symbols = false;
    b->segments.count = 0;
    b->path = NULL;
}

static bool parse_image(struct binary *b)
{
    const struct elfutils *dw = elfutils_load();
    GElf_Phdr segment;
    size_t count = 0;

    b->elf = dw->elf_memory(b->image, b->size);
    if (!b->elf || dw->elf_kind(b->elf) != ELF_K_ELF || dw->elf_getphdrnum(b->elf, &count) < 0)
        return false;
    for (size_t i = 0; i < count && dw->gelf_getphdr(b->elf, (int)i, &segment); i++)
        if (segment.p_type == PT_LOAD || segment.p_type == PT_GNU_EH_FRAME ||
            segment.p_type == PT_INTERP)
            VEC_ADD(b->arena, &b->segments, segment);
    return b->segments.count > 0;
}

bool binary_adopt_image(struct binary *b, char *image, size_t size)
{
    b->has_tried_open = true;
    b->image = image;
    b->size = size;
    if (image && elfutils_load() && parse_image(b))
        return true;
    drop_image(b);
    return false;
}

/* Every 64-bit process has the same vDSO as this one. */
static const char *open_vdso(struct binary *b)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    const ElfW(Ehdr) *own = (const void *)getauxval(AT_SYSINFO_EHDR);
    size_t size = own ? own->e_shoff + (size_t)own->e_shnum * own->e_shentsize : 0;
    char *copy = size ? malloc(size) : NULL;

    if (copy)
        memcpy(copy, own, size);
    return binary_adopt_image(b, copy, size) ? NULL : corrupt;
}

/* The image is writable, because elfutils changes a section's header when it decompresses it. */
static bool load_image(struct binary *b, int fd)
{
    b->size = (size_t)b->status.st_size;
    if (b->size <= MAX_COPIED_SIZE) {
        b->image = malloc(b->size + 1);
        return b->image && read(fd, b->image, b->size) == (ssize_t)b->size;
    }
    if (!memory_has_room(b->size + SPARE_MEMORY))
        return false;

    void *image = mmap(NULL, b->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, fd, 0);
    b->is_mmapped = image != MAP_FAILED;
    b->image = b->is_mmapped ? image : NULL;
    return b->is_mmapped;
}

/*
 * Whatever replaces a file sets its time of change, but so does renaming or unlinking it, which
 * leaves a link in /proc good. A build id excuses a change, unless the file was written too: it
 * does not cover the symbols. On an overlay, the kernel may report another inode than stat() does.
 */
static bool may_be_same_file(const struct binary *b, int fd, bool is_proc_link)
{
    bool was_changed = time_is_later(b->status.st_ctim, b->mapped_at);
    bool was_written = was_changed && time_is_later(b->status.st_mtim, b->mapped_at);
    struct statfs system;

    if (b->identity.build_id_size)
        return !was_written;
    if (is_proc_link)
        return !was_written && b->status.st_ino == b->identity.inode;
    if (!b->identity.inode || b->status.st_ino == b->identity.inode)
        return !was_changed;
    return !was_changed && !b->is_deleted && fstatfs(fd, &system) == 0 &&
           system.f_type == OVERLAYFS_SUPER_MAGIC;
}

static bool has_expected_build_id(const struct binary *b)
{
    const void *id;
    size_t size = b->identity.build_id_size;

    return !size || (elfutils_load()->dwelf_elf_gnu_build_id(b->elf, &id) == (ssize_t)size &&
                     memcmp(id, b->identity.build_id, size) == 0);
}

static const char *try_descriptor(struct binary *b, int fd, bool is_proc_link)
{
    if (fstat(fd, &b->status) < 0 || !may_be_same_file(b, fd, is_proc_link))
        return changed;
    if (!load_image(b, fd))
        return "there was too little memory to read it";
    if (!parse_image(b))
        return corrupt;
    return has_expected_build_id(b) ? NULL : changed;
}

/* Returns why the file at `path` will not do, or NULL if it has been taken. */
static const char *try_path(struct binary *b, const char *path, bool is_proc_link)
{
    struct binary asked = *b;

    /* Opening a device can have effects. */
    if (stat(path, &b->status) == 0 && !S_ISREG(b->status.st_mode))
        return corrupt;

    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return errno == ENOENT ? deleted : "it cannot be opened; check its permissions";

    const char *problem = try_descriptor(b, fd, is_proc_link);
    close(fd);
    if (!problem) {
        b->path = is_proc_link || path == b->name ? b->name : arena_keep(b->arena, path);
        return NULL;
    }
    drop_image(b);
    b->mapped_at = asked.mapped_at;
    b->is_deleted = asked.is_deleted;
    return problem;
}

/*
 * The path comes first as the process sees it, which may be in a container, and then as we do. The
 * links in /proc reach a deleted file: map_files only for root, and exe for anyone.
 */
static const char *open_file(struct binary *b, struct live_mapping mapping)
{
    char path[PATH_MAX + 32];
    struct stat theirs;
    struct stat ours;

    snprintf(path, sizeof(path), "/proc/%d/root%s", mapping.tid, b->name);

    bool is_elsewhere =
        mapping.tid && stat(path, &theirs) == 0 &&
        (stat(b->name, &ours) < 0 || ours.st_dev != theirs.st_dev || ours.st_ino != theirs.st_ino);
    if (is_elsewhere && !try_path(b, path, false))
        return NULL;

    const char *problem = try_path(b, b->name, false);
    if (!problem || !mapping.tid)
        return problem;
    snprintf(path, sizeof(path), "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, mapping.tid,
             mapping.start, mapping.end);
    if (!try_path(b, path, true))
        return NULL;
    snprintf(path, sizeof(path), "/proc/%d/exe", mapping.tid);
    if (!try_path(b, path, true))
        return NULL;

    size_t size = 0;
    char *image = loaded_image_read(mapping.tid, mapping.start, b->name, &size);
    if (binary_adopt_image(b, image, size) && has_expected_build_id(b))
        return NULL;
    drop_image(b);
    return problem;
}

void binary_open(struct binary *b, struct live_mapping mapping)
{
    b->has_tried_open = true;
    if (b->kind != BINARY_FILE && b->kind != BINARY_VDSO)
        return;
    if (!elfutils_load())
        b->name_problem = "reading it takes elfutils; install the package libdw1";
    else if (b->kind == BINARY_VDSO)
        b->name_problem = open_vdso(b);
    else
        b->name_problem = open_file(b, mapping);
}

struct binary binary_at_path(struct arena *arena, const char *path)
{
    /* As if it was mapped at the end of time, so that no change to the file counts against it. */
    return (struct binary){arena, strcmp(path, "[vdso]") == 0 ? BINARY_VDSO : BINARY_FILE, path,
                           .mapped_at.tv_sec = INT64_MAX};
}

bool binary_was_overwritten(const struct binary *b)
{
    struct stat now;

    return b->path && stat(b->path, &now) == 0 && now.st_dev == b->status.st_dev &&
           now.st_ino == b->status.st_ino &&
           (now.st_size != b->status.st_size || time_is_later(now.st_mtim, b->status.st_mtim));
}
