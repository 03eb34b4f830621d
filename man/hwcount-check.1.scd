hwcount-check(1)

# NAME

hwcount-check - guard programs against regressions

# SYNOPSIS

*hwcount check* *--baseline* _file_ [_option_...] *--* _command_++
*hwcount check* *--suite* _file_ *--baseline* _file_ [_option_...] [_name_...]

# DESCRIPTION

*check* measures a command and compares it with a saved result, the baseline. With
*--update* it makes the baseline, which you commit. Without, it exits with a status
that tells CI whether anything rose. A suite does that for many commands at once.

An event is a *regression* if the 95% interval of its ratio to the baseline lies wholly
above the limit, a *pass* if none of it does, and otherwise *inconclusive*. Each region
that the program marks is judged as the total is. Whatever the format and the file of
the report, the verdict is also on standard error.

*--baseline* _file_
	A file made by *--update*, or any result that *stat* saved with *--json*.

*--update*
	Replace the baseline in one step, or make it, and exit 0. A failed run or a damaged
	file changes nothing. Neither does an update that overlaps another of the same
	file: it fails, so that no update is lost.

*--max-increase* [_name_=]_percent_
	The limit for one event or region, or for all others; 2% by default. *none*
	leaves it out.

*--regions*
	Also count the regions that the command marks.

*--benchmarks*[=_framework_], *--no-benchmarks*, *--per-call*
	A command of Google Benchmark, Go, criterion, pytest-benchmark, tinybench or vitest is
	recognised when its baseline is made, and each of its benchmarks is judged by itself. See
	*hwcount-benchmarks*(7).

*--bencher* _file_, *--benchmark-action* _file_
	Also write the new values in version 0 of the Bencher Metric Format, or as
	github-action-benchmark's customSmallerIsBetter. The latter leaves out ratios and
	rates, for which smaller need not be better.

The options for events, repeats, the command's input and environment, and the report
are those of *hwcount*(1), and the simulator's are in *hwcount-simulator*(7). A new
baseline is made under *--stable=safe*, unless you choose otherwise.

## The default events

With no event named, a new baseline is simulated, so that machines with and without a PMU
can share it. *hwcount-cost*(7) describes its events.

