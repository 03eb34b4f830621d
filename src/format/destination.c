#include "format/destination.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "base/text.h"
#include "format/write_all.h"
#include "sys/clock.h"
#include "sys/host.h"

static int refuse(const struct destination *d, int code, struct error *error)
{
    return ERROR(error, code, "cannot write the report to %s: %s", d->name, strerror(code));
}

static int expand(struct arena *arena, const char *pattern, const char **path, struct error *error)
{
    *path = "";
    if (strlen(pattern) >= PATH_MAX || !*pattern)
        return ERROR(error, EINVAL, "-o takes a file name of 1 to %d bytes", PATH_MAX - 1);
    for (const char *at = pattern; *at; at += 2) {
        int length = (int)strcspn(at, "%");

        *path = arena_printf(arena, "%s%.*s", *path, length, at);
        at += length;
        if (!*at)
            break;
        if (at[1] == 'r' || at[1] == 'p') {
            *path = arena_printf(arena, "%s%ld", *path,
                                 at[1] == 'p' ? getpid() : MAX(host_describe(arena).rank, 0));
        } else if (at[1] == 'h' || at[1] == '%') {
            *path = arena_join(arena, *path, "", at[1] == 'h' ? host_describe(arena).name : "%");
        } else {
            size_t offset = (size_t)(at - pattern);
            int rc = ERROR_AT(error, word_slice(arena, word_of(pattern), offset, offset + 1),
                              "unknown %% sequence in the name of the report");

            error_hint(error,
                       "%%r is the rank, %%h the host, %%p the pid, and %%%% a percent sign");
            return rc;
        }
    }
    return arena->failed ? ERROR_NO_MEMORY(error) : 0;
}

/* With its last slash. */
static const char *folder_of(struct arena *arena, const char *path)
{
    return arena_copy(arena, path, (size_t)(basename(path) - path));
}

/* A link in /proc, where /dev/stdout leads, stands for an open file and not for a name. */
static const char *follow_links(struct arena *arena, const char *path, bool *is_open_file)
{
    char target[PATH_MAX];
    struct statfs filesystem;
    ssize_t length;

    for (int i = 0; i < MAXSYMLINKS && (length = readlink(path, target, sizeof(target))) > 0; i++) {
        const char *folder = folder_of(arena, path);

        *is_open_file = statfs(folder, &filesystem) == 0 && filesystem.f_type == PROC_SUPER_MAGIC;
        if (*is_open_file)
            break;
        path = arena_printf(arena, "%s%.*s", *target == '/' ? "" : folder, (int)length, target);
    }
    return path;
}

/* One of our own descriptors is shared, so that what is written to it later comes after. */
static int open_through(const char *path, const struct stat *status)
{
    struct stat own;
    uint64_t number;

    if (text_to_u64(basename(path), &number) == 0 && number <= INT_MAX &&
        fstat((int)number, &own) == 0 && own.st_dev == status->st_dev &&
        own.st_ino == status->st_ino)
        return fcntl((int)number, F_DUPFD_CLOEXEC, 0);
    return open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY);
}

static int create_beside(const struct destination *d, char *name, size_t size)
{
    snprintf(name, size, "%s.hwcount-XXXXXX", folder_of(d->arena, d->path));
    return mkostemp(name, O_CLOEXEC);
}

/* `old` is the status of the file that is there now, or NULL if there is none. */
static int check_file(struct destination *d, const struct stat *old, struct error *error)
{
    char name[PATH_MAX + NAME_MAX];
    struct stat fresh;

    if (old && access(d->path, W_OK) < 0)
        return refuse(d, errno, error);

    int fd = create_beside(d, name, sizeof(name));
    if (fd < 0) {
        d->is_replaced = false;
        return old && (errno == EACCES || errno == EROFS || errno == ENOENT)
                   ? 0
                   : refuse(d, errno, error);
    }
    /* On FAT, and on some network file systems, every file is executable. */
    d->is_executable = old && fstat(fd, &fresh) == 0 && old->st_mode & ~fresh.st_mode & S_IXUSR;
    unlink(name);
    close(fd);
    return 0;
}

int destination_open(struct destination *d, struct arena *arena, const char *pattern, int otherwise,
                     bool in_pieces, struct error *error)
{
    struct stat status;
    bool is_open_file = false;

    *d = (struct destination){.arena = arena, .fd = -1, .in_pieces = in_pieces};
    if (!pattern || strcmp(pattern, "-") == 0) {
        d->fd = pattern ? STDOUT_FILENO : otherwise;
        d->name = d->fd == STDOUT_FILENO ? "standard output" : "standard error";
        d->terminal = terminal_style_of(d->fd);
        return 0;
    }

    int rc = expand(arena, pattern, &d->name, error);
    if (rc < 0)
        return rc;
    const char *path = follow_links(arena, d->name, &is_open_file);
    bool exists = stat(path, &status) == 0;
    if (!exists && errno != ENOENT)
        return refuse(d, errno, error);
    if (exists && (is_open_file || !S_ISREG(status.st_mode))) {
        d->fd = open_through(path, &status);
        d->owns_fd = d->fd >= 0;
        rc = d->fd < 0 ? refuse(d, errno, error) : 0;
    } else {
        d->path = path;
        d->is_replaced = !in_pieces;
        rc = check_file(d, exists ? &status : NULL, error);
    }
    d->terminal = terminal_style_of(d->fd);
    return rc;
}

