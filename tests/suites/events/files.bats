#!/usr/bin/env bats
# bats file_tags=sanitized
# --event-files, on the scripted kernel. files/ holds small files in the vendors' formats.
load ../helpers
load ../../fixtures/scripted/machine

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp -r "$tests"/suites/events/files/{intel,perf} .
    unset HWCOUNT_EVENT_FILES CACHEDIR XDG_CACHE_HOME
    export HOME=$PWD
}

granite_rapids() {
    machine '4 0x1ae * 42 1000' '4 * * 1 1000' "$@"
    intel_pmu cpu 4
    cpuinfo GenuineIntel 6 0xad 1
}

# encodes FOLDER NAME CONFIG [CONFIG1]
encodes() {
    json explain --event-files "$1" "$2"
    holds --arg config "$3" --arg config1 "${4-0x0}" \
        '.events[0] | .family == "vendor" and .attr.config == $config and .attr.config1 == $config1'
}

@test "each field of Intel's files goes to its term" {
    granite_rapids
    encodes intel UOPS_ISSUED.ANY 0x1ae
    encodes intel RS.EMPTY_COUNT 0x18407a5
    encodes intel INST_RETIRED.ANY 0xc0
    encodes intel OCR.DEMAND_DATA_RD.ANY_RESPONSE 0x12a 0x10001
    encodes intel MEM_TRANS_RETIRED.LOAD_LATENCY_GT_16 0x1cd 0x10
    encodes intel FRONTEND_RETIRED.L1I_MISS 0x3c6 0x12
}

@test "a vendor's name is counted in any spelling, with modifiers and terms, and in formulas" {
    granite_rapids '4 0x10001ae * 9 1000'
    sed -i '/^4 \* /d' "$HWCOUNT_MACHINE/rules"
    json --event-files intel -e 'uops_issued.any,UOPS_ISSUED:ANY:u,cpu/uops_issued.any,cmask=1/,uops_issued.any/cmask=1/' \
        --metric 'twice=2 * uops_issued.any' -- true
    holds '[.events[].value] == [42, 42, 9, 9, 84] and .events[1].scope == "user"'
    HWCOUNT_EVENT_FILES=intel json -e uops_issued.any -- true
    holds '.events[0].value == 42'
}

@test "an event that needs a register or a term that is not here is null, and never another event" {
    granite_rapids
    json --event-files intel -e future.register,future.term,faults -- true
    holds '.events[0] | .value == null and (.reason | test("register 0x3e0"))'
    holds '.events[1] | .value == null and (.reason | test("cannot take .*eq="))'
    assert_equal "$(opens | grep -c '^4 ')" 0
}

@test "an uncore event is summed over its units, or is null without them" {
    granite_rapids '20 0xcf05 * 100 1000' '21 0xcf05 * 20 1000'
    for unit in 0 1; do pmu uncore_imc_$unit 2$unit cpumask=0 format/{event=config:0-7,umask=config:8-15}; done
    json --event-files intel -e unc_m_cas_count_sch0.rd,unc_cha_tor_inserts.ia_miss -- true
    holds '.events | .[0].value == 120 and .[1].value == null and (.[1].reason | test("no PMU uncore_cha"; "i"))'
    pmu uncore_cha_0 30 cpumask=0 format/{event=config:0-7,umask=config:8-15\,32-63}
    encodes intel unc_cha_tor_inserts.ia_miss 0xc001fe00000135
}

@test "on a hybrid CPU each kind of core takes its own file" {
    machine '4 0x1ae * 700 700' '10 0xe * 30 300' '4 0x100000000c4 * 5 700' '1 9 0 0 700' '1 9 1 0 300'
    intel_pmu cpu_core 4 cpus=0
    intel_pmu cpu_atom 10 cpus=1
    pmu cpu_core 4 format/umask=config:8-15,40-47
    cpuinfo GenuineIntel 6 0xbd
    json --event-files intel -e uops_issued.any,cpu_atom/uops_issued.any/,br_inst_retired.cond_taken_fwd -- true
    holds '[.events[].value] == [730, 30, null] and .events[2].parts[0].value == 5'
}

