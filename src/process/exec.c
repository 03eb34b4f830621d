#include "process/exec.h"

#include <fcntl.h>
#include <sys/personality.h>
#include <unistd.h>

void exec_prepare(const struct child_options *options, char **environment,
                  const struct signals *signals, struct exec_report *report)
{
    if (options->input >= 0)
        dup2(options->input, STDIN_FILENO);
    /* A stderr that closes on exec stands for one that was closed. */
    if (options->joins_stdout)
        dup3(STDERR_FILENO, STDOUT_FILENO, fcntl(STDERR_FILENO, F_GETFD) ? O_CLOEXEC : 0);
    if (options->is_silenced) {
        /* grep and tar skip their work for /dev/null. /dev/zero discards just the same. */
        int sink = open("/dev/zero", O_WRONLY | O_CLOEXEC);

        dup2(sink, STDOUT_FILENO);
        dup2(sink, STDERR_FILENO);
    }
    if (options->output)
        dup2(open(options->output, O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
    signals_restore(signals);
    if (options->stability != STABILITY_OFF)
        report->stays_randomised =
            personality(ADDR_NO_RANDOMIZE | (unsigned)personality(UINT32_MAX)) < 0;
    environ = environment;
}

int exec_command(const struct child_options *options)
{
    execvp(options->program ? options->program : options->command[0], options->command);
    return errno;
}