[[ *Event*
:[ *What it guards*
|  instructions:u
:  Nothing. It is shown
|  sim-cycles
:  CPU time, with cache misses, mispredicted branches and the kernel's work
|  sim-peak-memory
:  Memory. A rise of up to 128 KiB passes, whatever the limit
|  sim-syscalls
:  Nothing. It is shown
|  sim-wait-time
:  Sleeps and timeouts. A rise of up to 2 ms passes. It is left out under *--no-stable*

Any edit can move the heap, and so move a page fault into a short function or region.
Where that would take over half of the limit, and the memory has changed too, *sim-cycles*
may rise by the cost of up to two faults beyond its limit.

*-e instructions* is a faster gate, which sees only the number of instructions. It can be
given to any one check against such a baseline. Where there is no simulator, and under
*--simulate=never*, the default is instructions:u alone, and that is judged.

## What is judged

Only a rise is judged. Three kinds of value are judged only if a limit names them, as in
*--max-increase cpi=5%*:

- Instructions and system calls, beside sim-cycles. A change that takes more instructions
  and less time passes, and the report says so.
- Ratios and rates. A miss rate rises when a program sheds work that never missed.
- Elapsed time, and what varies with the machine's load: CPU time, context switches,
  migrations and major faults. A check that counts nothing else does judge these
  events. The interval cannot see how a machine's speed has drifted since the
  baseline, so times are better judged by *hwcount-compare*(1).

## The options that a baseline keeps

A baseline keeps every option that shapes the measurement or the verdict, so a check
needs only the baseline and the command. An option that you give replaces the kept one,
and *--update* saves it. For *--env*, *--max-increase* and *--cache-model* it replaces
only the variable, the limit or the part that it names. *-e* picks some of the
baseline's events, and with *--update* replaces them. To drop an option, delete the
baseline and make it again. *--tag* is not kept, and *-r* only as the least number of
runs where counts vary. A path into the working folder is kept as a relative one.

Where you chose nothing, a check follows the defaults that the baseline was made with,
and *--update* moves on to today's.

A run must also be like the baseline's in these ways, or it cannot be judged:

- Under *--ignore-failure*, it must end with status 0 or with the baseline's status. A
  program that gives up early does less work, and would pass. *--update* accepts a new
  status, but no crash.
- If the baseline's run read standard input, this one must be given at least as much.
  *--input* saves you from redirecting it each time.
- If the baseline's run left no process behind, this one must not either, since the
  work of such a process is not all counted.

## How often it runs

A simulated count *repeats* if all runs are within 0.01% of each other. One run cannot
show that, so no rise is called a regression from one run, even with *-r 1*.

[[ *Case*
:[ *Runs*
|  *--update*, simulated
:  3; or if they do not repeat, as many as the baseline and at least 10
|  Simulated, and the baseline repeats or has one run
:  1 if that passes; otherwise 3; or 10 if they do not repeat
|  Simulated, and the baseline varies
:  As many as the baseline, and at least 10 unless 3 pass
|  Simulated, and the order of the threads moves the baseline's counts
:  1 if that passes; otherwise from 2 to as many as the baseline, in other orders
|  Native
:  As many as the baseline, and at least 5

With sim-cycles, an update or a check that does not pass takes one more run, which
follows the calls in order to name the causes.

A first run often fills a cache, such as Python's .pyc files. If it lies over three times
as far from the others as they lie from each other, the runs are made again from the
start. Any *--warmup*, even 0, turns that off.

A baseline of one run is taken to vary as the new runs do. Where a simulated count
varies, a warning names the likely cause, going by what the program used: threads,
the clock or random bytes.

## Threads and the clock

In the simulator, threads take turns in an order that repeats, and the clock follows their
work; see *hwcount-threads*(7). A baseline that was made without turns is measured without them.

A count that repeats need not be steady. One more instruction can change the order of the
threads, and with it what a JIT compiles or when a collector runs. So if the command has several
threads or processes, *--update* also runs it with two other lengths of a turn, each of which
gives another order. If that moves a judged count by over 0.2%, or a tenth of a smaller limit, it
goes on to 10 lengths, or to as many as *-r* gives; and up to 30, while that helps to tell the
mean to well within the limit. The counts are kept as *turn_samples*.

Against such a baseline, one run passes only if it has all but the same count, and so the same
order. Otherwise the check tries the same lengths, and compares the means of the two sides. It
stops when the interval gives a verdict, but takes three lengths for a regression. If the spread
could hide a rise beyond the limit, the verdict is *inconclusive*. A baseline with a larger *-r*
narrows the interval. Most of a short Java program's time is its warm-up, so *-e instructions* may
tell smaller changes in its own code than *sim-cycles* does.

The spread raises no limit on time or on a count. But a garbage collector's peak can differ by a
tenth between orders. So *sim-peak-memory* and *sim-wait-time* may also rise by twice the standard
deviation of the baseline's orders, which the report then shows as their limit. A *--max-increase*
that names the event turns that off.

A loop that runs for a fixed time does the same amount of work however slow its body becomes,
and would always pass. So if the command uses the clock, *--update* runs it once more with a
clock that is twice as fast, and in case of doubt with one that is four times as slow. These show
which share of the count, and of each region's, lasts for a fixed time. If that share is over the
limit, a baseline with *--inside* is made with *--per-call*, and any other is refused. Give such
a loop a fixed number of rounds, or name the function that it repeats. A share of up to 1% is
always accepted, and one of half or more never. The test is not needed under *--benchmarks*,
whose values are for one iteration.

## Causes

When time or memory regresses, the report says why:

```
The time grew in the kernel (49,978 more write calls). The rise is in
print_rows, counting calls to libraries.
```

That names the part of sim-cycles that grew, the count behind it, and the function of
your own. Such a function is charged for the library code that it calls. Library code is
what lies under /lib or /usr/lib, in a language's standard library, such as std::, or in a
function whose name begins with an underscore. For memory, the report names the function
that first wrote the pages.

A simulated baseline also keeps, for each event, the counts of its 64 heaviest functions
without their callees, and the sum of the rest as *[other]*. A regression names those
that moved most. Functions are matched by name, without the suffixes that change from
build to build, such as .constprop.0. An inlined function counts as its caller. One
without a name is matched by its address.

The work of a script shows under the functions of its runtime. With *--scripts*, the causes
are the program's own functions in Python, JavaScript or Java, such as
*py::parse:reader.py*; see SCRIPTS in *hwcount-record*(1). They are given for *sim-cycles*,
or without that for the first simulated event. The names come from one more run, which is
as slow as *record --simulate -g* and is not judged, so the verdict is the same without the
option. Python's calls cost more in that run, so its functions can add up to more than the
event.

A runtime that writes /tmp/perf-_pid_.map anyway, as *node --perf-basic-prof* does or Python
with PYTHONPERFSUPPORT=1, has its functions named from that.

## What differs from the baseline

A verdict says so if the command, the engine, the libraries that the program is linked
with, or the names of the environment's variables are not the baseline's. A baseline
holds no variable's value, unless *--env* _name_=_value_ set it.

Each variable costs a program work as it starts, and a check allows for that. If some are
new and the check would not pass, it runs the command again with as many more, and raises
the limit by what those cost. For each variable _NAME_ that is gone, the safe level sets
a stand-in, \__NAME_.

A baseline that was counted on another architecture is refused, with *--update* too.

Against a baseline from another engine, such as Valgrind in version 0.1.0, a limit is at
least what the engines can differ by, and a warning says when that raises it. For an
exact count this is 1%, or in a dynamically linked program 15,000 events up to 5%. For
a modelled one it is 10%, and in such a program 2,000 events more. A built-in metric or
preset whose formula has changed is judged, with a warning.

# SUITES

A suite is a text file with one benchmark a line: its name, then any options that say how
to measure and to judge, then its command. A word that begins with # starts a comment. A
suite may hold 10,000 benchmarks.

```
start-up     -- {BUILD}/app --version
parse-field  --inside parse_field --max-increase 0.5% -- {BUILD}/bench 'big file.json'
pipeline     -- sh -c 'sort <words | uniq -c'
```

Quotes and backslashes work as in a shell, but no shell runs the line. So a word that a
shell would have changed, such as >log, $HOME, ~/data or \*.json, is refused. Put it in
single quotes to pass it on as it stands, or run the command with *sh -c*.

Commands run in the suite file's folder, with no input unless *--input* gives some.
Their output is discarded, but for the last lines of one that fails. Options on the
command line hold for every benchmark, unless its line says otherwise.

A bad line stops everything before anything runs, while a benchmark that fails stops no
other. One that has run for ten seconds is named on standard error. A signal ends all
benchmarks, names those that were running, and leaves the baseline as it was.

*--suite* _file_
	The suite. Each _name_ after the options picks benchmarks, and \* in it is wild.

*--define* _name_=_value_
	Replace {_name_} in the suite's lines, as for a build folder or a password. The
	baseline and the reports hold {_name_} and never the value, so the *--update*
	command that a report prints takes the value from the shell's variable _name_.

	It is an error if no line has {_name_}, or if a line that is to run has one
	without a value. In
	quotes, as in awk '{print}', braces are left alone unless that name had a value
	when the baseline was made.

*--jobs* _n_
	Run up to _n_ simulated benchmarks at once. Any other runs alone.

*--update*
	Replace the entries whose counts have moved by over 0.01%, or whose line, options
	or engine have changed; add the new ones and drop the removed ones. Every other
	entry stays as it is, and so does that of a benchmark that fails. An option that
	is taken out of a line leaves the baseline at this point.

[[ *Verdict*
:[ *Meaning*
:[ *Status*
|  *pass*, *regression*, *inconclusive*
:  As for one command
:  0, 1, 2
|  *improved*
:  A pass, in which a count fell by more than its limit
:  0
|  *new*, *removed*
:  Only in the suite, or only in the baseline
:  0; 125 with *--strict*, or if all are
|  *failed*
:  It could not be judged
:  125

GitHub drops a summary of over 1 MiB. So Markdown has the worst benchmarks first, gives
the causes of at most 100 regressions. With more, it leaves out those benchmarks' events
that passed. It is cut at 1 MB.

# JSON

A document whose ratios, intervals and verdicts contradict its results is refused.

*check*
	*verdict*, the name of the *baseline*, *updated*, the new *result*, *causes*, the
	sentences of the *explanation*, and *comparisons*. Those are as in
	*hwcount-compare*(1), and add *baseline*, *value*, *unit*, and their own verdict as
	*check*. One that is not judged has *only_shown*, and always passes. One whose limit
	is an amount, as for memory, has that as *floor*. One that is of means over other orders
	of the threads has their number as *turn_lengths*. Where two events have one name, *event*
	also has the modifiers of the group and the filter. A cause has a function's *name*
	and *file*, the *event*, and its count in the *baseline* and as *value* now, either
	of which is null if it was too small to be kept.

	Beside its *functions*, sim-cycles has *own_functions*, a *breakdown* into parts and
	the events behind them, and *system_calls*, each with *name*, *calls* and *cycles*.

*suite*
	Both the baseline and the report: *verdict*, and *benchmarks*, each with its *name*,
	its line as *definition*, the names that had values as *defines*, *verdict*,
	*result*, *comparisons*, *causes* and *explanation*. A report adds the names of the *suite* and the
	*baseline*, *updated*, the *update_command* to which names can be added, and the
	*reason* why a benchmark failed.

# EXIT STATUS

*check* exits 0 for a pass, 1 for a regression and 2 if that is inconclusive. It exits
125 if it cannot judge: the command failed, an event or a region is missing, or its
source, scope, filter, own formula, *--inside* or cache model is not the baseline's. A
suite exits with the worst of its benchmarks' statuses: 125, then 1, then 2.

# EXAMPLES

Make a baseline that allows a rise of 1%, and check against it later:

```
hwcount check --baseline prog.json --update --max-increase 1% -- ./prog
hwcount check --baseline prog.json -- ./prog
```

Judge a branch against its base, without a baseline in the repository, and write the
report for a pull request:

```
echo 'compress -- ./{BUILD}' >bench.suite
hwcount check --suite bench.suite --baseline base.json --define BUILD=old --update
hwcount check --suite bench.suite --baseline base.json --define BUILD=new \\
	--export-markdown summary.md
```

# SEE ALSO

*hwcount*(1), *hwcount-compare*(1), *hwcount-report*(1), *hwcount-benchmarks*(7), *hwcount-cost*(7),
*hwcount-simulator*(7)
