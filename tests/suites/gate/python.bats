#!/usr/bin/env bats
# bats file_tags=sanitized
# The cause of a regression, among a Python script's own functions.
load ../helpers
load ../../fixtures/simulated/programs

setup() {
    needs_counters
    needs_simulator
    cd "$BATS_TEST_TMPDIR" || return
    check=(check --simulate --stable --baseline base.json)
    : >maps
}

teardown() {
    [[ ! -e $BATS_TEST_TMPDIR/maps ]] || xargs rm -f <"$BATS_TEST_TMPDIR/maps"
}

# own NAME: the jq expression for a function's count in the baseline.
own() {
    echo "(.events[0].functions[] | select(.name == \"$1\").value)"
}

@test "a function has what the interpreter does for it, but not what its callees do" {
    gcc -O1 -o interpreter "$tests/suites/gate/interpreter.c"
    hwcount "${check[@]}" --update --env PYTHONPERFSUPPORT=1 -e instructions,branches \
        ./interpreter /old 300000 500000
    look_at base.json
    holds "$(own py::outer:job.py) - 600000 | . > 0 and . < 30"
    holds "$(own py::Reader.inner:job.py) - 500000 | . > 0 and . < 30"
    holds '.events[0] | ([.functions[].value] | add) == .samples[0]'
    holds '.events[1].functions[0].name == "spin"'
    run -1 hwcount "${check[@]}" ./interpreter /new 300000 560000
    assert_line --regexp '\+60,000 +\+12\.00% +py::Reader\.inner:job\.py$'
    refute_output --partial py::outer
}

@test "by default it is the time that is shared out among a script's functions" {
    gcc -O1 -o interpreter "$tests/suites/gate/interpreter.c"
    hwcount "${check[@]}" --update -r 1 --env PYTHONPERFSUPPORT=1 ./interpreter /old 300000 500000
    run -1 hwcount "${check[@]}" ./interpreter /new 300000 900000
    says "The rise is in py::Reader.inner:job.py."
}

@test "the interpreter's functions are named without the variable, or if it names none" {
    gcc -O1 -o interpreter "$tests/suites/gate/interpreter.c"
    hwcount "${check[@]}" --update --env PYTHONPERFSUPPORT=0 ./interpreter /old 300000 500000
    look_at base.json
    holds '.events[0].functions[0].name == "spin"'
    assemble plain <<<'START mov $900,%ecx; 1: loop 1b; EXIT'
    hwcount "${check[@]}" --update --env PYTHONPERFSUPPORT=1 ./plain
    look_at base.json
    holds "$(own _start) == 904"
}

@test "Python's own trampolines name the function that rose" {
    /usr/bin/python3 -c 'import sys; sys.exit(sys.version_info < (3, 12))' || skip "needs Python 3.12"
    cat >job.py <<'END'
import os, sys
def steady(): return sum(i * i for i in range(30000))
def rising(): return sum(range(int(sys.argv[1])))
print(f"/tmp/perf-{os.getpid()}.map", file=open("maps", "a"), flush=True)
steady(), rising()
END
    hwcount "${check[@]}" --update -e instructions --env PYTHONPERFSUPPORT=1 /usr/bin/python3 -S job.py 100000
    run -1 hwcount "${check[@]}" /usr/bin/python3 -S job.py 200000
    assert_line --regexp ' \+(9[0-9]|10[0-9])\.[0-9]+% +py::rising:job\.py$'
}
