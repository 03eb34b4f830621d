# shellcheck shell=bash
# Builds machines for hwcount-scripted; kernel.c describes the rules.

# machine RULE...: two CPUs and software events, with no PMU yet. Later commands run on it.
machine() {
    export HWCOUNT_MACHINE=$BATS_TEST_TMPDIR/machine
    # shellcheck disable=SC2034 # used by the helpers
    hwcount="hwcount-scripted"
    rm -rf "$HWCOUNT_MACHINE"
    put rules "$@" '1 * * 0 1000'
    put sys/devices/system/cpu/online 0-1
    put proc/cpuinfo 'model name : Scripted'
    put proc/sys/kernel/nmi_watchdog 0
    put proc/sys/kernel/perf_event_paranoid 2
    put proc/self/status 'Seccomp: 0' 'CapEff: 0'
    pmu software 1
}

# put PATH LINE...
put() {
    mkdir -p "$(dirname "$HWCOUNT_MACHINE/$1")"
    printf '%s\n' "${@:2}" >"$HWCOUNT_MACHINE/$1"
}

# pmu NAME TYPE FILE=TEXT...
pmu() {
    local file
    for file in "type=$2" "${@:3}"; do
        put "sys/bus/event_source/devices/$1/${file%%=*}" "${file#*=}"
    done
}

# cpuinfo VENDOR FAMILY MODEL [STEPPING]
cpuinfo() {
    put proc/cpuinfo "vendor_id : $1" "cpu family : $2" "model : $(($3))" 'model name : Scripted' "stepping : ${4-0}"
}

opens() {
    cat "$HWCOUNT_MACHINE/opens"
}
