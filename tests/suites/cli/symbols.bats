#!/usr/bin/env bats
# How record names addresses, and when it will not.
load ../helpers

setup() {
    needs_counters
    cd "$BATS_TEST_TMPDIR" || return
}

# plugin FILE NAME GCC-OPTION...: a library whose work is done by a static function of that name.
plugin() {
    gcc -shared -fPIC -g -o "$1" "${@:3}" -x c - <<END
static void work(volatile char *m, long n) __asm__("$2");
static void work(volatile char *m, long n) { while (n--) m[n << 16] = 1; }
void touch(volatile char *m, long n) { work(m, n); }
END
}

heaviest() {
    holds --arg name "$1" '.functions[0] | .self == 500 and (.name | test($name))'
}

@test "libraries that take each other's address keep their own names, demangled" {
    plugin a.so first
    plugin b.so _ZN5space4workIiEEvPc
    json record -e faults -- shares plugin ./a.so ./b.so
    holds '[.functions[:2][] | [.name, .self]] == [["first", 500], ["void space::work<int>(char*)", 500]]'
}

@test "a stripped binary gives an offset, or names from its debug file, and asks no server" {
    plugin a.so hidden
    local address
    address=$(nm a.so | sed -n 's/^0*\(.*\) t hidden/\1/p')
    objcopy --only-keep-debug a.so a.debug
    strip a.so
    mkdir -p "server/buildid/$(readelf -n a.so | sed -n 's/.*Build ID: //p')"
    cp a.debug server/buildid/*/
    mv server/buildid/*/a.debug "$(echo server/buildid/*)/debuginfo"
    export DEBUGINFOD_URLS=file://$PWD/server DEBUGINFOD_CACHE_PATH=$PWD/cache
    json record -e faults -- shares plugin ./a.so
    heaviest "^a.so\\+0x$address$"
    [[ ! -e cache ]]
    json record -e faults -- printenv DEBUGINFOD_URLS
    json record --debuginfod -e faults -- shares plugin ./a.so
    heaviest "^hidden$"
    objcopy --add-gnu-debuglink=a.debug a.so
    json record -e faults -- shares plugin ./a.so
    heaviest "^hidden$"
}

@test "a binary that was deleted, rebuilt or damaged before it was read gives offsets and a warning" {
    local id change
    for id in sha1 none; do
        plugin other.so wrong -Wl,--build-id=$id
        for change in 'rm a.so' 'cp other.so a.so' 'truncate -s 900 a.so' 'echo text >a.so'; do
            plugin a.so right -Wl,--build-id=$id
            json record -e faults -- \
                sh -c "kill -STOP \$PPID; shares plugin ./a.so; sleep 0.05; $change; kill -CONT \$PPID"
            heaviest '^a.so\+0x'
            holds 'any(.warnings[]; test("a.so has no names"))'
        done
        plugin a.so right -Wl,--build-id=$id
        json record -e faults -- shares plugin ./a.so
        heaviest '^right$'
    done
}

@test "the vDSO is recognised" {
    grep -qE 'tsc|kvm|arch_sys|hyperv' /sys/devices/system/clocksource/*/current_clocksource || skip "no clock in the vDSO"
    json record -e cpu-clock:u -- shares clock
    holds '.functions[0].file == "[vdso]" and .warnings == []'
}

@test "kernel functions have names where the kernel shows them" {
    needs_root
    json record -g -e context-switches -- known sleeps 20
    holds 'any(.functions[]; .file == "[kernel]" and (.name | test("nanosleep")) and .total >= 20)'
}

@test "the top functions of a real program are those that perf finds" {
    local query='with recursive n(i) as (select 1 union all select i + 1 from n limit 3000000) select sum(i % 7) from n'
    # Both sample the same run, since the shares of two runs differ with the machine's load.
    hwcount='perf record -q -N -e cpu-clock:u -F 4000 -o perf.data hwcount' \
        json record -e cpu-clock:u -- sqlite3 :memory: "$query"
    DEBUGINFOD_URLS='' perf report -i perf.data --stdio --comms sqlite3 --percentage relative --sort symbol 2>/dev/null |
        awk '/\[\.\] sqlite3/ { print $3, $1 + 0 }' >theirs
    assert_equal "$(query '.functions[0].name')" "$(awk '{ print $1; exit }' theirs)"
    while read -r name share; do
        holds --arg name "$name" ".sum.value as \$all | any(.functions[]; .name == \$name and (100 * .self / \$all - $share | fabs) < 8)"
    done < <(head -n 4 theirs)
}
