#!/usr/bin/env bats
# Every run of a command gets the same standard input.
load ../helpers

setup() {
    needs_counters
    cd "$BATS_TEST_TMPDIR" || return
}

# each_run_sees COUNT FILE: the command printed the checksum of FILE so many times.
each_run_sees() {
    assert_equal "$(uniq -c seen | tr -s ' ')" " $1 $(cksum <"$2")"
}

@test "piped input reaches every run and warm-up, whatever its size" {
    local lines
    for lines in 0 1 1000 700000; do
        seq "$lines" >in
        seq "$lines" | hwcount -o out -r 3 --warmup 1 -e faults cksum >seen
        each_run_sees 4 in
    done
}

@test "input that arrives late, or through a socket, does too" {
    printf 'a\nb\n' >in
    { echo a && sleep 0.2 && echo b; } | hwcount -o out -r 3 -e faults cksum >seen
    each_run_sees 3 in
    /usr/bin/python3 -c 'import socket, subprocess, sys
ours, theirs = socket.socketpair()
ours.sendall(b"a\nb\n")
ours.close()
subprocess.run(sys.argv[1:], stdin=theirs, check=True)' hwcount -o out -r 3 -e faults cksum >seen
    each_run_sees 3 in
}

@test "--input gives each run a file, or what a pipe of that name holds" {
    seq 5000 >in
    hwcount -o out -r 2 --input in -e faults cksum >seen
    each_run_sees 2 in
    hwcount -o out -r 2 --input <(seq 5000) -e faults cksum >seen
    each_run_sees 2 in
    refused "cannot read --input missing" --input missing true
    refused "Is a directory" --input . true
}

@test "check, compare and --passes give every run the input" {
    seq 5000 >in
    seq 5000 | hwcount check --update --baseline base -r 3 -e faults cksum >seen
    each_run_sees "$(jq .runs base)" in
    seq 5000 | hwcount compare -o out -r 3 --show-output -e faults cksum cksum >seen
    each_run_sees 6 in
    [[ $(uname -m) == x86_64 ]] || return 0
    seq 5000 | hwcount -o out --simulate --passes -e faults,sim-loads cksum >seen
    each_run_sees 2 in
}

@test "hwcount waits for no input that the command does not ask for" {
    run timeout 60 sh -c 'yes | hwcount -o out -r 3 -e faults head -1'
    assert_success
    assert_output $'y\ny\ny'
    mkfifo idle
    timeout 60 hwcount -o out -r 3 -e faults true <>idle
}

@test "input that the command leaves unread stays for the next reader" {
    run sh -c 'seq 4 | { hwcount -o out -r 2 true; hwcount -o out -r 2 sh -c "read x; echo run \$x"; cat; }'
    assert_output $'run 1\nrun 1\n2\n3\n4'
}

@test "past the limit on kept input, hwcount stops with the cause" {
    run sh -c 'head -c 300M /dev/zero | hwcount -r 2 -e faults wc -c'
    assert_failure 125
    says "over 256 MiB"
    says "--input"
}
