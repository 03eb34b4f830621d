# shellcheck shell=bash
# What the bats tests share. $HWCOUNT_BUILD is the build folder to test.
bats_require_minimum_version 1.5.0
# Every test loads this file anew. bats_load_library would start 15 processes, which is most of the
# time of a short test.
for library in "${BATS_LIB_PATH%%:*}"/bats-{support,assert}/src/*.bash; do
    # shellcheck source=/dev/null
    source "$library"
done

tests=$(realpath "${BASH_SOURCE[0]%/*}/..")
PATH=$HWCOUNT_BUILD/src:$HWCOUNT_BUILD/tests:$HWCOUNT_BUILD/tests/fixtures/workloads:$PATH
hwcount=hwcount
started=()

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
    ((${#started[@]} == 0)) || kill -KILL "${started[@]}" 2>/dev/null || true
}

# Every document that a file's tests looked at must fit the schema.
teardown_file() {
    find "$BATS_FILE_TMPDIR" -maxdepth 1 -name '*.json' -print0 | xargs -0r /usr/bin/python3 "$tests/scripts/validate.py"
}

# Makes FILE the document that `holds` and `query` look at.
look_at() {
    document=$BATS_FILE_TMPDIR/$BASHPID-$EPOCHREALTIME.json
    cp "$1" "$document"
}

# json ARG...: runs hwcount, which must succeed, and looks at its JSON. `json_exits N` expects N.
json() {
    json_exits 0 "$@"
}

json_exits() {
    local status=0 first=()
    [[ ! $2 =~ ^(stat|list|explain|doctor|compare|check|record|report)$ ]] || first=("$2")
    $hwcount "${first[@]}" --json "${@:2+${#first[@]}}" >report 2>errors || status=$?
    ((status == $1)) || fail "exit status $status, not $1: $(cat errors report)"
    look_at report
}

# These two use gojq, which starts in a tenth of the time of jq 1.6.
query() {
    gojq -r "$@" "$document"
}

# holds [OPTION...] EXPRESSION: it gives at least one answer, and none of them is false or null.
holds() {
    local answers
    answers=$(gojq -c "$@" "$document") || answers=false
    [[ $answers && ! $'\n'$answers$'\n' =~ $'\n'(false|null)$'\n' ]] ||
        fail "false: $*"$'\n'"$(gojq -c . "$document" | head -c 3000)"
}

# holds_all_of FILE: the document has every field of FILE, with its value. A spread is worked out
# again from samples of 15 digits, so its last digits may differ, and an interval now ends at 0.
holds_all_of() {
    run -0 jq -cs --slurpfile old "$1" '. as $new | $old | . as $old
        | paths(type != "object" and type != "array") | select(.[-1] != "version")
        | . as $path | [$old, $new | getpath($path)] | select(.[0] != .[1])
        | select(any($path[]; . == "ci95") and .[0] < 0 and .[1] == 0 | not)
        | select(any($path[]; IN("ci95", "stddev")) and (.[0] / .[1] - 1 | fabs) < 1e-12 | not)
        | {$path, was: .[0], is: .[1]}' "$document"
    assert_output ""
}

# refused TEXT ARG...: hwcount exits 125, and says TEXT, wherever it breaks its lines.
refused() {
    run "$hwcount" "${@:2}"
    assert_failure 125
    says "$1"
}

says() {
    [[ $(tr -s '\n ' ' ' <<<"$output") == *"$1"* ]] || fail "no '$1' in: $output"
}

paranoid() {
    cat /proc/sys/kernel/perf_event_paranoid
}

needs_counters() {
    ((EUID == 0 || $(paranoid) <= 2)) || skip "perf_event_paranoid keeps this user from counting"
}

needs_user_mode_only() {
    ((EUID && $(paranoid) == 2)) || skip "needs an ordinary user at perf_event_paranoid 2"
}

needs_root() {
    ((EUID == 0)) || skip "needs root"
}

# Lets Open MPI 4 and 5 start more ranks than there are CPUs, as any user, without ssh or a network.
allow_mpirun() {
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 \
        OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_mpi_yield_when_idle=1 \
        OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_plm_rsh_agent=false OMPI_MCA_oob_tcp_if_include=lo \
        PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe PRTE_MCA_plm_ssh_agent=false
}

first_cpu() {
    awk -F'[\t,-]' '/^Cpus_allowed_list/ { print $2 }' /proc/self/status
}

# The breakpoint on the variable that `known` writes.
watch() {
    echo "mem:$(known address)/8:w:u"
}

# start COMMAND...: in the background, until the test ends. Sets $pid.
start() {
    "$@" <&0 3>&- &
    pid=$!
    started+=("$pid")
}

await() {
    local tries
    for ((tries = 0; tries < 1000; tries++)); do
        "$@" && return
        sleep 0.02
    done
    fail "gave up waiting for: $*"
}

# on_terminal 'SHELL COMMAND': runs it with a terminal for all three streams.
on_terminal() {
    TERM=xterm SHELL=/bin/sh script -qec "$1" /dev/null
}
