#include "translator/identity.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>

static char program[PATH_SIZE], link_text[PATH_SIZE], by_descriptor[32];

/* A file that has no name, such as a memfd, can be reached again only by a descriptor. */
static void keep_if_nameless(int fd)
{
    enum { HIGHEST = 1023 };
    struct stat status = {0};
    struct rlimit limit = {0};

    if (SYSCALL(fstat, fd, &status) != 0 || status.st_nlink)
        return;
    SYSCALL(getrlimit, RLIMIT_NOFILE, &limit);

    long kept = SYSCALL(fcntl, fd, F_DUPFD_CLOEXEC, MIN(limit.rlim_cur - 1, HIGHEST));
    if (kept >= 0)
        put_number(put_text(by_descriptor, "/proc/self/fd/"), (uint64_t)kept);
}

void identity_start(int fd, const char *name)
{
    put_text(program, name);
    path_of_descriptor(fd, link_text);
    keep_if_nameless(fd);
    SYSCALL(close, fd);
    SYSCALL(prctl, PR_SET_NAME, base_name(name));
}

const char *identity_program(void)
{
    return program;
}

const char *identity_link(void)
{
    return link_text;
}

static bool names_another_process(const char *path)
{
    const char *digits = text_after(path, "/proc/");
    char own[24] = "";

    if (!digits || *digits < '0' || *digits > '9')
        return false;
    SYSCALL(readlink, "/proc/self", own, sizeof(own) - 1);

    const char *rest = text_after(digits, own);
    return !rest || *rest != '/';
}

const char *identity_redirect(int at, const char *path)
{
    char target[PATH_SIZE], engine[PATH_SIZE];

    if (!text_equal(base_name(path), "exe") || !*link_text || names_another_process(path))
        return NULL;

    long length = SYSCALL(readlinkat, at, path, target, sizeof(target));
    if (length <= 0 ||
        length != SYSCALL(readlink, "/proc/thread-self/exe", engine, sizeof(engine)) ||
        memcmp(target, engine, (size_t)length) != 0)
        return NULL;
    return *by_descriptor ? by_descriptor : link_text;
}
