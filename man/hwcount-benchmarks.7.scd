hwcount-benchmarks(7)

# NAME

hwcount-benchmarks - count and gate the benchmarks of a framework, unchanged

# SYNOPSIS

*hwcount check* *--baseline* _file_ [*--update*] -- _command_

*hwcount* [*stat*|*compare*|*record*] *--benchmarks*[=_framework_] ...

# DESCRIPTION

A benchmark framework repeats each benchmark for a fixed time. Slower code then runs fewer
iterations, so the count of the whole run says nothing about the code. With *--benchmarks*,
hwcount runs the framework in the simulator, and counts only its timed loops. Each benchmark gets a
row, with its values for one iteration and without its set-up. The totals are the sums of those rows.

A benchmark first warms up, and is then repeated for about a millisecond of the simulator's clock, so
that the cache misses of one iteration do not decide its value. That clock follows the work (see
*hwcount-threads*(7)), and so the number of iterations repeats. With *--no-stable* the clock is
real, and each benchmark is counted for one iteration, or four in Go.

*sim-peak-memory*, *sim-peak-heap* and *sim-leaked-bytes* have no value for one iteration, and are not
among the default events here. The first use of each page is part of *sim-cycles*.

*check* and suites do this by themselves when they make a baseline of a command that they
recognise. Each benchmark then has its own verdict and causes, and the totals are not judged.
A limit can name a benchmark, as in *--max-increase BM_parse=5%*. One that is new or that did not run
gets a warning, and with *--strict* it is an error.
*compare* sets the benchmarks of two builds side by side, and *record* profiles only the timed
loops.

The framework's own filter, such as *--benchmark_filter*, *-bench* or *-k*, chooses the benchmarks
as usual. Its report is not shown unless it fails, since its times would be the simulator's.

# OPTIONS

*--benchmarks*[=_framework_]
	Give a row for each benchmark. Name the _framework_ when hwcount cannot recognise the command,
	as with a script that passes its arguments on to the program. It implies *--simulate*
	and *--stable=safe*, and
	cannot go with *--inside*, *--regions* or *--per-thread*.

*--no-benchmarks*
	Count the whole command, even if it is a framework's.

*--per-call*
	With *--inside*, divide the values by the number of calls. This is for a loop of your own that
	runs for a fixed time.

# FRAMEWORKS

*google-benchmark*
	The program, with the library shared or static. A static one must keep its symbols. A
	benchmark that sets *Iterations*() or
	*MinTime*() keeps that. What lies between *PauseTiming*() and *ResumeTiming*() is left out.

*go*
	*go test -bench*, or a program from *go test -c* with *-test.bench*. The build runs natively and
	is not counted. Benchmarks run on one CPU, and a *-benchtime* such as *100x* is
	kept. *ResetTimer*, *StopTimer* and
	*StartTimer* are heeded. Tests run only if *-run* is given. The runtime's own threads are not
	counted.

*criterion*
	*cargo bench*, or the program of one of its targets, which must keep its symbols. The build
	runs natively and is not counted. The set-up of *iter_batched* is left out, and criterion's saved
	results are not touched. criterion cannot be told to run for less than a second, so its clock runs
	500 times as fast.

*pytest-benchmark*
	*pytest* or *python -m pytest*, if a test in the files takes the fixture *benchmark*. Only
	those tests run. A plug-in calls each benchmark, with the collector of cycles off; one with a
	*setup* is counted for one call. The causes name Python's functions in 3.12 and later, and before
	that the one that the benchmark calls. With *--codspeed*, pytest-codspeed does the calling.

*tinybench*, *vitest*
	*node* with a script that imports tinybench, and *vitest bench*, in Node 18.19 or later. A
	plug-in calls each benchmark; one with *beforeEach* is counted for one call. Scripts stay in
	V8's interpreter, since the moment of a compilation would otherwise decide the count.

*callgrind*
	A program that sends Callgrind's client requests from _valgrind/callgrind.h_, as the builds for
	CodSpeed do. Each dump is a benchmark, and the dumps of one name are its iterations. A program
	that only starts, stops or toggles the count has one benchmark, called _section_. A program that
	dumps is told that it runs on Valgrind, and gets the variables that CodSpeed's runner sets.

*catch2*, *jmh*
	These are recognised and refused, with the remedy. Catch2 does not report where its iterations
	begin, and JMH times code that has no symbols.

A run in which no benchmark is found is an error, and so is a benchmark in which nothing was
counted.

# IN A SUITE

The line *micro -- ./bench* becomes the benchmarks _micro/BM_parse/64_ and so on. Each has its own
entry in the baseline, and can be new or removed. A _name_ on the command line picks among them,
as in *micro/BM_parse\**, and *micro* picks them all. The whole command runs either way.

# JSON

A result has *framework*, and *benchmarks* with the *name*, *iterations* and *events* of each. In
the comparisons and the causes of *check* and *compare*, *region* is the benchmark's name. An entry
of a suite has the name of its *line*. With *--per-call*, a result has *per_call*.

# EXAMPLES

Print the table of a Google Benchmark program:

```
hwcount --benchmarks -e instructions,sim-cycles -- ./bench
```

Gate some of its benchmarks. A command such as *go test -bench .* or *cargo bench* goes in the same place:

```
hwcount check --baseline bench.json --update -- ./bench --benchmark_filter=parse
hwcount check --baseline bench.json -- ./bench --benchmark_filter=parse
```

Find where one benchmark spends its time:

```
hwcount record --benchmarks -e sim-cycles -g -- ./bench --benchmark_filter=parse
```

# SEE ALSO

*hwcount*(1), *hwcount-check*(1), *hwcount-simulator*(7)
