hwcount-check(1)

# NAME

hwcount-check - compare commands, and guard a program against regressions

# SYNOPSIS

*hwcount compare* [_option_...] '_command_' '_command_'...++
*hwcount check* *--baseline* _file_ [_option_...] *--* _command_

# COMPARE

*compare* runs each command once a round, in shuffled order, so that drift hits all
alike. For elapsed time and each event it gives the ratio of the means to the first
command's, Fieller's 95% interval over the rounds, and a verdict. *higher* and
*lower* need the whole interval beyond the threshold, and *same* needs it wholly
inside; otherwise it is *inconclusive*.

Without *-r*, it stops when every interval is within half the threshold of its ratio
at two looks running, when nothing varies at all, or when the budget is spent, but
not before three rounds. It looks at round 10, and then each time that there are
half as many rounds again. A command that fails ends it with that status; a signal
ends it with the rounds so far.

*--threshold* _percent_
	The least difference that matters; 1% by default.

*--budget* _ms_
	Start no round after this long; 5000 by default.

*--shell*
	Give each command to *sh -c*. Otherwise quotes and backslashes are heeded, and
	nothing is expanded.

*--prepare* '_command_'
	Run this, untimed, before each run.

*--show-output*
	Do not discard what the commands print.

# CHECK

*check* measures a command as a baseline was measured: its events, metrics and
modifiers, its passes and delay, and the simulator with its cache model. It runs as
often as the baseline did, and natively at least five times, unless *-r* is given.

An event is a *regression* if the 95% interval of its ratio lies wholly above the
limit, and a *pass* if none of it does. A baseline of one run is taken to vary as
the new runs do. Only a rise is judged, so guard cpi and not ipc. The interval
cannot see how a machine's speed has drifted since the baseline, so times are better
judged by *compare*.

*--baseline* _file_
	Any result that *stat* saved with *--json*. *-e* picks some of its events.

*--max-increase* [_event_=]_percent_
	The limit for one event, or for all others; 2% by default. *none* leaves an
	event out. Elapsed time is judged only if it is named: *elapsed=10%*.

*--update*
	Replace the baseline in one step, or make it, and exit 0. With *-e*, the new
	one has those events instead; a first one has instructions:u by default. A failed
	run or a damaged file changes nothing.

# JSON

*compare*
	*commands*, *threshold*, *results* (a *stat* for each), and *comparisons*:
	*command*, its *index*, *event*, *ratio*, *ci95*, *verdict*, *threshold*, *reason*.

*check*
	*verdict*, the name of the *baseline*, *updated*, the new *result*, and
	*comparisons*, which add *baseline*, *value*, *unit*, and their own verdict as
	*check*.

# EXIT STATUS

*check* exits 0 for a pass, 1 for a regression and 2 if that is inconclusive. It
exits 125 if it cannot judge: the command failed, an event is missing, or its
source, scope, formula or cache model is not the baseline's.

# SEE ALSO

*hwcount*(1), for the events, repeats and reports; *hwcount-simulator*(7)
