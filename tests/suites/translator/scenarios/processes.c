/* New processes and new programs. */
#include <fcntl.h>
#include <linux/sched.h>
#include <sched.h>
#include <spawn.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "scenario.h"

static volatile int shared;

static int add_up(void *limit)
{
    for (int i = 0; i < *(int *)limit; i++)
        shared += i;
    return 5;
}

STEPPED(fork_and_vfork)
{
    pid_t child = fork();

    if (child == 0)
        _exit(add_up(&(int){100}));
    CHECK(status_of(child) == 5 && shared == 0);
    /* NOLINTBEGIN(clang-analyzer-*): the child is meant to write its parent's memory */
    child = vfork();
    if (child == 0)
        _exit(add_up(&(int){100}));
    /* NOLINTEND(clang-analyzer-*) */
    CHECK(shared == 4950 && status_of(child) == 5);
}

STEPPED(each_kind_of_clone)
{
    static const int flags[] = {
        0,        CLONE_FILES | CLONE_FS | SIGCHLD,       CLONE_VFORK | SIGCHLD,
        CLONE_VM, CLONE_VM | CLONE_SIGHAND | CLONE_FILES, CLONE_VM | CLONE_VFORK | SIGCHLD};
    uint8_t *stack = map_pages(8, PROT_READ | PROT_WRITE) + 8 * PAGE;

    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        shared = 0;
        CHECK(status_of(clone(add_up, stack, flags[i], &(int){10})) == 5);
        CHECK(shared == (flags[i] & CLONE_VM ? 45 : 0));
    }
    CHECK(clone(add_up, stack, CLONE_THREAD, NULL) < 0 && errno == EINVAL);
}

static void ignore(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info, (void)context;
}

STEPPED(clone3_that_clears_handlers)
{
    struct clone_args request = {.flags = CLONE_CLEAR_SIGHAND, .exit_signal = SIGCHLD};

    handle(SIGUSR1, ignore, 0);

    pid_t child = (pid_t)syscall(SYS_clone3, &request, sizeof(request));
    if (child < 0)
        skip("there is no clone3");
    if (child == 0)
        _exit(kill(getpid(), SIGUSR1));
    CHECK(status_of(child) == 128 + SIGUSR1);
    CHECK(syscall(SYS_clone3, NULL, sizeof(request)) < 0 && errno == EFAULT);
}

HELPER(describe_start)
{
    char name[32];

    read_file("/proc/self/comm", name, sizeof(name));
    printf("%s, named %s", own_path, name);
    for (char **each = arguments; *each; each++)
        printf("argument '%.40s'\n", *each);
    for (char **each = environ; *each; each++)
        printf("variable '%.40s'\n", *each);
    printf("the first free descriptor is %d\n", dup(1));
}

static char *const describe[] = {"another name", "describe_start", "", "a b", NULL};

static int become_describer(void *unused)
{
    (void)unused;
    return execv(own_path, describe);
}

/* It blocks SIGTRAP, which single-stepping undoes. */
COUNTED(spawning)
{
    pid_t child;

    CHECK(posix_spawn(&child, "/absent", NULL, NULL, describe, environ) == ENOENT);
    CHECK(posix_spawn(&child, own_path, NULL, NULL, describe, environ) == 0);
    CHECK(status_of(child) == 0);
}

COUNTED(exec_from_a_child_that_shares_memory)
{
    uint8_t *stack = map_pages(8, PROT_READ | PROT_WRITE) + 8 * PAGE;

    CHECK(status_of(clone(become_describer, stack, CLONE_VM | SIGCHLD, NULL)) == 0);
    CHECK(status_of(clone(become_describer, stack, CLONE_FILES | SIGCHLD, NULL)) == 0);
    printf("the first free descriptor is %d\n", dup(1));
}

static void copy_program(int to)
{
    int from = open(own_path, O_RDONLY);

    CHECK(sendfile(to, from, NULL, INT32_MAX) > 0);
    close(from);
}

static int exec_error(const char *path, const void *argv)
{
    syscall(SYS_execve, path, argv, environ);
    return errno;
}

