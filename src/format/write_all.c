#include "format/write_all.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sys/clock.h"

int write_all(int fd, const char *text, size_t length)
{
    while (length) {
        ssize_t written = write(fd, text, length);

        if (written < 0 && errno != EAGAIN && errno != EINTR)
            return -errno;
        if (written < 0) {
            poll(&(struct pollfd){fd, POLLOUT, 0}, 1, -1);
        } else {
            text += written;
            length -= (size_t)written;
        }
    }
    return 0;
}

static void do_nothing(int signal)
{
    (void)signal;
}

/*
 * The descriptor is shared with other processes, so it cannot be made non-blocking, and the command
 * may fill it between a poll() and a write(). A timer's signal interrupts the write instead.
 */
static ssize_t write_until_signal(int fd, const char *text, size_t length)
{
    struct sigaction old_action;
    sigset_t urgent;
    sigset_t old_mask;

    sigemptyset(&urgent);
    sigaddset(&urgent, SIGURG);
    sigaction(SIGURG, &(struct sigaction){.sa_handler = do_nothing}, &old_action);
    sigprocmask(SIG_UNBLOCK, &urgent, &old_mask);

    ssize_t written = write(fd, text, length);
    if (written < 0)
        written = errno == EINTR || errno == EAGAIN ? 0 : -errno;
    sigprocmask(SIG_SETMASK, &old_mask, NULL);
    sigaction(SIGURG, &old_action, NULL);
    return written;
}

ssize_t write_for_a_while(int fd, const char *text, size_t length, int64_t patience_ns)
{
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGURG};
    struct timespec patience = {(time_t)(patience_ns / SECOND), (long)(patience_ns % SECOND)};
    timer_t timer;

    if (timer_create(CLOCK_MONOTONIC, &event, &timer) < 0)
        return -errno;
    /* It repeats, in case the first signal comes before the write has begun. */
    timer_settime(timer, 0, &(struct itimerspec){patience, patience}, NULL);

    ssize_t written = write_until_signal(fd, text, length);
    timer_delete(timer);
    return written;
}

int overwrite_in_place(int fd, const char *text, size_t length)
{
    struct rlimit limit;
    struct stat old;

    if (fstat(fd, &old) < 0)
        return -errno;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && length > limit.rlim_cur)
        return -EFBIG;

    int rc = length ? -posix_fallocate(fd, 0, (off_t)length) : 0;
    if (rc == 0)
        rc = write_all(fd, text, length);
    else
        length = (size_t)old.st_size;
    /* After a failure, this takes back whatever part of the room was reserved. */
    return ftruncate(fd, (off_t)length) < 0 && rc == 0 ? -errno : rc;
}
