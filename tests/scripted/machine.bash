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

# last_flags TYPE: the config and the flags of the last event of that type that was opened.
last_flags() {
    sed -n "s/^$1 //p" "$HWCOUNT_MACHINE/flags" | tail -n 1
}

# intel_pmu NAME TYPE FILE=TEXT...: a core PMU with the format files of Linux's Intel driver.
intel_pmu() {
    pmu "$@" format/{event=config:0-7,umask=config:8-15,edge=config:18,inv=config:23,cmask=config:24-31} \
        format/{offcore_rsp=config1:0-63,ldlat=config1:0-15,frontend=config1:0-23}
}
