#include "translator/linux/stream_calls.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statfs.h>

#include "translator/base/user.h"
#include "translator/cache/pages.h"
#include "translator/linux/clock_calls.h"
#include "translator/linux/ordered_wait.h"
#include "translator/turns/clock.h"
#include "translator/turns/queue.h"
#include "translator/turns/timers.h"

enum { ATOMIC_WRITE = 4096, MAX_PARTS = 1024 };

enum file_kind {
    FILE_PLAIN = 1, /* it waits for nothing but a disk */
    FILE_PIPE,
    FILE_SOCKET,
    FILE_EVENTS, /* as from eventfd and signalfd, for which poll tells exactly if a call blocks */
    FILE_DEVICE, /* a terminal, a FIFO or any other, for which it does not */
};

static enum file_kind ask_kind(int fd)
{
    enum { MEMORY_DEVICES = 1, PIPES = 0x50495045 /* PIPEFS_MAGIC */ };
    struct stat status = {0};
    struct statfs system = {0};

    if (SYSCALL(fstat, fd, &status) < 0)
        return 0;
    switch (status.st_mode & S_IFMT) {
    case 0:
        return FILE_EVENTS;
    case S_IFSOCK:
        return FILE_SOCKET;
    case S_IFIFO:
        SYSCALL(fstatfs, fd, &system);
        return system.f_type == PIPES ? FILE_PIPE : FILE_DEVICE;
    case S_IFCHR:
        return status.st_rdev >> 8 == MEMORY_DEVICES ? FILE_PLAIN : FILE_DEVICE;
    default:
        return FILE_PLAIN;
    }
}

static enum file_kind kind_of(const struct thread *t, uint64_t fd)
{
    uint8_t unknown = 0, *kinds = t->process->turns.file_kinds;
    uint8_t *kind = (uint32_t)fd < KNOWN_DESCRIPTORS ? &kinds[(uint32_t)fd] : &unknown;

    if (!*kind)
        *kind = (uint8_t)ask_kind((int)fd);
    return *kind ? *kind : FILE_PLAIN;
}

void streams_forget(struct thread *t, uint32_t first, uint32_t last)
{
    for (uint32_t fd = first; fd <= last && fd < KNOWN_DESCRIPTORS; fd++)
        t->process->turns.file_kinds[fd] = 0;
    FOR_TIMERS(each)
    if (each->process == t->process->serial && each->kind == TIMER_DESCRIPTOR &&
        (uint32_t)each->id >= first && (uint32_t)each->id <= last)
        timer_hand_back(each);
}

static bool is_ready(uint64_t fd, short events)
{
    struct pollfd asked = {(int)fd, events};

    return SYSCALL(ppoll, &asked, 1, (uint64_t[2]){0}) > 0;
}

/* A call on a descriptor that is open only for the other direction fails at once. */
static bool may_block(uint64_t fd, int other_direction)
{
    long flags = SYSCALL(fcntl, fd, F_GETFL);

    return flags >= 0 && !(flags & O_NONBLOCK) && (flags & O_ACCMODE) != other_direction;
}

static long with_news(long result)
{
    if (result != NOT_YET && result != -EAGAIN)
        queue_tell(NEWS_FILES);
    return result;
}

/* The inode of the pipe that a read or a write is for, or 0 if that is no pipe. */
static uint64_t pipe_of(const struct system_call *call)
{
    struct stat status = {0};

    if (kind_of(call->thread, call->arguments[0]) == FILE_PIPE)
        SYSCALL(fstat, call->arguments[0], &status);
    return status.st_ino;
}

/* Like with_news(), but in a pipeline it wakes only the neighbour. */
static long with_news_of_data(const struct system_call *call, long result)
{
    uint64_t pipe = result > 0 ? pipe_of(call) : 0;

    if (!pipe)
        return with_news(result);
    queue_tell_of_pipe(pipe);
    return result;
}

/* The buffers of a call, as a list. `single` holds the one of a call that has no list. */
struct buffers {
    uint64_t list, count;
    struct iovec single;
};

static struct buffers buffers_of(const struct system_call *call)
{
    const uint64_t *a = call->arguments;
    struct msghdr message = {0};

    switch (call->number) {
    case SYS_readv:
    case SYS_writev:
    case SYS_preadv2:
    case SYS_pwritev2:
        return (struct buffers){a[1], MIN(a[2], MAX_PARTS)};
    case SYS_sendmsg:
    case SYS_recvmsg:
        user_read(&message, a[1], sizeof(message));
        return (struct buffers){(uint64_t)message.msg_iov, MIN(message.msg_iovlen, MAX_PARTS)};
    default:
        return (struct buffers){.count = 1, .single = {pointer(a[1]), a[2]}};
    }
}

