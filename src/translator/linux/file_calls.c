#include "translator/linux/file_calls.h"

#include <fcntl.h>
#include <unistd.h>

#include "translator/base/user.h"
#include "translator/cache/pages.h"
#include "translator/linux/busy_files.h"
#include "translator/linux/cpu_count.h"
#include "translator/linux/exe_link.h"
#include "translator/linux/maps_file.h"
#include "translator/linux/random.h"
#include "translator/linux/seccomp.h"

/* Which argument is the path. In the second case, the first is the folder that it starts from. */
enum path_place { PATH_FIRST, PATH_SECOND };

/* /proc/PID/mem has been opened, through which even code that is read-only can be written. */
static bool has_memory_file;

/* Reads the call's path, and returns whether it is this process's link to its executable. */
static bool names_exe_link(const struct system_call *call, enum path_place place, char *path)
{
    if (!user_read_text(path, call->arguments[place], PATH_SIZE))
        *path = '\0';
    return exe_link_is(place == PATH_SECOND ? (int)call->arguments[0] : AT_FDCWD, path);
}

static long read_link(const struct system_call *call, enum path_place place)
{
    char path[PATH_SIZE];
    int size = (int)call->arguments[place + 2];

    if (size <= 0 || !names_exe_link(call, place, path))
        return arch_syscall(call->number, call->arguments);
    exe_link_read(path);

    size_t length = MIN(strlen(path), (size_t)size);
    return user_write(call->arguments[place + 1], path, length) ? (long)length : -EFAULT;
}

/* Makes the call, on the program's own file if it would reach the engine's. Fills in `path`. */
static long follow_path(const struct system_call *call, enum path_place place, bool follows_links,
                        char *path)
{
    uint64_t arguments[6];

    memcpy(arguments, call->arguments, sizeof(arguments));
    if (names_exe_link(call, place, path) && follows_links) {
        exe_link_redirect(path);
        arguments[place] = (uint64_t)path;
    }
    return arch_syscall(call->number, arguments);
}

static long get_status(const struct system_call *call, enum path_place place, uint64_t flags)
{
    char path[PATH_SIZE];

    return follow_path(call, place, !(flags & AT_SYMLINK_NOFOLLOW), path);
}

static bool is_busy(const struct system_call *call, enum path_place place, bool follows_links,
                    char *path)
{
    if (!seccomp_allows_files())
        return false;
    if (names_exe_link(call, place, path) && follows_links)
        exe_link_redirect(path);
    return busy_files_has(place == PATH_SECOND ? (int)call->arguments[0] : AT_FDCWD, path,
                          follows_links ? 0 : AT_SYMLINK_NOFOLLOW);
}

long files_truncate(const struct system_call *call)
{
    char path[PATH_SIZE];

    if (is_busy(call, PATH_FIRST, true, path))
        return -ETXTBSY;
    return arch_syscall(call->number, call->arguments);
}

static long open_path(const struct system_call *call, enum path_place place, uint64_t flags)
{
    bool is_new = (flags & (O_CREAT | O_EXCL)) == (O_CREAT | O_EXCL);
    char path[PATH_SIZE];

    if (flags & (O_ACCMODE | O_TRUNC) && !is_new && !(flags & (O_PATH | O_DIRECTORY)) &&
        is_busy(call, place, !(flags & O_NOFOLLOW), path))
        return -ETXTBSY;

    long result = follow_path(call, place, !(flags & O_NOFOLLOW), path);
    if (result < 0)
        return result;
    if (text_equal(base_name(path), "mem"))
        has_memory_file = true;
    if (text_after(path, "/dev/"))
        random_after_open((int)result);
    maps_file_replace((int)result, path);
    cpu_count_replace_file((int)result, path);
    return result;
}

long files_open(const struct system_call *call)
{
    return open_path(call, PATH_FIRST, call->arguments[1]);
}

long files_openat(const struct system_call *call)
{
    return open_path(call, PATH_SECOND, call->arguments[2]);
}

long files_openat2(const struct system_call *call)
{
    uint64_t flags = 0;

    user_read(&flags, call->arguments[2], sizeof(flags));
    return open_path(call, PATH_SECOND, flags);
}

long files_stat(const struct system_call *call)
{
    return get_status(call, PATH_FIRST, 0);
}

long files_newfstatat(const struct system_call *call)
{
    return get_status(call, PATH_SECOND, call->arguments[3]);
}

long files_statx(const struct system_call *call)
{
    return get_status(call, PATH_SECOND, call->arguments[2]);
}

long files_readlink(const struct system_call *call)
{
    return read_link(call, PATH_FIRST);
}

long files_readlinkat(const struct system_call *call)
{
    return read_link(call, PATH_SECOND);
}

long files_read(const struct system_call *call)
{
    maps_file_before_read((int)call->arguments[0], -1);
    return random_read(call);
}

long files_read_at(const struct system_call *call)
{
    maps_file_before_read((int)call->arguments[0], (int64_t)call->arguments[3]);
    return random_read(call);
}

/* An offset of -1 stands for the descriptor's own. */
static long write_file(const struct system_call *call, int64_t offset)
{
    long result = arch_syscall(call->number, call->arguments);
    int fd = (int)call->arguments[0];
    char path[PATH_SIZE];

    if (!has_memory_file || result <= 0)
        return result;
    path_of_descriptor(fd, path);
    if (!text_after(path, "/proc/") || !text_equal(base_name(path), "mem"))
        return result;

    uint64_t start = (uint64_t)(offset == -1 ? SYSCALL(lseek, fd, 0, SEEK_CUR) - result : offset);
    lock(&engine_lock);
    pages_unguard(start, start + (uint64_t)result);
    pages_forget(start, start + (uint64_t)result);
    unlock(&engine_lock);
    return result;
}

long files_write(const struct system_call *call)
{
    return write_file(call, -1);
}

long files_write_at(const struct system_call *call)
{
    return write_file(call, (int64_t)call->arguments[3]);
}
