hwcount-compare(1)

# NAME

hwcount-compare - say how commands, or two saved results, differ

# SYNOPSIS

*hwcount compare* [_option_...] '_command_'...++
*hwcount report* *--diff* _old_ _new_

# DESCRIPTION

*compare* measures several commands, and says how each differs from the first. It runs
every command once in each round, in a shuffled order, so that a change in the machine's
speed affects them all alike. A single command is only measured.

For elapsed time, peak memory and each event, the report has the mean, the median and the
minimum. It also has the ratio of the mean to that of the first command, Fieller's 95%
confidence interval for that ratio, and a verdict:

[[ *Verdict*
:[ *Meaning*
|  *higher*, *lower*
:  The whole interval lies beyond the threshold
|  *same*
:  The whole interval lies within the threshold
|  *inconclusive*
:  Neither does. Allow more rounds, or use *--simulate*

Unless *-r* sets the number of rounds, *compare* runs at least three, and stops when
nothing varies at all, when the budget is spent, or when the intervals are narrow. It
looks at them after round 10, and again whenever the number of rounds has grown by half.
They are narrow if, twice in a row, each lies within half the threshold of its ratio.

If a command fails, or a signal arrives, *compare* reports the rounds that it has finished.
A run is pointed out as an outlier if it lies 15 median absolute deviations from the
median and moves the mean by 5%. It still counts in the mean.

# OPTIONS

The options that choose events and shape the report are in *hwcount*(1).

*--threshold* _percent_
	The least difference that matters. The default is 1%.

*--max-increase* [_event_=]_percent_
	Judge each later command against the first, and exit as *hwcount-check*(1) does. A
	limit without a name applies to the events that you ask for, or to elapsed time if
	you ask for none. To judge the time beside other events, name it: *elapsed=5%*. Under
	*-i*, a command that fails otherwise than the first is not judged.

*--budget* _time_
	Start no round after this long. The default is 5s.

*--runs* _n_, *-w* _n_, *-i*
	These are hyperfine's names for *-r*, *--warmup* and *--ignore-failure*.

*--shell*[=_shell_], *-N*
	*--shell* gives each command to *sh -c*, or to _shell_ *-c*. Without it, hwcount
	splits a command into words itself: it heeds quotes and backslashes, and refuses a
	word that a shell would have changed, such as one with an unquoted \* or |. With *-N*
	or *--shell=none*, such a word is passed on as it is.

*-n*, *--command-name* _name_
	What to call the next command in the report.

*-L*, *--parameter-list* _name_ _value_,_value_...
	Make one command for each value. The value replaces {_name_} in the commands, in their
	names, and in *--prepare*, *--setup* and *--cleanup*. Several lists give every
	combination.

*-p*, *--prepare* '_command_'
	Run this before each run, without measuring it. Give the option once for all the
	commands, or once for each.

*-s*, *--setup* '_command_'; *-c*, *--cleanup* '_command_'
	Run these before and after all the runs of each command, in a shell unless *-N* is
	given. The commands are then measured one after another, each as often as the first,
	so a change in the machine's speed no longer cancels out.

*--regions*
	Also compare each region that the commands mark; see *hwcount*(3).

*--show-output*
	Show what the commands print. Otherwise it goes to /dev/zero, because grep, tar and
	others skip their work when they write to /dev/null.

# SAVED RESULTS

*--diff*
	*hwcount report --diff* shows what changed between two saved results, two suites or
	two profiles, with the largest change first. It matches functions as
	*hwcount-check*(1) does. For profiles, *--flamegraph* draws the new one, in red where
	it grew and in blue where it shrank.

# JSON

*compare*
	It has the *commands*, their *names*, the *threshold*, whether they were *interleaved*,
	and the *verdict* of *--max-increase* or null. *results* holds a *stat* for each command.
	Each of the *comparisons* has a *command*, its *index*, the *event*, *region*, *ratio*,
	*ci95*, *verdict*, *threshold* and *reason*. Peak memory is among them, and in CSV, only
	with *-e max-rss*.

*diff*
	It has the files' names as *old* and *new*, *warnings*, and *events* or *functions* or
	both. Each of those has a *name*, and its counts as *old* and *new*. The functions'
	counts are those of one *event*.

# EXIT STATUS

0, or the status of a command that failed. With *--max-increase* it is 1 for a regression,
2 if that is inconclusive, and 125 if the commands cannot be judged.

# EXAMPLES

Find out which of two programs is faster:

```
hwcount compare --budget 1s './old somefile' './new somefile'
```

Compare three levels of compression by their exact instruction counts:

```
hwcount compare --simulate -e instructions -L level 1,3,6 'gzip -{level} -c somefile'
```

Show which functions changed between two builds:

```
hwcount record --simulate --json -o old.json -- ./old
hwcount record --simulate --json -o new.json -- ./new
hwcount report --diff old.json new.json
```

# SEE ALSO

*hwcount*(1), *hwcount-check*(1), *hwcount-simulator*(7)
