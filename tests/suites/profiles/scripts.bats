#!/usr/bin/env bats
# --scripts: the functions of Python, JavaScript and Java.
load common
load ../../fixtures/simulated/programs

# The stand-in for Python 3.12 runs outer(), which spins for twice its number, and inner() from that.
build_interpreter() {
    needs_x86_64
    gcc -O1 -o python3.12 "$tests/suites/gate/interpreter.c"
}

# Each program lists the maps that it has written in the file "maps".
no_map_is_left() {
    local map
    [[ -s maps ]] || fail "no map was written"
    while read -r map; do
        [[ ! -e $map ]] || fail "$map is left"
    done <maps
}

write_javascript() {
    needs_program node
    cat >"a job.js" <<'END'
const fs = require("fs");
fs.appendFileSync("maps", `/tmp/perf-${process.pid}.map\n`);
function parse(n) { let sum = 0; for (let i = 0; i < n; i++) sum = (sum * 31 + i) | 0; return sum; }
function main() { for (let i = 0; i < 40; i++) parse(Number(process.argv[2])); }
main();
END
}

@test "samples are unwound through Python's stubs, and charged to the innermost function" {
    build_interpreter
    json record --scripts -e cpu-clock:u -F 4000 --folded folded ./python3.12 /src 20000000 20000000
    holds '.scripts'
    holds '[.functions[] | select(.name | startswith("py::")) | [.name, .file]] | sort
        == [["py::Reader.inner:job.py", "/src/job.py"], ["py::outer:job.py", "/src/job.py"]]'
    grep -q '^py::outer:job.py;py::Reader.inner:job.py [0-9]*$' folded
    run -1 grep -E 'spin|^py::Reader|truncated.*py::' folded
    no_map_is_left
}

@test "report --scripts keeps the script's frames of a saved profile" {
    build_interpreter
    hwcount record -g -e cpu-clock:u -F 4000 --json -o saved ./python3.12 /src 20000000 20000000
    xargs rm <maps
    look_at saved
    local total
    total=$(query '.functions[] | select(.name == "py::Reader.inner:/src/job.py").total')
    json report --scripts --callers inner saved
    holds --argjson total "$total" '[.rows[] | [.name, .total]]
        == [["py::Reader.inner:job.py", $total], ["py::outer:job.py", $total]] and .rows[0].self == $total'
    refused "--scripts cannot go with --lines" report --scripts --lines saved
}

@test "the simulator gives a script's functions exactly, and counts inside one" {
    needs_simulator
    build_interpreter
    json record --scripts --simulate ./python3.12 /src 300000 500000
    holds '.functions[0] | .name == "py::outer:job.py" and (.self - 600000 | . > 0 and . < 30) and (.total - 1100000 | . > 0 and . < 60)'
    holds '[.functions[0, 1].calls] == [1, 1]'
    json --scripts --inside inner -e instructions ./python3.12 /src 300000 500000
    # The stub has four instructions, and spin() two besides its loop.
    holds '.events[0].value == 500006 and .inside == [{name: "inner", calls: 1}]'
    json --scripts --inside inner --inside outer -e instructions ./python3.12 /src 300000 500000
    holds '(.events[0].value - 1100000 | . > 0 and . < 60) and [.inside[].calls] == [1, 1]'
    refused "did you mean 'outer'" --scripts --inside outre -e instructions ./python3.12 /src 1 1
    refused "add --scripts" --inside outer -e instructions ./python3.12 /src 1 1
    rm "$(tail -n 1 maps)"
    no_map_is_left
}

@test "a real Python's functions are sampled, and their calls counted" {
    local python
    for python in python3 python3.1{2..9}; do
        python=$("$python" -c 'import sys; assert sys.version_info >= (3, 12); print(sys.executable)' 2>/dev/null) && break
    done || skip "needs Python 3.12"
    cat >job.py <<'END'
import mmap, os
print(f"/tmp/perf-{os.getpid()}.map", file=open("maps", "a"), flush=True)
def touch(memory):
    for at in range(0, len(memory), 1 << 16): memory[at] = 1
def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
def main(): touch(mmap.mmap(-1, 200 << 16))
touch(mmap.mmap(-1, 20 << 16)), main(), fib(10)
END
    json record --scripts -e faults:u --call-graph auto,4096 "$python" -S job.py
    holds '.functions[] | select(.name == "py::main:job.py") | .total >= 200 and .total < 220'
    needs_simulator
    json --scripts --inside fib -e instructions "$python" -S job.py
    holds '.inside[0].calls == 177'
    no_map_is_left
}