/* Returns how many bytes lie beyond the first `done`, and sets `*next` to the first run of them. */
static uint64_t bytes_left(const struct system_call *call, uint64_t done, struct iovec *next)
{
    struct buffers buffers = buffers_of(call);
    uint64_t left = 0;

    for (uint64_t i = 0; i < buffers.count; i++) {
        struct iovec part = buffers.single;

        if (buffers.list && !user_read(&part, buffers.list + i * sizeof(part), sizeof(part)))
            break;

        uint64_t skipped = MIN(done, part.iov_len);
        if (!left)
            *next = (struct iovec){(char *)part.iov_base + skipped, part.iov_len - skipped};
        done -= skipped;
        left += part.iov_len - skipped;
    }
    return left;
}

/* Returns the number of the argument with the flags of send or recv, or 0. */
static unsigned place_of_flags(long number)
{
    if (number == SYS_sendto || number == SYS_recvfrom)
        return 3;
    return number == SYS_sendmsg || number == SYS_recvmsg ? 2 : 0;
}

static uint64_t flags_of(const struct system_call *call)
{
    return place_of_flags(call->number) ? call->arguments[place_of_flags(call->number)] : 0;
}

/* The flag that makes the call wait for nothing is one that only send and recv take. */
static long try_socket(const struct system_call *call, bool writes)
{
    struct buffers buffers = buffers_of(call);
    struct msghdr message = {.msg_iov = buffers.list ? pointer(buffers.list) : &buffers.single,
                             .msg_iovlen = buffers.count};
    unsigned place = place_of_flags(call->number);
    uint64_t a[6] = {call->arguments[0], (uint64_t)&message, MSG_DONTWAIT};

    if (!place)
        return call_at_once(writes ? SYS_sendmsg : SYS_recvmsg, a);
    memcpy(a, call->arguments, sizeof(a));
    a[place] |= MSG_DONTWAIT;
    return call_at_once(call->number, a);
}

/* Waits as a socket does, whose option `timeout` can limit that. */
static long wait_for_stream(const struct system_call *call, struct ordered_wait wait, int timeout)
{
    uint64_t limit[2] = {0};

    SYSCALL(getsockopt, call->arguments[0], SOL_SOCKET, timeout, limit, &(int){sizeof(limit)});

    uint64_t duration = limit[0] * SECOND + limit[1] * MICROSECOND;
    wait.deadline = duration ? time_after(clock_now(), duration) : NEVER;
    wait.awaits = NEWS_FILES | NEWS_OUTSIDE;
    slot_of(call->thread)->pipe = pipe_of(call);
    wait.can_restart = !duration;
    wait.holds_file = true;

    long result = ordered_wait(call, &wait);
    return result == TIME_IS_UP ? -EAGAIN : result;
}

static bool accepts(const struct system_call *call)
{
    return call->number == SYS_accept || call->number == SYS_accept4;
}

/* The kernel has counted one expiration, however many the timer had. */
static void correct_expirations(const struct system_call *call)
{
    struct timer *timer = timer_find(call->thread, TIMER_DESCRIPTOR, (int)call->arguments[0]);
    struct iovec first = {0};

    if (!timer || !timer->expirations)
        return;
    if (bytes_left(call, 0, &first) && first.iov_len >= sizeof(timer->expirations))
        user_write((uint64_t)first.iov_base, &timer->expirations, sizeof(timer->expirations));
    timer->expirations = 0;
}

/* The same for the signals of timers among the `size` bytes that a signalfd may have given. */
static void correct_overruns(const struct system_call *call, uint64_t size)
{
    struct signalfd_siginfo info;
    struct iovec first = {0};
    char path[PATH_SIZE];

    if (size % sizeof(info))
        return;
    path_of_descriptor((int)call->arguments[0], path);
    if (!text_equal(path, "anon_inode:[signalfd]"))
        return;
    for (uint64_t done = 0; done < size && bytes_left(call, done, &first); done += sizeof(info)) {
        if (first.iov_len < sizeof(info) ||
            !user_read(&info, (uint64_t)first.iov_base, sizeof(info)) || info.ssi_code != SI_TIMER)
            continue;
        timer_take_signal(call->thread, (int)info.ssi_tid, (int *)&info.ssi_overrun);
        user_write((uint64_t)first.iov_base, &info, sizeof(info));
    }
}

