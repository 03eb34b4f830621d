/*
 * Input that the command never reads must stay in the source, for whoever reads it next: a shell's
 * `while read` loop, for one. So hwcount first offers a copy of a little, through a pipe that holds
 * just one buffer and so polls as writable only once it has been emptied. Only then does it take
 * those bytes, and begin to read ahead.
 */
#include "process/input.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

/*
 * Any user may have a pipe this large. Input that fits reaches each later run in the same pieces.
 */
enum { LARGE_PIPE = 1 << 20, READ_SIZE = 1 << 16 };

static int open_source(struct input_source *in, const char *path, struct error *error)
{
    struct stat status = {0};

    input_close(in);

    int fd = path ? open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY) : STDIN_FILENO;
    if (fd < 0)
        return ERROR(error, errno, "cannot read --input %s: %m", path);
    fstat(fd, &status);
    in->is_open = true;
    in->path = path;
    in->fd = fd;
    in->start = lseek(fd, 0, SEEK_CUR);
    in->is_pipe = S_ISFIFO(status.st_mode);
    in->is_socket = S_ISSOCK(status.st_mode);
    if (path && S_ISDIR(status.st_mode))
        return ERROR(error, EISDIR, "cannot read --input %s: %s", path, strerror(EISDIR));
    return 0;
}

/* Takes up to `wanted` bytes, which must be there, out of the source. */
static int take(struct input_source *in, size_t wanted)
{
    if (in->size + wanted > in->capacity) {
        size_t capacity = MIN(2 * (in->size + wanted), MAX_KEPT_INPUT + READ_SIZE);
        char *grown = realloc(in->kept, capacity);

        if (!grown)
            return -ENOMEM;
        in->kept = grown;
        in->capacity = capacity;
    }

    ssize_t length = read(in->fd, in->kept + in->size, wanted);
    if (length < 0 && (errno == EAGAIN || errno == EINTR))
        return 0;
    in->has_ended = length <= 0;
    in->size += (size_t)MAX(length, 0);
    return in->size > MAX_KEPT_INPUT ? -EFBIG : 0;
}

/* Copies a little from the source to the run's pipe, and leaves it in the source. */
static void offer(struct input_source *in)
{
    char bytes[PIPE_BUF];
    ssize_t length = in->is_pipe ? tee(in->fd, in->writer, sizeof(bytes), SPLICE_F_NONBLOCK)
                                 : recv(in->fd, bytes, sizeof(bytes), MSG_PEEK | MSG_DONTWAIT);

    if (length > 0 && in->is_socket)
        length = write(in->writer, bytes, (size_t)length);
    in->offered = (size_t)MAX(length, 0);
    in->has_ended = length == 0 || (length < 0 && errno != EAGAIN);
}

static size_t unread_bytes(const struct input_source *in)
{
    int count = 0;

    ioctl(in->writer, FIONREAD, &count);
    return (size_t)count;
}

static bool source_is_ready(const struct input_source *in)
{
    return poll(&(struct pollfd){in->fd, POLLIN, 0}, 1, 0) > 0;
}

static int accept_offer(struct input_source *in)
{
    int rc = take(in, in->offered);

    in->fed = in->size;
    in->offered = 0;
    in->is_wanted = true;
    fcntl(in->writer, F_SETPIPE_SZ, LARGE_PIPE);
    return rc;
}

/* Returns 1 after a step forward, 0 if it must wait, or a negative errno. */
static int step(struct input_source *in)
{
    in->awaits_source = false;
    if (in->fed < in->size) {
        ssize_t length = write(in->writer, in->kept + in->fed, in->size - in->fed);

        in->fed += (size_t)MAX(length, 0);
        return length > 0;
    }
    if (in->has_ended) {
        close(in->writer);
        in->writer = -1;
        return 0;
    }
    if (!in->is_wanted && unread_bytes(in))
        return 0;

    int rc = 0;
    if (in->offered)
        rc = accept_offer(in);
    else if (!source_is_ready(in))
        in->awaits_source = true;
    else if (in->is_wanted)
        rc = take(in, READ_SIZE);
    else
        offer(in);
    return rc < 0 ? rc : !in->awaits_source;
}

int input_feed(struct input_source *in, struct error *error)
{
    int rc = in->is_feeding && in->writer >= 0;

    /* The steps are few, so that a command that reads without end does not hold up the timers. */
    for (int i = 0; i < 64 && rc > 0; i++)
        rc = step(in);
    if (rc == -ENOMEM)
        return ERROR_NO_MEMORY(error);
    if (rc >= 0)
        return 0;
    rc = ERROR(error, EFBIG,
               "the command read over %d MiB from a pipe, which is more than hwcount keeps for the "
               "later runs",
               MAX_KEPT_INPUT >> 20);
    error_hint(error, "save the input to a file, and give that with --input");
    return rc;
}

struct pollfd input_poll(const struct input_source *in)
{
    if (!in->is_feeding || in->writer < 0)
        return (struct pollfd){.fd = -1};
    if (in->awaits_source)
        return (struct pollfd){.fd = in->fd, .events = POLLIN};
    return (struct pollfd){.fd = in->writer, .events = POLLOUT};
}

int input_begin_run(struct input_source *in, const char *path, bool is_repeated, int *fd,
                    struct error *error)
{
    int ends[2];

    *fd = -1;

    int rc = in->is_open && in->path == path ? 0 : open_source(in, path, error);
    if (rc < 0)
        return rc;
    if (in->start >= 0)
        lseek(in->fd, in->start, SEEK_SET);
    if (!is_repeated || !(in->is_pipe || in->is_socket)) {
        *fd = path ? in->fd : -1;
        return 0;
    }
    if (pipe2(ends, O_CLOEXEC) < 0)
        return ERROR(error, errno, "cannot make a pipe for the command's input: %m");
    /* hwcount keeps the reading end open too, so a command that closes its own causes no error. */
    *fd = in->reader = ends[0];
    in->writer = ends[1];
    in->is_feeding = true;
    in->fed = in->offered = 0;
    fcntl(in->writer, F_SETFL, O_NONBLOCK);
    fcntl(in->writer, F_SETPIPE_SZ, in->is_wanted ? LARGE_PIPE : 1);
    return input_feed(in, error);
}

int64_t input_bytes_read(const struct input_source *in, bool *has_run_out)
{
    struct stat status;

    if (in->is_feeding) {
        *has_run_out = in->has_ended;
        return (int64_t)(in->size + (in->offered ? in->offered - unread_bytes(in) : 0));
    }
    if (!in->is_open || fstat(in->fd, &status) < 0)
        return 0;

    /* A device such as /dev/null or a terminal has no size, and so counts as empty. */
    off_t offset = S_ISREG(status.st_mode) ? lseek(in->fd, 0, SEEK_CUR) : in->start;
    *has_run_out = offset >= status.st_size || !S_ISREG(status.st_mode);
    return MAX(offset - in->start, 0);
}

void input_end_run(struct input_source *in)
{
    if (!in->is_feeding)
        return;

    size_t unread = in->offered ? unread_bytes(in) : 0;
    if (in->offered > unread)
        take(in, in->offered - unread);
    if (in->writer >= 0)
        close(in->writer);
    close(in->reader);
    in->is_feeding = false;
}

void input_close(struct input_source *in)
{
    input_end_run(in);
    if (in->is_open && in->path)
        close(in->fd);
    free(in->kept);
    memset(in, 0, sizeof(*in));
}
