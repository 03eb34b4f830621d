hwcount-report(1)

# NAME

hwcount-report - show saved results and profiles, compare two, or merge many

# SYNOPSIS

*hwcount report* [_option_...] _file_++
*hwcount report* [_option_...] _file_ _file_...++
*hwcount report* *--diff* [_option_...] _old_ _new_

# DESCRIPTION

*report* reads what another subcommand has saved with *--json*. Given one file, it prints
that again, as text or in any other format. Given several results of *stat*, it merges
them. With *--diff*, it shows what changed from one file to another. A _file_ of *-* is
standard input.

A file may have been reformatted: white space, the order of keys and unknown fields do not
matter. *report* refuses a file whose figures contradict each other, and one that holds
the markers of a merge conflict.

# OPTIONS

*-j*, *--json*; *--csv*; *--markdown*; *-o*, *--output* _file_
	These choose the format and where the report goes, as in *hwcount*(1).

*-e*, *--event* _event_
	Of a profile's several events, put this one first. It then orders the table, and is the
	one that graphs and other files show. The page of *--html* has a menu for that.

*--ticks*
	Also print each interval that *-I* saved. If the run was killed before it could save
	its totals, the complete intervals are printed, and the exit status is 125.

*--diff*
	Show what changed between two results, two suites or two profiles; see
	*hwcount-compare*(1). For profiles it compares each function's own amount, or with
	*--sort total* or *--sort calls* that figure. *--lines* adds the lines of the functions
	that changed. Lines are matched by their numbers, so one that an edit has moved
	appears both as a fall and as a rise. In JSON, these add *measure* and *lines*.

*--bencher* _file_, *--benchmark-action* _file_
	Also write the values for a service that charts them; see *hwcount-check*(1).

# VIEWS OF A PROFILE

The options in this section and the next work in *hwcount record* too.

The table has a row for each function. Its *self* column is what the function caused
itself, and *total* adds all that it called. Code that the compiler inlined into a
function counts in that function's *self*. The heaviest of the inlined functions are
listed, indented, under its row, and are parts of it.

*--callers*, flame graphs and the page treat an inlined function as if it had been called.
There, *self* is only what is left after the inlined code has been taken out, so it can be
smaller than in the table. With *--no-inline*, the two are the same.

Where an option takes a _function_, give its demangled name, with or without its
parameters and template arguments. \* in it is a wildcard. It may be an inlined function.

*--top* _n_
	Show the _n_ heaviest rows, with long C++ names abbreviated. The default is 20. With
	0, all rows are shown, and with their whole names.

*--sort* self|total|calls
	Order the rows by that column. The default is *self*. Only *record --simulate -g*
	counts calls.

*--lines*
	Show the heaviest source lines under each function. The program must have been
	compiled with *-g*.

*--per-thread*
	Show each thread, with its five heaviest functions.

*--by* function|binary|data|process|thread|syscall
	Choose what a row stands for. In flame graphs and folded stacks, each process or
	thread then also becomes the root of its own stacks. *data* and *syscall* need a
	profile that was recorded so; see *hwcount-record*(1).

*--callers* _function_
	Show which functions called this one and which it called, as shares of its total. The
	simulator's call graph also gives the lines of the calls and their numbers, and a row
	for the function's calls of itself.

*--annotate* _function_
	Show the function's source lines and its instructions, each with its own
	amount. A sample may be charged to the instruction after the one that caused it; with
	*--simulate* the counts are exact. With *--simulate -g*, a row that starts with *=>*
	follows each call, with the callee, the number of calls and all that they cost. Shares
	are then of the function's total. Instructions take Zydis on x86-64, and Capstone on arm64.

	A saved profile holds the lines and their amounts, so they are still shown after the
	program has been rebuilt; only the instructions need the binary that ran. The text of a
	source file that has been edited since is left out, as its lines may have moved,
	unless the profile was recorded with *--source*.

*--timeline*
	Before the table, show the recording as up to 40 stretches of time, each with its
	amount and the function that has the largest own share of it. *--top 0*, JSON and CSV
	give every slice that the profile has.

	A sampled profile that is saved as JSON or as a page always has its timeline. Its
	slices are 1 ms long at first, and become 5, 10, 50 ms and so on as the recording
	grows, so that there are never more than 2,000. They also become longer if the program
	has very many different stacks. The simulator's profiles have no timeline.