STEPPED(exec_errors)
{
    write_file("text", "words\n", 6, 0755);
    write_file("plain", "#!/bin/sh\n", 10, 0644);
    write_file("orphan", "#!/absent\n", 10, 0755);
    write_file("circle", "#!circle\n", 9, 0755);
    write_file("cut", "\177ELF\2\1\1", 7, 0755);
    CHECK(exec_error("absent", describe) == ENOENT);
    CHECK(exec_error("text/x", describe) == ENOTDIR);
    CHECK(exec_error("text", describe) == ENOEXEC);
    CHECK(exec_error("cut", describe) == ENOEXEC);
    CHECK(exec_error("plain", describe) == EACCES);
    CHECK(exec_error("/", describe) == EACCES);
    CHECK(exec_error("orphan", describe) == ENOENT);
    CHECK(exec_error("circle", describe) == ELOOP);
    CHECK(exec_error(NULL, describe) == EFAULT);
    CHECK(exec_error(own_path, map_pages(1, PROT_NONE)) == EFAULT);
    CHECK(exec_error(own_path, (void *[]){map_pages(1, PROT_NONE), NULL}) == EFAULT);
}

COUNTED(exec_of_too_much_or_of_an_open_file)
{
    char *word = memset(map_pages(64, PROT_READ | PROT_WRITE), 'a', 63 * PAGE);

    CHECK(exec_error(own_path, (char *[]){word, NULL}) == E2BIG);
    copy_program(open("busy", O_WRONLY | O_CREAT, 0755));
    CHECK(exec_error("busy", describe) == ETXTBSY);
}

COUNTED(scripts)
{
    CHECK(symlink(own_path, "program") == 0);
    write_file("inner", "#! \t./program  describe_start \t\nmore", 36, 0755);
    write_file("outer", "#!inner two words", 17, 0755);
    execv("outer", describe);
    CHECK(false);
}

HELPER(exec_self)
{
    execv("/proc/self/exe", describe);
    CHECK(false);
}

COUNTED(exec_of_a_file_without_a_name)
{
    int fd = memfd_create("copy", MFD_CLOEXEC);

    copy_program(fd);
    fexecve(fd, (char *[]){"copy", "exec_self", NULL}, environ);
    CHECK(false);
}

HELPER(remove_and_exec_self)
{
    CHECK(rename("copy", "moved") == 0);

    char path[4096] = "";
    CHECK(readlink("/proc/self/exe", path, sizeof(path) - 1) > 0);
    puts(strrchr(path, '/'));
    CHECK(geteuid() != 0 || unlink("moved") == 0);
    exec_self();
}

COUNTED(exec_of_a_program_that_has_moved)
{
    int fd = open("copy", O_WRONLY | O_CREAT, 0755);

    copy_program(fd);
    close(fd);
    execl("copy", "copy", "remove_and_exec_self", NULL);
    CHECK(false);
}

STEPPED(exec_without_an_environment)
{
    syscall(SYS_execve, own_path, describe, NULL);
    CHECK(false);
}

COUNTED(exec_without_arguments)
{
    syscall(SYS_execve, own_path, NULL, NULL);
    CHECK(false);
}

COUNTED(exec_after_closing_everything)
{
    CHECK(chdir("/") == 0);
    close(0);
    closefrom(2);
    execve(own_path, describe, (char *[]){"no equals sign", "A=1", "A=2", "", NULL});
    CHECK(false);
}

REFUSED(exec_with_few_descriptors, "descriptors")
{
    struct rlimit limit;

    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = 4;
    CHECK(setrlimit(RLIMIT_NOFILE, &limit) == 0);
    become("describe_start");
}

static void run_in_namespaces(void)
{
    CHECK(getpid() == 1);
    kill(1, SIGTERM);
    become("describe_start");
}

COUNTED(new_namespaces)
{
    if (unshare(CLONE_NEWPID | CLONE_NEWNS) != 0)
        skip("it may not make namespaces");
    CHECK(status_of_running(run_in_namespaces) == 0);
}

COUNTED(exec_as_another_user)
{
    if (setgid(65534) != 0 || setuid(65534) != 0)
        skip("it needs root");
    closefrom(3);
    for (int fd = 3; fd < 1100; fd++)
        CHECK(close(fd) < 0);
    execl("/bin/sh", "sh", "-c", "id -u; id -g", NULL);
    CHECK(false);
}

COUNTED(exec_in_a_user_namespace)
{
    pid_t child = (pid_t)syscall(SYS_clone, CLONE_NEWUSER | SIGCHLD, NULL);

    if (child < 0)
        skip("it may not make namespaces");
    if (child == 0)
        become("describe_start");
    CHECK(status_of(child) == 0 && unshare(CLONE_NEWUSER) == 0);
    become("describe_start");
}