@test "perf's folders serve AMD and Arm" {
    machine '* * * 1 1000'
    pmu cpu 4 format/{event=config:0-7\,32-35,umask=config:8-15}
    pmu amd_l3 11 cpumask=0 format/{event=config:0-7,umask=config:8-15}
    cpuinfo AuthenticAMD 26 0x44
    encodes perf de_no_dispatch_per_slot.smt_contention 0x1000060a0
    encodes perf/x86 l3_lookup_state.l3_miss 0x104
    holds '.events[0].attr.type == 11'

    machine '* * * 1 1000'
    pmu armv8_pmuv3_0 8 cpus=0-1 format/event=config:0-15
    put proc/cpuinfo 'CPU implementer : 0x41' 'CPU architecture: 8' 'CPU variant : 0x0' 'CPU part : 0xd49' 'CPU revision : 3'
    encodes perf stall_backend_mem 0x4005
    holds '.events[0].description == "Cycles stalled on memory"'
    # The architecture has this one, and the core does not.
    json list --event-files perf --family vendor
    holds '[.events[] | select(.is_metric | not).name] == ["STALL_BACKEND_MEM"]'
}

@test "the cache of pmu-tools is used unasked" {
    granite_rapids
    mkdir -p .cache/pmu-events
    cp intel/mapfile.csv .cache/pmu-events/
    sed s/FUTURE.TERM/CACHED.EVENT/\;s/'"Equal"'/'"Invert"'/ intel/GNR/core.json >.cache/pmu-events/GenuineIntel-6-AD-core.json
    json explain cached.event
    holds '.events[0] | .family == "vendor" and .attr.config == "0x800101"'
}

@test "list and the hint for a typo know the vendor's names" {
    granite_rapids
    json list --event-files intel --family vendor issued
    holds '.events | map([.name, .available, .description]) == [["UOPS_ISSUED.ANY", true, "Micro-ops that were {\"issued\"}"]]'
    refused "did you mean 'RS.EMPTY_COUNT'" --event-files intel -e rs.emty_count -- true
}

@test "a folder with no mapfile, or with no files for this CPU, is named" {
    granite_rapids
    refused "intel/GNR holds no event files: it has no mapfile.csv" --event-files intel/GNR -e a.b -- true
    cpuinfo GenuineIntel 6 0x55 4
    refused "intel has no event files for this CPU, GenuineIntel-6-55-4" --event-files intel -e a.b -- true
    json list --event-files intel --family vendor
    holds '.warnings[0] | test("mapfile.csv, intel has no event files")'
}

@test "a mapfile is read as people and spreadsheets save it" {
    granite_rapids
    local change
    sed -i 's/$/\r/; 1s/^/\xef\xbb\xbf/' intel/GNR/core.json
    while read -r change; do
        sed -E "$change" "$tests/suites/events/files/intel/mapfile.csv" >intel/mapfile.csv
        encodes intel uops_issued.any 0x1ae
    done <<'END'
s/$/\r/; 1s/^/\xef\xbb\xbf/
s/[^,]*/"&"/g
s/[^,]+/ "&" /g; s/$/\r/
s/V1/"V1, a ""draft"""/
y/,/;/; 1isep=;
y/,/\t/
1!G; 1a,,,,,,
1i"# a comment, as a spreadsheet saves it",,,
1i# a comment with a " in it
s/^([^,]*),([^,]*),([^,]*)/\3,\1,\2/
s/GenuineIntel-6-AD/genuineintel-6-ad/; s/,core,/,Core,/
:a; N; $!ba; y/\n/\r/
END
}

# fixed NAME FIELDS CONFIG: the event with these fields gets that encoding.
fixed() {
    echo "[{\"EventName\": \"$1\", $2}]" >intel/GNR/core.json
    encodes intel "$1" "$3"
}