@test "an older Python is told what it lacks, and nothing of Java's" {
    /usr/bin/python3 -c 'import sys; sys.exit(sys.version_info >= (3, 12))' || skip "needs Python 3.11"
    json record -g -e faults:u /usr/bin/python3 -S -c pass
    holds 'any(.notes[]; test("Python 3.12 or later")) and (.notes + .warnings | all(test("java"; "i") | not))'
    json record --scripts -e faults:u /usr/bin/python3 -S -c pass
    holds 'any(.warnings[]; test("Python 3.12 or later")) and (.scripts | not)'
}

@test "Node's functions are named through a wrapper, and its files are removed" {
    write_javascript
    mkdir elsewhere
    NODE_OPTIONS=--no-warnings json record --scripts -e cpu-clock:u \
        sh -c 'cd elsewhere; node "../a job.js" 1000000; mv maps ..'
    holds '[.functions[] | select(.name == "js::parse:a job.js:3")] | length == 1 and .[0].self > 0'
    holds '(.functions | map({(.name): .total}) | add) as $total | $total["js::main:a job.js:4"] >= $total["js::parse:a job.js:3"] * 0.9'
    assert_equal "$(ls elsewhere)" ""
    no_map_is_left
}

# bats test_tags=long
@test "check names the function of JavaScript that rose, and --inside counts it" {
    needs_simulator
    write_javascript
    hwcount check --baseline base.json --update -r 2 --scripts -e instructions node --predictable "a job.js" 20000
    sed -i '1i // This line moves the functions.' "a job.js"
    json_exits 1 check --baseline base.json node --predictable "a job.js" 200000
    run -0 hwcount report "$document"
    assert_line --regexp '\+[0-9,]{10,} .* js::parse:a job\.js$'
    json --scripts --inside parse -e instructions node "a job.js" 10
    holds '.inside[0].calls == 40'
    no_map_is_left
}

@test "Java's compiled methods are named" {
    needs_program javac
    javac -d . "$tests/suites/callgraph/Sweep.java"
    json record --scripts -e cpu-clock:u sh -c 'echo /tmp/perf-$$.map >maps; exec java -Xbatch -cp . Sweep 200'
    holds 'any(.functions[]; .name == "Sweep.main(java.lang.String[])" and .self > 0)'
    json report --callers main "$document"
    holds '.rows[0].name == "Sweep.main(java.lang.String[])"'
    no_map_is_left
}

@test "--inside counts a method of Java exactly, however it is compiled at the time" {
    needs_simulator
    needs_x86_64
    needs_program javac
    grep -qw fma /proc/cpuinfo || skip "needs FMA"
    javac -d . "$here/Tiers.java"
    json --stable --scripts --inside small --inside 'Tiers.loop*' --inside surprise --inside Tree.walk -e sim-fma \
        sh -c 'echo /tmp/perf-$$.map >maps; exec java -Xbatch -cp . Tiers'
    holds '.events[0].value == 20005 + 3 * 70000 + 20030 + 2047 and [.inside[].calls] == [20001, 3, 20000, 2047]'
    no_map_is_left
    json --stable --scripts --inside 'Tiers.small(int, java.lang.String[])' -e sim-fma java -cp . Tiers
    holds '.events[0].value == 5 and .inside[0].calls == 1'
    refused "those of the JDK cannot be counted" --scripts --inside Math.fma -e sim-fma java -cp . Tiers
}

@test "a Java class that another agent redefines is refused, and not undercounted" {
    needs_simulator
    needs_x86_64
    needs_program javac
    cat >Redefine.java <<'END'
import java.lang.instrument.*;
import java.nio.file.*;
public class Redefine {
    static class Work { static void run() {} }
    public static void premain(String options, Instrumentation jvm) throws Exception {
        Work.run();
        jvm.redefineClasses(new ClassDefinition(Work.class, Files.readAllBytes(Path.of("Redefine$Work.class"))));
    }
    public static void main(String[] arguments) { Work.run(); }
}
END
    javac Redefine.java
    printf 'Premain-Class: Redefine\nCan-Redefine-Classes: true\n' >manifest
    jar -cfm agent.jar manifest
    refused "another agent has redefined" --scripts --inside Work.run -e instructions java -javaagent:agent.jar -cp . Redefine
}

@test "the work of naming a script's functions is in neither a verdict nor its explanation" {
    needs_simulator
    build_interpreter
    cat >wrapper <<'END'
#!/bin/sh
exec ./python3.12 /src "${PYTHONPERFSUPPORT:-0}00001" "$1"
END
    chmod +x wrapper
    hwcount check --baseline base.json --update --scripts ./wrapper 1000000
    look_at base.json
    holds '.events[0].value as $judged | .events[] | select(.name == "sim-cycles")
        | (.breakdown[] | select(.name == "sim-instructions").value - $judged | fabs < 1000)
        and any(.functions[]; .name == "py::Reader.inner:job.py")'
    xargs rm -f <maps
}
