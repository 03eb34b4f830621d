hwcount-check(1)

# NAME

hwcount-check - guard programs against regressions

# SYNOPSIS

*hwcount check* *--baseline* _file_ [_option_...] *--* _command_++
*hwcount check* *--suite* _file_ *--baseline* _file_ [_option_...] [_name_...]

# CHECK

*check* measures a command as a baseline was measured: its events, metrics and
modifiers, its regions, passes and delay, *--stable* and *--env*, and the simulator
with its CPU, its cache model and *--inside*. What you give goes first.

An event is a *regression* if the 95% interval of its ratio lies wholly above the
limit, and a *pass* if none of it does. Each region is judged as the total is. Only a
rise is judged, so guard cpi and not ipc. The interval cannot see how a machine's
speed has drifted since the baseline, so times are better judged by *compare*.
Whatever the format and the file of the report, the verdict is also on standard error.

*--baseline* _file_
	A file made by *--update*, or any result that *stat* saved with *--json*. *-e*
	picks some of its events.

*--max-increase* [_name_=]_percent_
	The limit for one event or region, or for all others; 2% by default. *none*
	leaves it out. Elapsed time is judged only if it is named: *elapsed=10%*.

*--update*
	Replace the baseline in one step, or make it, and exit 0. With *-e*, the new
	one has those events instead; a first one has instructions:u by default. A failed
	run or a damaged file changes nothing.

*--regions*
	Also count the regions that the command marks, for a new baseline.

*--no-stable*
	Turn off *--stable*, where a baseline or a suite would turn it on.

*--bencher* _file_, *--benchmark-action* _file_
	Also write the new values in version 0 of the Bencher Metric Format, or as
	github-action-benchmark's customSmallerIsBetter, which leaves out ratios and rates,
	as less is not always better for them. *report* takes these too.

## How often it runs

A simulated count *repeats* if all runs are within 0.01% of each other. One run cannot
show that, so no rise is called a regression from one run, even with *-r 1*.

[[ *Case*
:[ *Runs*
|  *--update*, simulated
:  3; or 10 if they do not repeat
|  Simulated, and the baseline repeats or has one run
:  1 if that passes; otherwise 3; or 10 if they do not repeat
|  Simulated, and the baseline varies
:  As many as the baseline, and at least 10 unless 3 pass
|  Native
:  As many as the baseline, and at least 5

A baseline of one run is taken to vary as the new runs do. Where a simulated count
varies, a warning names the likely cause, going by what the program used: threads,
the clock or random bytes.

## Causes

A simulated baseline keeps, for each event, the own counts of its 64 heaviest
functions, and the sum of the rest as *[other]*. A regression names those that moved
most. Functions are matched by name, without the suffixes that change from build to
build, such as .constprop.0. An inlined function counts as its caller. One without a
name is matched by its address.

A script's functions count as those of its interpreter. To have Python's own named, as
in *py::parse:reader.py*, give *--env PYTHONPERFSUPPORT=1*. Each then has, for the first
simulated event, what the interpreter and C code do on its behalf. That needs Python
3.12, which leaves a /tmp/perf-_PID_.map after each run. The run that names them is as
slow as *record --simulate -g*.

## What differs from the baseline

A verdict says so if the command, the engine, the libraries that the program is linked
with, or without *--stable* the environment, are not the baseline's. A baseline holds
one digest of the whole environment, and no variable's value unless *--env*
_name_=_value_ set it.

Against a baseline from another engine, such as that of release 0.1.0, a limit is at
least what the engines can differ by, and a warning says when that raises it. For an
exact count this is 1%, or in a dynamically linked program 15,000 events up to 5%. For
a modelled one it is 10%, and in such a program 2,000 events more. A built-in metric or
preset whose formula has changed is judged, with a warning.

# SUITES

A suite is a text file with one benchmark a line: its name, then what would follow
*hwcount check* on a command line. Quotes and backslashes work as in *compare*, and a
word that begins with # starts a comment. It may hold 10,000 benchmarks.

```
start-up     -- ./app --version
parse-field  --inside parse_field --max-increase 0.5% -- ./bench 'big file.json'
script       --env PYTHONPERFSUPPORT=1 -- python3 job.py
```

Commands run in the suite file's folder, with no input unless *--input* gives some.
Their output is discarded, but for the last lines of one that fails. Options on the
command line hold for every benchmark, unless its line says otherwise. *--stable* is
the default, and so is the simulator if no event is named. A bad line stops everything
before anything runs; a benchmark that fails stops no other. A signal ends them all, and
leaves the baseline as it was.

*--suite* _file_
	The suite. Each _name_ after the options picks benchmarks, and \* in it is wild.

*--define* _name_=_value_
	Replace {_name_} in the suite's lines, as for a build folder.

*--jobs* _n_
	Run up to _n_ simulated benchmarks at once. Any other runs alone.

*--update*
	Replace the entries whose counts have moved by over 0.01%, or whose line or
	engine has changed; add the new ones and drop the removed ones. Every other entry
	stays as it is, and so does that of a benchmark that fails.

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
:  0; 125 with *--strict*
|  *failed*
:  It could not be judged
:  125

# JSON

A document whose ratios, intervals and verdicts contradict its results is refused.

*check*
	*verdict*, the name of the *baseline*, *updated*, the new *result*, *causes*, and
	*comparisons*, which add *baseline*, *value*, *unit*, and their own verdict as
	*check*. A cause has a function's *name* and *file*, the *event*, and its count in the
	*baseline* and as *value* now, either of which is null if it was too small to be kept.

*suite*
	Both the baseline and the report: *verdict*, and *benchmarks*, each with its *name*,
	its line as *definition*, *verdict*, *result*, *comparisons* and *causes*. A report
	adds the names of the *suite* and the *baseline*, *updated*, the *update_command*
	to which names can be added, and the *reason* why a benchmark failed.

# EXIT STATUS

*check* exits 0 for a pass, 1 for a regression and 2 if that is inconclusive. It
exits 125 if it cannot judge: the command failed, an event or a region is missing, or
its source, scope, own formula, *--inside* or cache model is not the baseline's. A
suite exits with the worst of its benchmarks' statuses: 125, then 1, then 2.

# SEE ALSO

*hwcount*(1), for the events, repeats and reports; *hwcount-compare*(1), *hwcount-simulator*(7)
