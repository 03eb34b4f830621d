#!/usr/bin/env bats
# bats file_tags=sanitized
# call:FUNCTION, by uprobes and in the simulator. The expected counts follow from called.c.
load ../helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    gcc -O2 -g -pthread -o called "$tests/suites/events/called.c" -ldl
    echo 'void plugged(void) {}' | gcc -O2 -shared -fPIC -xc -o libplug.so.1 -
    echo 'namespace a { template <class T> struct b { void c(T) {} }; }
        int main() { a::b<int>().c(1); a::b<char>().c(1); }' | g++ -xc++ -o templates -
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp "$BATS_FILE_TMPDIR"/{called,libplug.so.1,templates} .
}

has_simulator() {
    [[ -e $HWCOUNT_BUILD/src/translator/hwcount-sim ]]
}

has_uprobes() {
    [[ $EUID == 0 && -d /sys/bus/event_source/devices/uprobe ]] || return
    (($(sed -n 's/^CapEff:\t/0x/p' /proc/self/status) >> 21 & 1))
}

needs_simulator() {
    has_simulator || skip "there is no simulator"
}

needs_uprobes() {
    has_uprobes || skip "uprobes need CAP_SYS_ADMIN"
}

# both_ways 'VALUE,...' ARG...: uprobes and the simulator each give those values.
both_ways() {
    has_uprobes || needs_simulator
    if has_uprobes; then
        json --simulate=never "${@:2}"
        holds "[.events[].value] == [$1] and all(.events[]; .source == \"software\")"
    fi
    if has_simulator; then
        json --simulate "${@:2}"
        holds "[.events[].value] == [$1] and all(.events[]; .source == \"simulated\")"
    fi
}

@test "entries are counted exactly: by calls, by tail calls, and in a library" {
    both_ways 1007,7,7,0,7,7 -e call:work,call:p,call:p:u,call:never,call:getppid,call:libc:getppid -- ./called
    holds 'all(.events[]; .status == "counted" and .scope == "user")'
    both_ways 1007,1007,1007,1014 -e 'call:called:w*k,call:./called:work,call:called:work' \
        --metric 'sum=call:work + call:p' -- ./called
}

@test "threads, children and what they execute are counted" {
    both_ways 1317 -e call:work -- ./called tasks
    both_ways 1317 --per-thread -e call:work -- ./called tasks
    holds '[.threads[].events[0].value] | sort == [0, 100, 100, 100, 1017]'
    both_ways 2014 -e call:./called:work -- sh -c './called; ./called'
    both_ways 1007 -r 2 -e call:work -- ./called
}

@test "C++ names, and a library that is loaded later" {
    both_ways 2,1 -e 'call:a::b::c,call:templates:a::b<int>::c:u' -- ./templates
    both_ways 9 -e call:./libplug.so.1:plugged -- ./called ./libplug.so.1
    needs_simulator
    json -e call:plug:plugged -- ./called ./libplug.so.1
    holds '.events[0] | .value == 9 and .source == "simulated"'
}

@test "an inlined function is approximate, and no other event with it" {
    both_ways 7,1007 -e call:inlined,call:work -- ./called
    holds '[.events[].match] == ["approximate", null] and any(.events[0].notes[]; test("noinline"))'
}

@test "what a uprobe would count wrongly or not at all goes to the simulator" {
    needs_simulator
    json -e call:spins,call:locks -- ./called
    holds '[.events[] | [.value, .source]] == [[7, "simulated"], [7, "simulated"]]'
    needs_uprobes
    json --simulate=never -e call:spins,call:locks -- ./called
    holds '.events[0] | .value == 350 and .match == "approximate"'
    holds '.events[1] | .value == null and (.reason | test("first instruction"))'
}

@test "a name that is wrong, or an IFUNC, is never a count" {
    refused "name of a function is missing" -e call: -- ./called
    refused "call:LIBRARY:FUNCTION" -e call:a:b:c -- ./called
    refused "runs in user mode" -e call:work:k -- ./called
    needs_simulator
    refused "did you mean 'work'" -e call:wokr -- ./called
    refused "ran no code of libz" -e call:libz:work -- ./called
    refused "IFUNC" -e call:libc:strlen -- ./called
}

@test "a uprobe counts beside other events, in a group too, and leaves tracefs alone" {
    needs_uprobes
    json -e '{page-faults,call:work},task-clock' -- ./called tasks
    holds '.events | .[0].value > 0 and .[1].value == 1317 and .[2].value > 0'
    run -0 unshare -m sh -c 'mountpoint -q /sys/kernel/tracing || mount -t tracefs none /sys/kernel/tracing
        cp /sys/kernel/tracing/uprobe_events before &&
        hwcount -e call:./called:work -- cmp before /sys/kernel/tracing/uprobe_events'
}

@test "a file that is rebuilt meanwhile makes the count null" {
    needs_uprobes
    json -e call:./called:work,faults -- sh -c 'cp called new; mv new called; ./called'
    holds '.events[0] | .value == null and (.reason | test("has changed"))'
}

@test "without the privilege, the simulator stands in, or the remedy names it" {
    needs_simulator
    # shellcheck disable=SC2034 # the helpers run it
    ! has_uprobes || hwcount="setpriv --bounding-set=-sys_admin,-perfmon hwcount"
    json -e call:work -- ./called
    holds '.events[0] | .value == 1007 and .source == "simulated"'
    needs_counters
    json -e call:work,faults -- ./called
    holds '.events[0] | .value == null and (.reason | test("--simulate --passes"))'
    json --simulate --passes -e call:work,faults -- ./called
    holds '.events[0].value == 1007 and .events[1].value > 0'
}

has_lines() {
    (($(wc -l <answers) >= $1))
}

# ask LINE: a command that gives the server that line, and waits until it has served it.
ask() {
    echo "n=\$(wc -l <answers); echo $1 >requests; until [ \$(wc -l <answers) -gt \$n ]; do sleep 0.01; done"
}

@test "attached, a uprobe counts the threads that are there, and is null if another starts" {
    needs_uprobes
    mkfifo requests
    start ./called serve <>requests >answers
    await has_lines 1
    json -p "$pid" -e call:work,faults -- sh -c "$(ask self)"
    holds '.events[0].value == 100'
    json -p "$pid" -e '{call:work,faults}' -- sh -c "$(ask thread)"
    holds '.events[0] | .value == null and (.reason | test("started threads"))'
    json record -t "$pid" -e call:work -- sh -c "$(ask self)"
    holds '[.functions[] | [.name, .self]] == [["work", 100]]'
}

@test "record shows who makes the calls" {
    needs_simulator
    run -0 hwcount record -g -e call:work --folded folded -- ./called
    assert_equal "$(sed 's/.*;\([^;]*;work\)/\1/' folded | sort)" $'calls_at_its_tail;work 7\nrepeat;work 1000'
    json record -e call:spins -- ./called
    holds '[.functions[] | [.name, .self]] == [["spins", 7]] and all(.lines[]?; .self == 7)'
}

@test "--inside, compare and check take it" {
    needs_simulator
    json --inside repeat -e call:work -- ./called
    holds '.events[0].value == 1000'
    json compare -r 2 -e call:work ./called './called tasks'
    holds '[.results[].events[0].value] == [1007, 1317]'
    run -0 hwcount check --update --baseline base.json -e call:work -- sh -c './called $(cat mode 2>/dev/null)'
    echo tasks >mode
    run -1 hwcount check --baseline base.json -- sh -c './called $(cat mode 2>/dev/null)'
}
