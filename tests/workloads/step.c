/* step COMMAND...: single-steps it, and prints the address of each step. For x86-64. */
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    pid_t child = argc > 1 ? fork() : -1;
    int status = 1;

    if (child == 0) {
        ptrace(PTRACE_TRACEME, 0, 0L, 0L);
        execvp(argv[1], argv + 1);
        _exit(127);
    }
    while (waitpid(child, &status, 0) > 0 && WIFSTOPPED(status) && WSTOPSIG(status) == SIGTRAP) {
        printf("%lx\n", ptrace(PTRACE_PEEKUSER, child, offsetof(struct user, regs.rip), 0L));
        ptrace(PTRACE_SINGLESTEP, child, 0L, 0L);
    }
    return status != 0;
}
