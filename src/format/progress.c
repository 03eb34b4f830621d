#include "format/progress.h"

#include <stdio.h>
#include <unistd.h>

#include "sys/clock.h"

#define FIRST_SHOWING (300 * MILLISECOND)
#define BETWEEN_SHOWINGS (100 * MILLISECOND)

static int64_t shown_at;

void progress_show(unsigned runs, double share, int64_t elapsed_ns)
{
    static const char full[] = "########################";
    const int width = sizeof(full) - 1;

    if (share <= 0 || elapsed_ns < (shown_at ? shown_at + BETWEEN_SHOWINGS : FIRST_SHOWING) ||
        !isatty(STDERR_FILENO))
        return;

    long left = (long)((double)elapsed_ns / SECOND * (1 - share) / share + 0.5);
    shown_at = elapsed_ns;
    /* The cursor goes back, so that what the command prints takes the bar's place. */
    fprintf(stderr, "\r\033[K  [%-*.*s] %u done, %ld:%02ld left\r", width, (int)(share * width),
            full, runs, left / 60, left % 60);
}

void progress_clear(void)
{
    if (shown_at)
        fputs("\r\033[K", stderr);
    shown_at = 0;
}

/* A whole line, since the command may write to the same terminal. */
void progress_show_pass(unsigned done, unsigned passes)
{
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "hwcount: pass %u of %u\n", done + 1, passes);
}