static long try_read(const struct system_call *call, void *state)
{
    enum file_kind kind = kind_of(call->thread, call->arguments[0]);
    long result = NOT_YET;

    (void)state;
    if (kind == FILE_SOCKET && !accepts(call)) {
        result = try_socket(call, false);
        return with_news(result == -EAGAIN ? NOT_YET : result);
    }
    if (is_ready(call->arguments[0], POLLIN))
        result = call_as_it_is(call);
    if (kind == FILE_EVENTS && result > 0) {
        correct_expirations(call);
        correct_overruns(call, (uint64_t)result);
    }
    return with_news_of_data(call, result);
}

static bool is_listening(uint64_t fd)
{
    int answer = 0;

    SYSCALL(getsockopt, fd, SOL_SOCKET, SO_ACCEPTCONN, &answer, &(int){sizeof(answer)});
    return answer;
}

/* Whether the call returns at once, whatever the state of its descriptor. */
static bool never_waits(const struct system_call *call, enum file_kind kind)
{
    if (kind == FILE_PLAIN || flags_of(call) & (MSG_DONTWAIT | MSG_ERRQUEUE))
        return true;
    if (accepts(call))
        return !is_listening(call->arguments[0]);
    if (place_of_flags(call->number))
        return kind != FILE_SOCKET;
    /* The last two have an offset and flags. */
    if (call->number == SYS_preadv2 || call->number == SYS_pwritev2)
        return call->arguments[3] != UINT64_MAX || call->arguments[5];
    return !bytes_left(call, 0, &(struct iovec){0});
}

static long make_at_once(const struct system_call *call, enum file_kind kind)
{
    return kind == FILE_PLAIN ? call_as_it_is(call) : with_news_of_data(call, call_as_it_is(call));
}

/* Whether the read may fail while poll says to wait, as for its size or the kind of source. */
static bool may_be_refused(const struct system_call *call)
{
    char path[PATH_SIZE];
    uint64_t size = bytes_left(call, 0, &(struct iovec){0});

    path_of_descriptor((int)call->arguments[0], path);
    if (text_equal(path, "anon_inode:[eventfd]") || text_equal(path, "anon_inode:[timerfd]"))
        return size < sizeof(uint64_t);
    if (text_equal(path, "anon_inode:[signalfd]"))
        return size < sizeof(siginfo_t);
    return !text_equal(path, "anon_inode:inotify");
}

long stream_call_read(const struct system_call *call)
{
    uint64_t fd = call->arguments[0];
    enum file_kind kind = kind_of(call->thread, fd);

    if (never_waits(call, kind) || flags_of(call) & MSG_OOB)
        return make_at_once(call, kind);
    /* A try would return fewer bytes than such a call waits for. */
    if (flags_of(call) & MSG_WAITALL ||
        (kind == FILE_SOCKET && call->thread->process->turns.has_low_water_mark))
        return may_block(fd, O_WRONLY) ? ordered_call_away(call) : make_at_once(call, kind);

    long result = try_read(call, NULL);
    if (result != NOT_YET)
        return result;
    if (!may_block(fd, O_WRONLY))
        return kind == FILE_SOCKET && !accepts(call) ? -EAGAIN : make_at_once(call, kind);
    if (kind == FILE_DEVICE || ordered_is_alone(call->thread) ||
        (kind == FILE_EVENTS && may_be_refused(call)))
        return ordered_call_away(call);
    return wait_for_stream(call, (struct ordered_wait){try_read}, SO_RCVTIMEO);
}

