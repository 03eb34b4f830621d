hwcount-threads(7)

# NAME

hwcount-threads - counts that repeat for programs with threads, processes and clocks

# DESCRIPTION

A program with threads does different work in each run. A lock is free or it is not, a
thread spins for longer, and a collector or a compiler starts at another moment. A small Go
or Java program varies by tens of percent in this way, which hides any regression.

Under both levels of *--stable*, the simulator therefore runs all threads and processes of
the command in an order that repeats, with a clock that follows their work. *hwcount check*
does so by default. The runtime needs no flags, and the counts are the same on an idle
machine, on a busy one, and on one CPU.

```
hwcount --simulate --stable=safe -r 5 -e instructions -- java Main
```

The counts are those of one possible order. Only one thread runs at a time, so a run gains
nothing from more CPUs, and threads contend for locks and cache lines far less than they do
natively. To study contention, simulate without *--stable*: threads then run in parallel.
While a thread waits for its turn it is pinned to one CPU, which shows in _/proc_.

# OPTIONS

*--simulated-cpus* _n_
	How many CPUs the program is shown, from 1 to 64. Runtimes size their pools of
	threads by that, and Java chooses its collector by it. The default is 2 under
	*--stable*, and otherwise what the machine has. It holds for *sched_getaffinity*(2),
	*getcpu*(2), /proc/cpuinfo, /proc/stat, and online, possible and present in
	/sys/devices/system/cpu. The CPU quota of a control group is hidden.

The field *engine* of a JSON result has that number as *cpus*, and the length of a turn as
*turn_length*.

# TURNS

A thread keeps the turn until it waits, spins, or has run a million instructions. The turn
then goes to the thread that has been ready for longest. Waits for futexes, pipes, sockets,
children, signals, file locks and timers all keep the order. So that no thread starves, the turn
also ends at a change to a file lock that another may be waiting for, and on waking a thread that
has kept finding its mutex taken again. A thread that has used up three turns ends its next one
early, just before an atomic instruction or a system call, where a lock that it keeps retaking is
free.

A thread spins if it executes PAUSE, calls *sched_yield*(2), comes round a loop with its
registers and stack unchanged, or polls again without having read or written. It then gives up the turn, so spinning adds little to the
counts. A loop that counts its rounds, and has no PAUSE, is not recognised and uses up its turn.

# THE CLOCK

The clock advances by one nanosecond for every two instructions of any thread, and for every
64 bytes that a *rep* instruction stores. A system call adds half a microsecond, and 50 more if
it waits for a disk, as *fsync*(2) does. The bytes that a call moves, and a new thread or process,
add what sim-cycles estimates for them, at 4 GHz. When all threads wait, the clock goes to the
first deadline.

All clocks and timers of the program follow it, as do CPU times, RDTSC and CNTVCT_EL0. The
monotonic clock starts at ten seconds. Times that the program prints are therefore not real ones.

Nothing outside the command is hurried: what lasts a second by this clock really lasts at least
a second. The date is the real one when each program starts. It can fall behind in a slow
simulation, and is set forward after five seconds of that, after a wait for the outside, and
whenever the program sees a file that is newer.

The event *sim-wait-time* is the time in which every thread was waiting for the clock, as in a
sleep or a timeout, or was spinning until then. A wait that ends because input has come from
outside is not part of it. Without *--stable* it is null.

# WHEN COUNTS STILL VARY

No program has to be changed to run in turns. Where the order cannot be kept, the program goes
on regardless, and if its counts then vary, a warning names the cause.

[[ *Cause*
:[ *What happens*
:[ *Remedy*
|  Random bytes for keys, from which some runtimes also seed their hash tables
:  They are real at the level *safe*
:  *--stable=full*
|  A terminal, a server, or a pipe from outside
:  The wait is real, and the clock follows it
:  Use files and *--input*, or start the server within the command
|  Named pipes, *splice*(2), MSG_WAITALL, SO_RCVLOWAT, System V and POSIX queues and semaphore sets, priority-inheriting mutexes, io_uring, or over a second in F_SETLKW
:  The thread waits in the kernel, and queues again afterwards. Timers that its process has set then run by real time
:  Use plain pipes, sockets and mutexes where you measure
|  Over a second in the kernel, as for page faults, that is 100 times what the clock allows
:  The clock then advances by a tenth of the system time, so that a timed loop ends
:  Give the loop a fixed number of rounds
|  Timers of CPU time, as a profiler sets
:  They run by real time
:  Turn the profiler off
|  SIGKILL, SIGSTOP, or a wait in a driver or for *userfaultfd*(2)
:  Another thread takes the turn, within a second
:  None
|  A seccomp filter that forbids the calls which turns need
:  That process runs freely
:  Turn the sandbox off
|  Pids, ports, the date, the machine's memory, the times of files and packets, CLOCK_TAI, and the CPU time of children that have ended
:  They are real
:  None. Most change only a few instructions

# EXAMPLES

Count a pipeline three times. Its processes take turns, so the three counts agree:

```
hwcount --simulate --stable -r 3 -e instructions -- sh -c 'gzip -c somefile | wc -c'
```

Show a program four CPUs, whatever the machine has:

```
hwcount --simulate --stable --simulated-cpus 4 -e instructions -- nproc
```

# SEE ALSO

*hwcount*(1), *hwcount-check*(1), *hwcount-simulator*(7)