# The expected codes are those of FIXED_EVENT_CONSTRAINT in Linux's arch/x86/events/intel/core.c.
@test "an event of a fixed counter gets Linux's code, whatever its file has instead" {
    granite_rapids
    pmu cpu 4 format/any=config:21
    fixed INST_RETIRED.ANY '"EventCode": "0xA", "UMask": "0x0", "Counter": "Fixed counter 1"' 0xc0
    fixed CPU_CLK_UNHALTED.CORE '"EventCode": "0xA"' 0x3c
    fixed CPU_CLK_UNHALTED.REF '"EventCode": "0xA", "Counter": "Fixed counter 3"' 0x300
    fixed CPU_CLK_UNHALTED.THREAD '"EventCode": "0x77", "UMask": "0x2", "Counter": "33"' 0x3c
    fixed CPU_CLK_UNHALTED.THREAD_ANY '"UMask": "0x2", "AnyThread": "1"' 0x20003c
    fixed CPU_CLK_UNHALTED.REF_TSC '"EventCode": "0xA", "Counter": "Fixed counter 2"' 0x300
    fixed INST_RETIRED.PREC_DIST '"EventCode": "0", "UMask": "1", "Counter": "Fixed counter 0"' 0x100
    fixed TOPDOWN_FE_BOUND.ALL '"EventCode": "0", "UMask": "6", "Counter": "Fixed counter 5"' 0x19c
    fixed RENAMED.CYCLES '"EventCode": "0", "UMask": "2", "CounterType": "FIXED"' 0x3c
    # On other CPUs, the same names are ordinary events.
    fixed CPU_CLK_UNHALTED.REF '"EventCode": "0x3c", "UMask": "1", "Counter": "0,1,2,3"' 0x13c
    fixed TOPDOWN_FE_BOUND.ALL '"EventCode": "0x71", "Counter": "0,1,2,3"' 0x71
    echo '[{"EventName": "NEW.ONE", "EventCode": "0", "UMask": "9", "Counter": "Fixed counter 8"}]' >intel/GNR/core.json
    refused "does not know Linux's code" --event-files intel -e new.one -- true
    pmu uncore_clock 20 cpumask=0 format/{event=config:0-7,umask=config:8-15}
    fixed UNC_CLOCK.SOCKET '"Unit": "NCU", "EventCode": "0", "UMask": "1", "Counter": "Fixed"' 0xff
}

# damaged SED-SCRIPT MESSAGE
damaged() {
    sed "$1" "$tests/suites/events/files/intel/GNR/core.json" >intel/GNR/core.json
    refused "intel/GNR/core.json:$2" --event-files intel -e uops_issued.any -- true
}

@test "a damaged file gets its name and position" {
    granite_rapids
    damaged '7s/"UMask":/"UMask"/' "7:71: ':' expected"
    damaged '9,$d' '9:0: '
    # The name itself is in the part that is lost.
    damaged '5,$d' '5:0: '
    damaged d '1:0: '
    damaged '5s/0xae/0xzz/' '5: the EventCode of UOPS_ISSUED.ANY is not a number'
    damaged '5s/"0x01"/[1]/' '5: the UMask of UOPS_ISSUED.ANY is not a number'
    damaged '5s/"0x01"/-1/' '5: the UMask of UOPS_ISSUED.ANY is not a number'
    damaged 's/"Events"/"Evens"/' '1: it is neither a list nor'
    damaged '4s/.*/7,/' ' entry 1 of its list is not an object'
    rm intel/GNR/core.json
    mkdir intel/GNR/core.json
    refused "cannot read intel/GNR/core.json" --event-files intel -e uops_issued.any -- true
}

@test "a damaged mapfile gets its line" {
    granite_rapids
    sed -i '2s/\[01234\]/[0/' intel/mapfile.csv
    refused "intel/mapfile.csv:2: 'GenuineIntel-6-55-[0' is no pattern" --event-files intel -e a.b -- true
    sed -i '2s/.*/nonsense/' intel/mapfile.csv
    refused "intel/mapfile.csv:2: a row is" --event-files intel -e a.b -- true
    sed -i '2s/^/"/' intel/mapfile.csv
    refused "intel/mapfile.csv:2: a quote is never closed" --event-files intel -e a.b -- true
    iconv -t UTF-16 "$tests/suites/events/files/intel/mapfile.csv" >intel/mapfile.csv
    refused "save it as UTF-8" --event-files intel -e a.b -- true
}

@test "a launch that names no vendor's event reads no event file" {
    granite_rapids '0 * * 5 1000'
    echo nonsense >intel/mapfile.csv
    json --event-files intel -e faults,cycles,r1ae,PAPI_BR_CN -- true
    holds 'all(.events[]; .value != null)'
}