/* Opening a pipe anew gives a description that is the engine's own, and so may be non-blocking. */
static long try_pipe(const struct system_call *call, const struct iovec *part)
{
    char path[48];
    uint64_t a[6];

    put_number(put_text(path, "/proc/thread-self/fd/"), (uint32_t)call->arguments[0]);
    memcpy(a, call->arguments, sizeof(a));
    a[0] = (uint64_t)SYSCALL(openat, AT_FDCWD, path, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    if (is_error((long)a[0]))
        return -EBADF;

    long result =
        part ? SYSCALL(write, a[0], part->iov_base, part->iov_len) : call_at_once(call->number, a);
    SYSCALL(close, a[0]);
    return result;
}

/* Writes what there is room for: of the whole call, or of `part` if some has been written. */
static long write_some(const struct system_call *call, const struct iovec *part)
{
    uint64_t fd = call->arguments[0];
    enum file_kind kind = kind_of(call->thread, fd);

    if (kind == FILE_PIPE)
        return try_pipe(call, part);
    if (kind != FILE_SOCKET)
        return is_ready(fd, POLLOUT) ? call_as_it_is(call) : -EAGAIN;
    if (!part)
        return try_socket(call, true);
    return SYSCALL(sendto, fd, part->iov_base, part->iov_len, flags_of(call) | MSG_DONTWAIT);
}

/* A blocking write goes on until all is written. `state` counts the bytes so far. */
static long try_write(const struct system_call *call, void *state)
{
    uint64_t *done = state;
    struct iovec next = {0};

    while (!*done || bytes_left(call, *done, &next)) {
        long result = with_news_of_data(call, write_some(call, *done ? &next : NULL));

        if (result <= 0)
            return result == -EAGAIN ? NOT_YET : result;
        *done += (uint64_t)result;
        if (kind_of(call->thread, call->arguments[0]) == FILE_EVENTS)
            break;
    }
    return (long)*done;
}

long stream_call_write(const struct system_call *call)
{
    uint64_t fd = call->arguments[0], done = 0;
    enum file_kind kind = kind_of(call->thread, fd);

    if (never_waits(call, kind))
        return make_at_once(call, kind);
    if (kind != FILE_SOCKET &&
        (kind == FILE_DEVICE || bytes_left(call, 0, &(struct iovec){0}) <= ATOMIC_WRITE) &&
        is_ready(fd, POLLOUT))
        return make_at_once(call, kind);
    if (!may_block(fd, O_RDONLY))
        return make_at_once(call, kind);
    if (kind == FILE_DEVICE || (kind == FILE_PIPE && SYSCALL(fcntl, fd, F_GETFL) & __O_DIRECT))
        return ordered_call_away(call);

    long result = wait_for_stream(call, (struct ordered_wait){try_write, &done}, SO_SNDTIMEO);
    if (done)
        return (long)done;
    return kind == FILE_PIPE && result == -EBADF ? ordered_call_away(call) : result;
}

long stream_call_set_option(const struct system_call *call)
{
    if ((int)call->arguments[1] == SOL_SOCKET && (int)call->arguments[2] == SO_RCVLOWAT)
        call->thread->process->turns.has_low_water_mark = true;
    return call_as_it_is(call);
}

static bool is_this_machine(uint64_t address)
{
    static const uint8_t loopback[16] = {[15] = 1}, mapped[13] = {[10] = 0xff, 0xff, 127};
    union {
        struct sockaddr_in four;
        struct sockaddr_in6 six;
    } peer = {0};

    copy_until_fault(&peer, pointer(address), sizeof(peer));
    if (peer.four.sin_family == AF_INET)
        return *(const uint8_t *)&peer.four.sin_addr == 127;
    if (peer.four.sin_family == AF_INET6)
        return memcmp(&peer.six.sin6_addr, loopback, sizeof(loopback)) == 0 ||
               memcmp(&peer.six.sin6_addr, mapped, sizeof(mapped)) == 0;
    return peer.four.sin_family == AF_UNIX || peer.four.sin_family == AF_UNSPEC;
}

/* On this machine it waits only if the listener's queue is full. The turn is then taken from it. */
long stream_call_connect(const struct system_call *call)
{
    uint64_t fd = call->arguments[0];
    int type = 0;

    SYSCALL(getsockopt, fd, SOL_SOCKET, SO_TYPE, &type, &(int){sizeof(type)});
    if (type == SOCK_DGRAM || is_this_machine(call->arguments[1]) || !may_block(fd, -1))
        return with_news(call_as_it_is(call));
    return ordered_call_away(call);
}

static bool is_blocking_stream(const struct system_call *call, unsigned place)
{
    uint64_t fd = call->arguments[place];

    return kind_of(call->thread, fd) != FILE_PLAIN && may_block(fd, -1);
}

long stream_call_other(const struct system_call *call)
{
    bool has_second = call->number == SYS_sendfile || call->number == SYS_tee;

    if (is_blocking_stream(call, 0) || (has_second && is_blocking_stream(call, 1)) ||
        (call->number == SYS_splice && is_blocking_stream(call, 2)))
        return ordered_call_away(call);
    return with_news(call_as_it_is(call));
}

long stream_call_open(const struct system_call *call)
{
    bool has_folder = call->number == SYS_openat;
    uint64_t path = call->arguments[has_folder], flags = call->arguments[has_folder + 1];
    struct stat status = {0};
    char start[sizeof("/dev/")] = "";

    if (flags & (O_NONBLOCK | O_RDWR | O_DIRECTORY | O_EXCL) || ordered_is_alone(call->thread))
        return call_as_it_is(call);
    SYSCALL(newfstatat, has_folder ? call->arguments[0] : (uint64_t)AT_FDCWD, path, &status);
    /* Opening a pipe through /dev/fd or /proc does not wait. */
    if (!S_ISFIFO(status.st_mode) || (user_read(start, path, sizeof(start) - 1) &&
                                      (text_equal(start, "/dev/") || text_equal(start, "/proc"))))
        return call_as_it_is(call);
    return ordered_call_away(call);
}
