#!/usr/bin/env bats
# Bad input: exit 125 with the cause, before the command starts.
load ../helpers

teardown() {
    [[ ! -e ran ]]
}

@test "an unknown event gets a caret and a suggestion" {
    run -125 hwcount -e task-clock,page-fualts -- touch ran
    assert_output - <<'END'
hwcount: unknown event 'page-fualts'
  task-clock,page-fualts
             ^~~~~~~~~~~
  did you mean 'page-faults'?
END
}

@test "a mistyped subcommand gets a suggestion" {
    refused "did you mean 'list'?" lsit
}

@test "an unknown mask or qualifier gets the valid ones" {
    refused "masks: mmnp, mmnm, mmtp, mmtm" -e p4-branch-retired,mask=+mmnp,+nope -- touch ran
    refused "did you mean 'threshold'?" -e p4-branch-retired,treshold=1 -- touch ran
    refused "modifiers are u k h p G H D" -e cycles:U -- touch ran
    refused "has no mask or qualifier 'MIS'" -e skl::L2_RQSTS:MIS -- touch ran
}

@test "malformed events are refused" {
    refused "never closed" -e '{faults,cs' -- touch ran
    refused "closes no group" -e 'faults}' -- touch ran
    refused "separate events with commas" -e $'faults\ncs' -- touch ran
    refused "no PMU 'nosuch'" -e nosuch/event=1/ -- touch ran
    refused "1, 2, 4 or 8 bytes" -e mem:0x1000/3 -- touch ran
    refused "write 0x0000000000404018" -e mem:0000000000404018 -- touch ran
    refused "at most 16" -e r11112222333344445 -- touch ran
}

@test "a mask that is missing, or two of a one-of field, gets the choices" {
    refused "needs a mask" -e merced-branch-taken-detail -- touch ran
    says instruction-slot0
    refused "exclude each other" -e merced-cpu-cycles:ia64-mode:ia32-mode -- touch ran
}

@test "summed and per-slice L2unit events do not mix" {
    refused "cannot be mixed" -e l2unit-hits,l2unit-misses-slice -- touch ran
}

@test "malformed metrics are refused" {
    refused "NAME=FORMULA" --metric faults -- touch ran
    refused "put spaces around" --metric 'x=faults*2' -- touch ran
    refused "never closed" --metric 'x=(faults + 1' -- touch ran
    refused "cycle: a -> b -> a" --metric 'a=b + 1' --metric 'b=a' -- touch ran
    refused "already defined" --metric a=1 --metric A=2 -- touch ran
    refused "sets: ipc, branch" -M nothing -- touch ran
}

@test "input past a limit is refused" {
    local level metrics=(--metric m0=faults) doubling=(--metric m0=faults)
    refused "the limit is 4096" -e "$(printf 'cs,%.0s' {1..4096})cs" -- touch ran
    refused "the limit is 65536 bytes" -e "$(printf 'x%.0s' {1..65537})" -- touch ran
    refused "the limit is 32" --metric "x=$(printf '(%.0s' {1..33})1$(printf ')%.0s' {1..33})" -- touch ran
    for level in {1..17}; do
        metrics+=(--metric "m$level=m$((level - 1))")
        doubling+=(--metric "m$level=m$((level - 1)) + m$((level - 1)) + m$((level - 1))")
    done
    refused "the limit is 16" "${metrics[@]}" -- touch ran
    refused "the limit is 65536 terms" "${doubling[@]}" -- touch ran
}

@test "4,096 events are within the limit" {
    needs_counters
    hwcount --csv -e "$(printf 'faults,%.0s' {1..4095})faults" -- true >out
    assert_equal "$(grep -c '^total,faults,[1-9]' out)" 4096
}

@test "bad values of options are refused" {
    refused "-I takes milliseconds" -I 0 -- touch ran
    refused "--timeout takes milliseconds" --timeout 1fortnight -- touch ran
    refused "-D takes milliseconds" -D -1 -- touch ran
    refused "-C takes CPUs" -C 1-0 -- touch ran
    refused "CPU 60000 is not online" -C 60000 -e faults -- touch ran
    refused "-p takes ids" -p x -- touch ran
    refused "unrecognized option" --nothing -- touch ran
}

@test "options that cannot go together are refused" {
    refused "name a command" -e faults
    refused "one format" --json --csv -- touch ran
    refused "-p and -t" -p $$ -t $$ -- touch ran
    refused "--per-cpu needs" --per-cpu -- touch ran
    refused "--passes cannot go with -I" --passes -I 10 -- touch ran
    refused "cannot go with -p" --passes -p $$ -- touch ran
    refused "-D must be shorter" -D 20 --timeout 10 -- touch ran
}

@test "with no countable event the command is not started" {
    refused "nothing was started" -e p4-x87-simd-moves-uop -- touch ran
    says "has no encoding"
}

@test "--strict starts nothing if an event is unavailable" {
    refused "--strict" --strict -e faults:u,l2unit-req-reject -- touch ran
}

@test "every command has --help and -o" {
    local command
    for command in list "explain cs" doctor; do
        # shellcheck disable=SC2086
        hwcount $command --json -o out
        assert_equal "$(jq -r .kind out)" "${command% *}"
        run -0 hwcount "${command% *}" --help
        assert_line --partial "Usage: hwcount ${command% *}"
    done
}
