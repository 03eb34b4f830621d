/*
 * A small process that starts the children of a series. Forking hwcount for each run would be slow,
 * and ever slower as its samples pile up; and a child's peak memory starts from that of the address
 * space which it leaves at its exec. The spawner is forked once, before the first run. Each child
 * borrows its address space as with vfork(), but is hwcount's child and not the spawner's.
 */
#pragma once

#include "process/exec.h"

struct spawner {
    pid_t pid;        /* 0 when there is none. hwcount then forks each child itself. */
    pid_t next_child; /* The one that waits for the next run, or 0 until it has announced itself. */
    int channel;
    int children_file;             /* hwcount's list of children in /proc. */
    struct spawn_request *request; /* In memory that both share. */
};

/* It may fail, and leave no spawner. The children inherit the descriptors that are open now. */
void spawner_open(struct spawner *spawner, const struct signals *signals);

/* Returns a waiting child that will run this command, or 0 if there is none. */
pid_t spawner_take_child(struct spawner *spawner, const struct child_options *options,
                         char **environment);

/* Lets that child go on. `input` is as in its options. */
void spawner_release_child(struct spawner *spawner, int input);

/* Waits until its exec has succeeded or failed. */
struct exec_report spawner_await_exec(struct spawner *spawner);

/* Does hwcount have any child besides the spawner, its waiting child and these two? */
bool spawner_sees_other_children(struct spawner *spawner, pid_t witness, pid_t command);

void spawner_close(struct spawner *spawner);
