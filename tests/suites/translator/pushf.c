/* Pushes the flags until a timer has ticked often. Its status is 1 if it ever saw the trap flag. */
#include <signal.h>
#include <stddef.h>
#include <sys/time.h>

enum { TICKS = 3000, TRAP_FLAG = 0x100 };

static volatile sig_atomic_t ticks;

static void tick(int signal)
{
    (void)signal;
    ticks++;
}

int main(void)
{
    unsigned long flags = 0;
    unsigned short short_flags = 0;

    signal(SIGALRM, tick);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    while (ticks < TICKS && !((flags | short_flags) & TRAP_FLAG))
        __asm__ volatile("pushfq; pop %0; pushfw; popw %1" : "=r"(flags), "=r"(short_flags));
    return ((flags | short_flags) & TRAP_FLAG) != 0;
}
