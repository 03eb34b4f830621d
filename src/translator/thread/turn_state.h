/* What a thread and a process keep for taking turns. turns/ owns it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { MAX_REAL_CPUS = 1024 };

/* turns/affinity.c */
struct real_affinity {
    uint64_t allowed[MAX_REAL_CPUS / 64]; /* before it was pinned */
    uint32_t last_cpu;                    /* to which it was pinned, plus 1; or 0 */
    bool is_pinned;
};

/* turns/starvation.c */
struct atomic_stops {
    /*
     * Before an atomic instruction, translated code comes to the engine if the first is set. If it
     * is not, the second is copied to it.
     */
    uint64_t stops, stops_later;
    uint64_t passed_at; /* the thread's total work at the last stop from which it went on */
    uint32_t passes;    /* how many more of those come before the turn ends */
    uint32_t turns;     /* for how many it may have kept another thread from a lock */
    uint32_t random;
};

struct turn_state {
    /* Translated code adds each instruction to this, and comes to the engine once it is 0. */
    int64_t work;
    int64_t accounted;   /* the value of `work` as far as the clock has it */
    uint64_t repeated;   /* bytes that rep instructions have stored, and the clock does not have */
    uint64_t used;       /* instructions since the turn began */
    uint32_t fraction;   /* picoseconds that the clock does not have yet */
    uint32_t slot;       /* its row in the table, or 0 if it takes no turns */
    uint32_t child_slot; /* the row for the child that it is starting */
    uint64_t waited;     /* for sim-wait-time, and not yet counted */
    uint64_t cpus;       /* its affinity, or 0 for all of the simulated CPUs */

    /* turns/spins.c */
    struct {
        uint64_t pc, state;      /* where the thread was seen, and a hash of its state there */
        uint64_t paused_at, gap; /* its work at the last pause, and since the one before */
        uint32_t looks, rounds;  /* the branches left in a round of a look, and the rounds so far */
        uint32_t repeats;        /* pauses in a row with the same gap */
        uint32_t suspicion;      /* for how many more whole turns it is looked at often */
        bool ignores_poll;       /* it has read and written nothing since a poll found something */
    } spin;
    struct atomic_stops atomics;
    /* linux/futex_calls.c */
    struct {
        uint64_t total;      /* the thread's, when its last wait ended */
        uint32_t vain_wakes; /* that came late, and after which it soon waited again */
        bool was_late;       /* others ran for some time between the last wake and its turn */
        bool gives_way;      /* it has woken a thread that has favours */
    } futex;
    /* linux/ordered_wait.c */
    struct awaited_file {
        bool is_awaited;
        bool is_copy; /* the program has closed its own descriptor */
        uint32_t fd;
    } file;
    /* turns/clock.c */
    struct {
        uint64_t clock, system_time; /* when they were last compared */
        uint64_t slow_time;          /* for how much system time the clock has been crawling */
    } kernel;
    uint64_t total; /* instructions since it began */
    struct real_affinity affinity;
};

enum { KNOWN_DESCRIPTORS = 256 };

struct process_turns {
    uint32_t memory;       /* a number for its address space */
    uint32_t pid_space;    /* a number for its pid namespace */
    uint64_t ended_time;   /* the CPU time of threads that have ended */
    volatile bool is_free; /* its threads take no more turns */
    volatile bool has_ended;
    bool has_low_water_mark;               /* it has set SO_RCVLOWAT on some socket */
    uint8_t file_kinds[KNOWN_DESCRIPTORS]; /* linux/stream_calls.c */
};