*--time* _from_-_to_
	Keep only this stretch, counted from the start of the recording, as in *1.2s-1.5s* or
	*1.2-1.5s*. Either end may be left out. Every view and file is then of that stretch
	alone. *record* cuts at exactly those times. *report* keeps whole slices, and its
	heading gives the stretch that they cover.

*--scripts*
	Keep only the functions of a script, in a profile whose runtime named them; see SCRIPTS
	in *hwcount-record*(1).

*--no-inline*
	Leave inlined functions out of tables, graphs and folded stacks.

# FILES FOR OTHER VIEWERS

Each of these is written in addition to the report.

*--html* _file_
	Write one page that works without a network. It has a flame graph that can be zoomed
	and searched, a table of functions, and each function's callers, callees and lines.
	A sampled profile has a strip of time for each thread, in which a stretch can be
	dragged out. All figures follow the chosen thread, stretch and zoom. The view is kept
	in the URL, so Back returns to the one before, and a link opens the same one. An exact
	profile also has the number of calls from each caller and each line. Its totals are whole
	where stacks have *[folded]*, except within a zoom.

	The page holds the command line, the names of functions and files, and line numbers,
	but no source text. To see that, pick the source's folder on the page.

*--source*
	Put the source lines around each sample and each call into the page of *--html*,
	and into a profile in JSON. Whoever gets that file can then read them.

*--flamegraph* _file_
	Draw a flame graph in SVG. Opened in a browser, it zooms on a click, and / or Ctrl-F
	searches the boxes that are drawn. If several programs ran, each one's name is the root of
	its stacks.

*--folded* _file_
	Write one line for each stack, as speedscope and flamegraph.pl read them. That format
	separates names by semicolons, so a semicolon in a name becomes a colon.

*--pprof* _file_
	Write the profile for *go tool pprof*, with the program and the thread as labels.

*--callgrind* _file_
	Write the profile for KCachegrind and *callgrind_annotate*. Sampling does not count
	calls, so in a sampled profile each number of calls is given as 1. Those tools add up
	a function's calls for its total, so a call within another of the same function has
	its number but no cost.

# MERGING

Given several results of *stat*, such as one from each rank of an MPI job, *report* shows
each event's sum, minimum, mean and maximum, and names the result that lies furthest from
the median. A ratio has all of these but the sum. The rows of single threads and CPUs are
not merged.

Each region is merged in the same way, over the results that have it. It is shown under
its parent, which is the innermost region that encloses all of its calls.

An event is null, with the reason, if adding it up would give a false number. That is so
if a file lacks it, if it was counted in different ways (in hardware and in the simulator,
say), or if the results differ in *--inside*, *--delay* or *--no-inherit*. Results of
different commands are added up, with a warning, since one job may run several programs.

A job with fewer ranks than the one before leaves some of the old files behind. So that
these are not added in, all results that have a rank must be of the same job as the newest
one, and *report* refuses and names those that are not. It compares the job's id and its
number of ranks. Where the launcher gives no id, it also refuses two runs of the same
rank, and a rank that ended over a minute before the newest one started. If some of the
job's ranks are missing, it warns of that.

# JSON

Merged results are a document of the kind *report*. It has the number of *results*, their
*elapsed* time, and the *events*. The *value* of each is the sum, beside its *min*, *max*
and *mean*, and the *outlier* with its *rank*, *host*, *file* and *value*. Each of the
*regions* has its *name*, its *parent*, the number of *results* that have it, its *calls*
and its own *events*.

# EXAMPLES

Turn a saved result into CSV:

```
hwcount --json -o run.json -e page-faults,task-clock -- ./prog
hwcount report --csv run.json
```

See who calls a function, and draw a flame graph:

```
hwcount record --simulate -g --json -o profile.json -- ls
hwcount report --callers malloc profile.json
hwcount report --flamegraph profile.svg profile.json
```

Find out when a program was busy, and then what it did in its first 20 ms:

```
hwcount record -g --json -o profile.json -- ./prog
hwcount report --timeline profile.json
hwcount report --time 0-20ms --sort total profile.json
```

Merge the results of four ranks:

```
mpirun -n 4 hwcount --json -o 'out.%r.json' -e task-clock -- ./solver
hwcount report out.\*.json
```

# SEE ALSO

*hwcount*(1), *hwcount-record*(1), *hwcount-compare*(1), *hwcount-check*(1)
