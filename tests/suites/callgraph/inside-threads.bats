#!/usr/bin/env bats
# --inside follows work to other threads and programs, and has a row for each function.
load ../helpers
load ../../fixtures/simulated/programs

setup_file() {
    [[ $(uname -m) == x86_64 ]] || return 0
    gcc -O1 -pthread "$BATS_TEST_DIRNAME/threads_inside.c" -o "$BATS_FILE_TMPDIR/solver"
}

setup() {
    needs_simulator
    cd "$BATS_TEST_TMPDIR" || return
    solver=$BATS_FILE_TMPDIR/solver
}

# has_millions JSON: the total and the rows have so many million instructions, and under 0.1 more.
has_millions() {
    holds --argjson expected "$1" '[{name: "total", events}, .regions[]?]
        | map({(.name): (.events[0].value / 100000 | floor / 10)}) | add == $expected'
}

@test "a thread that is started inside is counted, in the function's row too" {
    json --inside solve --inside inner -e instructions "$solver" thread
    has_millions '{"total": 14.4, "solve": 14.2, "inner": 0.4, "other threads": 0}'
}

@test "a program that is run from inside is counted" {
    json --inside solve --inside inner -e instructions "$solver" program
    holds '.events[0].value | . > 14400000 and . < 15400000'
    holds '.events[0].value - .regions[0].events[0].value | . > 200000 and . < 201000'
}

@test "what a pool does meanwhile is the row 'other threads', and not what it does before or after" {
    json --inside solve -e instructions,branches "$solver" pool
    has_millions '{"total": 4.2, "other threads": 10}'
    holds '.regions[0].events[1].value | . > 5000000 and . < 5001000'
}

@test "a pool that never sleeps is counted too" {
    json --inside solve -e instructions "$solver" spinning
    holds '.regions[0] | .name == "other threads" and .events[0].value > 10000000'
}

@test "a function that longjmp ends is not charged for what follows, and --per-call divides each row" {
    json --inside solve --inside inner -e instructions "$solver" escape
    has_millions '{"total": 4.4, "solve": 4.2, "inner": 0.4}'
    json --inside solve --inside inner --per-call -e instructions "$solver"
    has_millions '{"total": 1.4, "solve": 4.2, "inner": 0.2}'
}

@test "goroutines that a function waits for are other threads" {
    cat >main.go <<'GO'
package main

var sink int

//go:noinline
func work(steps int, done chan bool) {
	for i := 0; i < steps; i++ {
		sink += i
	}
	done <- true
}

//go:noinline
func solve(done chan bool) {
	go work(5000000, done)
	<-done
}

func main() {
	done := make(chan bool, 1)
	work(20000000, done)
	<-done
	solve(done)
	work(20000000, done)
}
GO
    GOCACHE=$PWD/cache go build -o solver main.go
    json --inside main.solve -e sim-stores ./solver
    holds '.regions[0] | .name == "other threads" and (.events[0].value | . > 5000000 and . < 6000000)'
}

@test "check judges the other threads, also where the baseline had none" {
    json check --baseline base.json --update --inside solve -e instructions "$solver"
    json check --baseline base.json "$solver" escape
    json_exits 1 check --baseline base.json "$solver" pool
    holds '[.comparisons[] | [.region, .check]] == [[null, "pass"], ["other threads", "regression"]]'
    json check --baseline base.json --update "$solver" pool
    json check --baseline base.json "$solver" pool
    json check --baseline base.json "$solver"
}
