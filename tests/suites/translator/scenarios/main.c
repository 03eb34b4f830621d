/* scenarios [NAME]: runs a scenario, or lists them all. */
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "scenario.h"

enum { SKIPPED = 77, FAILED = 99 };

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the linker gives these names */
extern const struct scenario *const __start_scenarios[], *const __stop_scenarios[];

char **arguments;
const char *own_path;

void fail(const char *file, int line, const char *condition)
{
    printf("FAILED at %s:%d: %s (%m)\n", file, line, condition);
    _exit(FAILED);
}

void skip(const char *why)
{
    puts(why);
    _exit(SKIPPED);
}

void handle(int signal, void (*handler)(int, siginfo_t *, void *), int flags)
{
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags};

    CHECK(sigaction(signal, &action, NULL) == 0);
}

void change_mask(int how, int signal)
{
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, signal);
    CHECK(sigprocmask(how, &set, NULL) == 0);
}

long now(clockid_t clock)
{
    struct timespec time;

    CHECK(clock_gettime(clock, &time) == 0);
    return time.tv_sec * 1000 * MS + time.tv_nsec;
}

uint8_t *map_pages(size_t count, int protection)
{
    void *pages = mmap(NULL, count * PAGE, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    CHECK(pages != MAP_FAILED);
    return pages;
}

void write_file(const char *path, const void *bytes, size_t size, mode_t mode)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, mode);

    CHECK(write(fd, bytes, size) == (ssize_t)size);
    close(fd);
}

size_t read_file(const char *path, char *bytes, size_t size)
{
    int fd = open(path, O_RDONLY);
    ssize_t length = read(fd, bytes, size - 1);

    CHECK(length >= 0);
    close(fd);
    bytes[length] = '\0';
    return (size_t)length;
}

int status_of(pid_t child)
{
    int status;

    CHECK(waitpid(child, &status, __WALL) == child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int status_of_running(void (*function)(void))
{
    pid_t child = fork();

    if (child == 0) {
        function();
        _exit(0);
    }
    return status_of(child);
}

void become(const char *scenario)
{
    execl(own_path, own_path, scenario, NULL);
    fail(__FILE__, __LINE__, scenario);
}

int main(int argc, char **argv)
{
    setbuf(stdout, NULL);
    arguments = argv;
    own_path = (const char *)getauxval(AT_EXECFN); /* NOLINT(performance-no-int-to-ptr) */
    for (const struct scenario *const *each = __start_scenarios; each < __stop_scenarios; each++) {
        if (argc < 2) {
            printf("%s %s\n", (*each)->name, (*each)->expectation);
        } else if (strcmp(argv[1], (*each)->name) == 0) {
            (*each)->run();
            return 0;
        }
    }
    return argc < 2 ? 0 : FAILED;
}
