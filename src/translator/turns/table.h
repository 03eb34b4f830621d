/*
 * What all threads of the process tree share in order to take turns. It lies behind the journal.
 *
 * It has no lock, since a thread can be killed or stopped at any instruction. Only the holder of
 * the turn changes it, except where a comment says otherwise. If the turn is taken from a thread
 * that later goes on, the two can at worst wake a thread in vain or disturb the order.
 */
#pragma once

#include "translator/base/journal.h"
#include "translator/thread/thread.h"

#define NEVER UINT64_MAX
#define MICROSECOND UINT64_C(1000)
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)

enum slot_state {
    SLOT_FREE,
    SLOT_READY,     /* it has the turn, or is in the queue for it */
    SLOT_WAITING,   /* for its deadline, a wake, a signal or news */
    SLOT_AWAY,      /* it waits in the kernel, or is stopped or dead */
    SLOT_RETURNING, /* it was away. The thread sets this itself */
};

/* What can have changed, so that those who wait for it must look again. */
enum news {
    NEWS_FILES = 1 << 0,     /* a descriptor or a lock */
    NEWS_PROCESSES = 1 << 1, /* a thread has ended or called exec, or was killed or stopped */
    NEWS_SHARED = 1 << 2,    /* a futex that processes share */
    NEWS_OUTSIDE = 1 << 3,   /* anything that a process outside the tree could have done */
    NEWS_PIPES = 1 << 4,     /* only the contents of a pipe */
};

struct slot {
    uint32_t state;
    uint32_t bell; /* the futex on which the thread sleeps. Any thread may ring it */
    uint32_t process, memory, pid_space;
    int pid, tid;
    uint32_t futex_bits;
    uint64_t futex;    /* the address at which it waits to be woken, or 0 */
    uint64_t arrival;  /* its place among those that wait there */
    uint64_t pipe;     /* the inode of the pipe that it waits to read or write, or 0 */
    uint64_t place;    /* in the queue */
    uint64_t deadline; /* or NEVER */
    uint64_t cpu_time;
    uint64_t waited; /* for how long nothing ran before its deadline came */
    uint8_t awaits;  /* enum news */
    bool is_futex_shared, is_woken, is_spinning;
    bool awaits_lock;    /* of a file */
    uint8_t favours;     /* for how many more wakes the waker gives up its turn */
    uint64_t woken_at;   /* when its futex was last woken */
    bool was_outrun;     /* since then, another thread has come to the end of a whole turn */
    bool expects_signal; /* one was sent to its process from within the tree */
    bool is_asked;       /* to take any signal that is on its way. It clears this itself */
    bool has_signal;     /* the thread sets this itself */
    bool may_block;      /* it is in a call from which it may not be back soon */
};

enum { MAX_TIMERS = 256 };

struct timer {
    uint32_t process; /* or 0 if the row is free */
    uint32_t kind;
    int id;
    uint64_t deadline, interval;
    uint64_t expirations; /* that the program has not been told of */
    int overrun;          /* of the last signal that the program took */
    int64_t lag;          /* the clock's, when the kernel's timer was last armed */
};

/* A thread or a process that has given up the turn, and that the kernel has yet to take down. */
struct leaver {
    int pid, tid; /* `tid` is 0 for a whole process */
    uint32_t pid_space;
};

struct turn_table {
    uint32_t holder; /* the slot that has the turn, or 0. Others take it by compare-and-swap */
    uint32_t slot_count, timer_count; /* of the rows that have ever been used */
    uint32_t news;                    /* that has not been spread yet */
    uint64_t beat;                    /* it changes while the holder is alive and well */
    uint64_t tickets;                 /* for places and arrivals */
    bool holder_sleeps;               /* on purpose, and so it is not stuck */
    bool has_lost_turn;
    bool is_idle; /* no thread has had anything to do since the last wait began */
    struct leaver leaver;

    /* turns/affinity.c. Any thread may change them. */
    uint32_t cpu;          /* on which threads wait, plus 1; or 0 */
    bool forbids_affinity; /* a seccomp filter somewhere in the tree does */

    /* turns/clock.c */
    uint64_t now, paced;
    int64_t lag, date_offset;
    int64_t date_lag; /* what `lag` was when the date was last right */
    bool has_gained;  /* on real time, and has yet to sleep for that */

    /* When those who await the outside look next: by the clock, and in real time while idle. */
    uint64_t next_look, next_idle_look, idle_gap;

    struct timer timers[MAX_TIMERS];
    struct slot slots[]; /* the first stands for none */
};

/* NULL unless threads take turns. */
extern struct turn_table *turn_table;
extern uint32_t slot_capacity;

#define FOR_SLOTS(each)                                                                            \
    for (struct slot *each = turn_table->slots + 1,                                                \
                     *each##_end = turn_table->slots + MIN(turn_table->slot_count, slot_capacity); \
         each < each##_end; each++)

static inline bool takes_turns(const struct thread *thread)
{
    return thread->turn.slot;
}

static inline struct slot *slot_of(const struct thread *thread)
{
    return &turn_table->slots[thread->turn.slot];
}

static inline uint32_t slot_index(const struct slot *slot)
{
    return (uint32_t)(slot - turn_table->slots);
}

static inline bool slot_is_in_order(const struct slot *slot)
{
    return slot->state == SLOT_READY || slot->state == SLOT_WAITING;
}

/* `fd` is the journal. Without room the process takes no turns. */
void table_map(int fd);
/* Returns a slot at the end of the queue, or 0 if the table is full. */
uint32_t slot_create(void);
/* Puts a thread that waits at the end of the queue. */
void slot_make_ready(struct slot *slot);
/* Has the thread look at its slot, and at who holds the turn. */
void slot_ring(struct slot *slot);
/* Has those threads of a process that wait look for a signal; or of all processes, for pid 0. */
void slots_expect_signal(int pid, int tid);
/* Takes the threads of a process out of the order, until each comes back by itself. */
void slots_send_away(uint32_t process);