static int copy_ownership(int fd, const char *path)
{
    struct stat old;
    mode_t mask = umask(0);

    umask(mask);
    if (stat(path, &old) < 0)
        return fchmod(fd, DEFFILEMODE & ~mask) < 0 ? -errno : 0;
    /* Another user's file keeps its owner only if it is written in place. */
    if (fchown(fd, old.st_uid, old.st_gid) < 0)
        return -EPERM;
    return fchmod(fd, old.st_mode & ACCESSPERMS) < 0 ? -errno : 0;
}

static int replace(const struct destination *d, const struct report_buffer *out)
{
    char name[PATH_MAX + NAME_MAX];
    int fd = create_beside(d, name, sizeof(name));

    if (fd < 0)
        return -errno;

    int rc = write_all(fd, out->text, out->length);
    if (rc == 0)
        rc = copy_ownership(fd, d->path);
    if (close(fd) < 0 && rc == 0)
        rc = -errno;
    if (rc == 0 && rename(name, d->path) < 0)
        rc = -errno;
    if (rc < 0)
        unlink(name);
    return rc;
}

static int open_file(struct destination *d, int flags)
{
    d->fd = open(d->path, flags | O_CREAT | O_CLOEXEC, DEFFILEMODE);
    d->owns_fd = d->fd >= 0;
    return d->fd < 0 ? -errno : 0;
}

static int write_whole_file(struct destination *d, const struct report_buffer *out)
{
    int rc = d->is_replaced ? replace(d, out) : 0;

    /* A file that is a mount point, as in a container, cannot be renamed over. */
    if (d->is_replaced && rc != -EBUSY && rc != -EPERM)
        return rc;
    /* Where the file system cannot reserve room, posix_fallocate() reads the file to do so. */
    rc = open_file(d, access(d->path, R_OK) == 0 ? O_RDWR : O_WRONLY);
    return rc < 0 ? rc : overwrite_in_place(d->fd, out->text, out->length);
}

static int write_backlog(struct destination *d, int64_t patience_ns)
{
    ssize_t written = write_for_a_while(d->fd, d->backlog, d->backlog_length, patience_ns);

    if (written < 0)
        return (int)written;
    d->backlog_length -= (size_t)written;
    memmove(d->backlog, d->backlog + written, d->backlog_length);
    return 0;
}

/* The run's timers and signals wait meanwhile, so a reader that has stopped is left behind. */
static int write_piece(struct destination *d, const struct report_buffer *out)
{
    char *grown = realloc(d->backlog, d->backlog_length + out->length + 1);

    if (!grown)
        return -ENOMEM;
    d->backlog = grown;
    memcpy(d->backlog + d->backlog_length, out->text, out->length);
    d->backlog_length += out->length;
    return write_backlog(d, 20 * MILLISECOND);
}

bool destination_is_stalled(struct destination *d)
{
    /* A failure will be met again, and reported, by the next write. */
    return d->backlog_length && write_backlog(d, MILLISECOND) == 0 && d->backlog_length;
}

static int deliver(struct destination *d, const struct report_buffer *out)
{
    if (d->in_pieces && !d->path)
        return write_piece(d, out);
    if (d->path && !d->in_pieces && d->fd < 0)
        return write_whole_file(d, out);

    int rc = d->path && d->fd < 0 ? open_file(d, O_WRONLY | O_TRUNC) : 0;
    return rc < 0 ? rc : write_all(d->fd, out->text, out->length);
}

int destination_write(struct destination *d, struct report_buffer *out, struct error *error)
{
    int rc = report_finish(out) ? deliver(d, out) : -ENOMEM;

    report_free(out);
    return rc < 0 ? refuse(d, -rc, error) : 0;
}

int destination_close(struct destination *d, struct error *error)
{
    int rc = write_all(d->fd, d->backlog, d->backlog_length);

    if (d->owns_fd && close(d->fd) < 0 && rc == 0)
        rc = -errno;
    free(d->backlog);
    d->backlog = NULL;
    d->backlog_length = 0;
    d->owns_fd = false;
    return rc < 0 ? refuse(d, -rc, error) : 0;
}
