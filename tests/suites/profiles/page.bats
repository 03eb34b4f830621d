#!/usr/bin/env bats
# The page of --html, in a browser. page.py has the steps.
load common

@test "the page can be explored by mouse and by keyboard" {
    needs_program chromium
    # An object from a compiler's cache may name the source of another checkout.
    gcc -g -pthread -o shares "$tests/fixtures/workloads/shares.c"
    hwcount record -o /dev/null -e faults:u --html shares.html --source ./shares pages
    hwcount record -o /dev/null -e faults:u --html threads.html shares threads
    build inlined -O2 -g
    hwcount record -o /dev/null -e faults:u --html inlined.html ./inlined
    g++ -O0 -g "$here/shapes.cc" -o shapes
    hwcount record -o /dev/null -e faults:u --no-inline --source --html shapes.html --flamegraph shapes.svg ./shapes
    if [[ $(uname -m) == x86_64 ]]; then
        hwcount record -o /dev/null --simulate --no-inline --html exact.html ./shapes
        hwcount record -o /dev/null --simulate --html exact-threads.html shares threads
        gcc -O2 -g -o paths "$tests/suites/callgraph/paths.c"
        hwcount record -o /dev/null --simulate -e sim-double-ops --no-inline --html folded.html ./paths
    fi
    hwcount record -o /dev/null -e faults:u --html runs.html sh -c 'for i in 1 2 3; do ./inlined; done; true'
    build phases -O1 -pthread
    hwcount record --json -o spike.json --timeline -e faults:u --html spike.html ./phases spike
    hwcount record -o /dev/null --off-cpu --html pool.html ./phases pool
    mkdir -p checkout/profiles checkout/other
    cp "$here/inlined.c" checkout/profiles
    echo other >checkout/other/inlined.c
    hwcount record -o /dev/null -e faults:u --html markup.html shares jit \
        "</script><img src=x onerror=document.title='run'>&amp;" >map
    rm "$(cat map)"
    # Each of 100,000 stacks has a function for each digit of its number.
    /usr/bin/python3 - "$tests/fixtures/format-1/record.json" >large.json <<'END'
import json, sys
profile = json.load(open(sys.argv[1]))
profile.update(period=1, samples=100000, warnings=["a test"])
profile["sum"]["value"] = 100000
profile["functions"] = [{"name": f"f{i}", "file": "/a", "self": 10000 * (i >= 40), "total": 10000} for i in range(50)]
profile["stacks"] = [{"functions": [10 * at + int(digit) for at, digit in enumerate(f"{n:05}")], "value": 1}
                     for n in range(100000)]
print(json.dumps(profile))
END
    hwcount report -o /dev/null --html large.html large.json
    timeout 300 /usr/bin/python3 -B "$here/page.py" 3>&-
}

@test "no output carries source text or a variable's value unasked" {
    build inlined -O2 -g
    hwcount record -e faults:u --lines --env KEY=made-up-key --json -o profile.json --html recorded.html ./inlined
    hwcount report --html page.html --flamegraph graph.svg --callgrind calls --pprof pprof profile.json >text
    run -1 grep -alE '<< 16|u003c 16|made-up-key' recorded.html page.html graph.svg calls pprof text
    run -1 grep '<< 16' profile.json
    hwcount report --html page.html --source profile.json
    grep -q 'u003c 16' page.html
    refused "--source goes with --html" report --source profile.json
}
