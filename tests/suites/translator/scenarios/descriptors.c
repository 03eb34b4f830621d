/* Waits on descriptors whose outcome differs from that of trying the call again and again. */
#include <fcntl.h>
#include <netinet/in.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#include "scenario.h"

static int ends[2], awaited;

/* The simulator can put a thread to sleep for a moment, so one look is not enough. */
static void await_sleep_of_first_thread(void)
{
    char status[1024];

    for (int looks = 0; looks < 3; looks = strstr(status, ") S ") ? looks + 1 : 0) {
        usleep(1000);
        read_file("/proc/self/stat", status, sizeof(status));
    }
}

static void *replace_and_write(void *unused)
{
    int zeros = open("/dev/zero", O_RDONLY);

    await_sleep_of_first_thread();
    CHECK(dup2(zeros, awaited) == awaited);
    usleep(1000);
    CHECK(close(awaited) == 0 && close(zeros) == 0);
    CHECK(write(ends[1], "x", 1) == 1);
    return unused;
}

static pthread_t start_replacing(int fd)
{
    pthread_t thread;

    awaited = fd;
    CHECK(pthread_create(&thread, NULL, replace_and_write, NULL) == 0);
    return thread;
}

COUNTED(wait_keeps_a_file_that_is_closed)
{
    struct epoll_event event = {.events = EPOLLIN};
    char bytes[8];

    signal(SIGPIPE, SIG_IGN);
    for (int is_socket = 0; is_socket < 2; is_socket++) {
        CHECK((is_socket ? socketpair(AF_UNIX, SOCK_STREAM, 0, ends) : pipe(ends)) == 0);

        pthread_t thread = start_replacing(ends[0]);

        CHECK(read(ends[0], bytes, sizeof(bytes)) == 1 && pthread_join(thread, NULL) == 0);
        /* The end of the wait has closed the file. */
        CHECK(write(ends[1], "x", 1) < 0 && errno == EPIPE);
    }

    int epoll = epoll_create1(0);

    CHECK(pipe(ends) == 0 && epoll_ctl(epoll, EPOLL_CTL_ADD, ends[0], &event) == 0);

    pthread_t thread = start_replacing(epoll);

    CHECK(epoll_wait(epoll, &event, 1, -1) == 1 && pthread_join(thread, NULL) == 0);
}

COUNTED(read_waits_for_the_low_water_mark)
{
    struct sockaddr_in address = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int listener = socket(AF_INET, SOCK_STREAM, 0), client = socket(AF_INET, SOCK_STREAM, 0);
    socklen_t size = sizeof(address);
    char bytes[8];

    CHECK(bind(listener, (struct sockaddr *)&address, size) == 0 && listen(listener, 1) == 0);
    CHECK(getsockname(listener, (struct sockaddr *)&address, &size) == 0);
    CHECK(connect(client, (struct sockaddr *)&address, size) == 0);

    int server = accept(listener, NULL, NULL);
    pid_t child = fork();

    for (int i = 0; child == 0 && i < 4; i++)
        CHECK(usleep(1000) == 0 && write(client, "x", 1) == 1);
    if (child == 0)
        _exit(0);
    /* If the read begins with some of the bytes, only the stream's end wakes it for the rest. */
    CHECK(close(client) == 0);
    CHECK(setsockopt(server, SOL_SOCKET, SO_RCVLOWAT, &(int){4}, sizeof(int)) == 0);
    CHECK(read(server, bytes, sizeof(bytes)) == 4 && status_of(child) == 0);
}

static int lock_byte(int fd, int place)
{
    return fcntl(fd, F_SETLKW, &(struct flock){.l_type = F_WRLCK, .l_start = place, .l_len = 1});
}

/* Takes its own byte and then the other's, and returns whether that was a deadlock. */
static bool lock_crosswise(int fd, int own)
{
    char byte;

    CHECK(lock_byte(fd, own) == 0);
    CHECK(write(ends[own], "x", 1) == 1 && read(ends[own], &byte, 1) == 1);

    bool is_deadlock = lock_byte(fd, !own) < 0 && errno == EDEADLK;

    CHECK(close(fd) == 0);
    return is_deadlock;
}

COUNTED(deadlock_of_record_locks_is_reported)
{
    int fd = open("locked", O_RDWR | O_CREAT, 0600);

    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);

    pid_t child = fork();
    bool is_deadlock = lock_crosswise(fd, child == 0);

    if (child == 0)
        _exit(is_deadlock);
    CHECK(status_of(child) == !is_deadlock);
}
