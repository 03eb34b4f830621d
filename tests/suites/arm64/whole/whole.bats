#!/usr/bin/env bats
# The slow tests of the simulator for arm64, which `./dev arm64` runs. Each boots a guest of its own.
load ../../helpers
load ../../guest/common
load ../../guest/arm64
load ../programs

real=$cache/arm64-programs
two_cpus=(-smp 2 -m 2048)

setup_file() {
    can_have_guest || return 0
    add_simulator
}

# Unpacks Debian's own programs.
fetch_programs() {
    local package
    [[ ! -d $real ]] || return 0
    write_sources
    guest_apt arm64 apt-get update
    guest_apt arm64 apt-get install -y --download-only --no-install-recommends gzip sqlite3 python3.11-minimal luajit libstdc++6
    for package in apt/archives/*.deb; do
        dpkg -x "$package" unpacked
    done
    mv unpacked "$real"
}

add_real_programs() {
    local file
    fetch_programs
    for file; do
        install -Dt "$root/usr/bin" "$real/$file"
        add_needs "$real" "$real/$file"
    done
    ln -sf /bin/busybox "$root/usr/bin/env"
}

# scenarios_in PATTERN MODE...
scenarios_in() {
    local sources
    mapfile -t sources < <(find "$tests/suites/translator/scenarios" -name '*.c' ! -name main.c)
    [[ -e $root/bin/scenarios ]] || add_scenarios "${sources[@]}"
    echo "$1" >"$root/chosen"
    echo "${@:2}" >"$root/modes"
    GUEST_SECONDS=3600 boot_arm64 max,pauth-impdef=on "$here/whole/scenarios.job" "${two_cpus[@]}"
}

@test "gzip, sqlite3 and Python count what the PMU does, at no more than 1.8 times their instructions" {
    local name native simulated whole
    add_real_programs bin/gzip usr/bin/{sqlite3,python3.11}
    install -d "$root/usr/lib"
    cp -r "$real/usr/lib/python3.11" "$root/usr/lib/"
    sed 's/1500000/150000/; s/(31)/(26)/' "$tests/suites/translator/bench/words.py" >"$root/words.py"
    PYTHONPATH=$tests/bench /usr/bin/python3 -B -c 'import random, shlex, sys, timing
chance = random.Random(1)
words = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(2, 9))) for _ in range(20000)]
open(sys.argv[1] + "/text", "w").write(" ".join(chance.choices(words, k=400000)))
open(sys.argv[1] + "/query", "w").write(shlex.split(timing.query(150000))[2])' "$root"
    boot_arm64 neoverse-n1 "$here/whole/ratios.job"
    for name in gzip sqlite3 python; do
        outcome "$name"
        read -r native simulated whole <<<"$output"
        echo "# $name: PMU $native, simulator $simulated, in all $((1000 * whole / native)) per 1000" >&3
    done
    for name in gzip sqlite3 python; do
        read -r native simulated whole <"$results/$name.out"
        # The two runs have other addresses, on which a few paths depend.
        ((1000 * (native > simulated ? native - simulated : simulated - native) < native))
        ((10 * whole <= 18 * native))
    done
}

@test "LuaJIT, Go and a threaded C++ program give their native results, on two CPUs" {
    local name
    add_real_programs usr/bin/luajit
    cp "$tests/suites/translator/real/traces.lua" "$root/"
    GOARCH=arm64 GOCACHE=$HWCOUNT_BUILD/go-cache go build -o "$root/bin/workers" "$tests/suites/translator/real/workers.go"
    aarch64-linux-gnu-g++ -O2 -pthread -static -o "$root/bin/pool" "$tests/suites/turns/workloads/pool.cc"
    boot_arm64 neoverse-n1 "$here/whole/runtimes.job" "${two_cpus[@]}"
    for name in luajit go c++; do
        all_ok "$name" 3
    done
}

@test "all call graphs, --inside and heaps are those of the host, for C, C++ and Go" {
    local folder compiler
    add_tool_programs
    for folder in "$root/bin" "$BATS_FILE_TMPDIR/host"; do
        compiler=aarch64-linux-gnu-g++ GOARCH=arm64
        [[ $folder == "$root/bin" ]] || compiler=g++ GOARCH=
        $compiler -O2 -fno-reorder-blocks-and-partition -static -o "$folder/exceptions" "$tests/suites/callgraph/exceptions.cc"
        $compiler -O2 -static -std=c++17 -o "$folder/objects" "$tests/suites/heap/objects.cc"
        $compiler -O2 -w -shared -fPIC -xc -Dlibrary_function=plugin_function -o "$folder/libplugin.so" \
            "$tests/suites/callgraph/library.c"
        GOARCH=$GOARCH GOCACHE=$HWCOUNT_BUILD/go-cache go build -o "$folder/" "$tests/suites/callgraph/goroutines.go"
    done
    fetch_programs
    add_library "$real" libstdc++.so.6
    boot_arm64 max,pauth-impdef=on "$here/whole/tools.job" "${two_cpus[@]}"
    same_as_host tools all_tools
}

@test "random programs count what the PMU does, in each mode" {
    add_random_programs $(seq 10 "$((9 + ${PROGRAMS-20}))")
    GUEST_SECONDS=3600 boot_arm64 neoverse-n1 "$here/whole/random.job"
    all_ok random $((4 * ${PROGRAMS-20}))
}

@test "every scenario ends as it does natively" {
    scenarios_in "${SCENARIOS-.}" plain
    all_ok scenarios 1
}

@test "signals, faults, threads and changing code do so under every tool" {
    scenarios_in "${SCENARIOS-each_kind_of|handler|preemption|no_queued|rewritten|exclusive|cancellation|exit_while_threads_run}" \
        models cycles heap call-graph inside stable
    all_ok scenarios 6
}

@test "the decoder agrees with objdump over three million random words" {
    check_decoder 3000000
}
