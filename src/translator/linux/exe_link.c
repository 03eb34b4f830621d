#include "translator/linux/exe_link.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "translator/base/memory.h"

static char program[PATH_SIZE], first_link[PATH_SIZE], by_descriptor[32], by_mapping[80];

/* A file that has no name, such as a memfd, can be reached again only by a descriptor. */
static void keep_if_nameless(int fd)
{
    struct stat status = {0};

    if (SYSCALL(fstat, fd, &status) != 0 || status.st_nlink)
        return;

    int kept = descriptor_set_aside(fd);
    if (kept >= 0)
        put_number(put_text(by_descriptor, "/proc/self/fd/"), (uint64_t)kept);
}

/* The kernel takes no leading zero, and the address fills five or six bytes. */
static char *put_address(char *to, uint64_t address)
{
    size_t size = address >> 40 ? 6 : 5;
    uint64_t big_endian = __builtin_bswap64(address << (64 - 8 * size));

    return put_hex(to, &big_endian, size);
}

/* The kernel has a link for each mapping of a file, which follows it when it is renamed. */
static void keep_mapping(int fd)
{
    uint64_t address = (uint64_t)SYSCALL(mmap, FILE_PAGE, KERNEL_PAGE, PROT_NONE, MAP_PRIVATE, fd);
    char *end = put_address(put_text(by_mapping, "/proc/self/map_files/"), address);

    put_address(put_text(end, "-"), address + KERNEL_PAGE);
}

void exe_link_start(int fd, const char *name)
{
    put_text(program, name);
    path_of_descriptor(fd, first_link);
    keep_mapping(fd);
    keep_if_nameless(fd);
    SYSCALL(close, fd);
    SYSCALL(prctl, PR_SET_NAME, base_name(name));
}

const char *exe_link_program(void)
{
    return program;
}

void exe_link_read(char *text)
{
    long length = SYSCALL(readlinkat, AT_FDCWD, by_mapping, text, PATH_SIZE - 1);

    if (length > 0)
        text[length] = '\0';
    else
        put_text(text, first_link);
}

bool is_proc_of_another_process(const char *path)
{
    const char *digits = text_after(path, "/proc/");
    char own[24] = "";

    if (!digits || *digits < '0' || *digits > '9')
        return false;
    SYSCALL(readlinkat, AT_FDCWD, "/proc/self", own, sizeof(own) - 1);

    const char *rest = text_after(digits, own);
    return !rest || *rest != '/';
}

bool exe_link_is(int at, const char *path)
{
    char target[PATH_SIZE], engine[PATH_SIZE];

    if (!text_equal(base_name(path), "exe") || !*first_link || is_proc_of_another_process(path))
        return false;

    long length = SYSCALL(readlinkat, at, path, target, sizeof(target));
    return length > 0 &&
           length ==
               SYSCALL(readlinkat, AT_FDCWD, "/proc/thread-self/exe", engine, sizeof(engine)) &&
           memcmp(target, engine, (size_t)length) == 0;
}

/* Anyone may read a mapping's link, but only root may follow it. */
void exe_link_redirect(char *path)
{
    struct stat status;

    if (*by_descriptor)
        put_text(path, by_descriptor);
    else if (SYSCALL(newfstatat, AT_FDCWD, by_mapping, &status) == 0)
        put_text(path, by_mapping);
    else
        exe_link_read(path);
}
