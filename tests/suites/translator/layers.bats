#!/usr/bin/env bats
# The translator's source keeps to its layers, and only x86/ and arm64/ know a CPU.
load ../helpers

setup() {
    cd "$tests/../src/translator" || return
}

# Prints the source files that must know no CPU.
neutral_files() {
    find . \( -path ./x86 -o -path ./arm64 \) -prune -o -name '*.[ch]' -printf '%P\n'
}

@test "a folder includes only those before it, and none includes a CPU's" {
    run -0 awk -F'"' -v order="base arch.h thread cache turns tools arm64 x86 linux" '
        function folder(path) { sub(/^translator\//, "", path); sub(/\/.*/, "", path); return path }
        BEGIN { for (count = split(order, names, " "); count; count--) rank[names[count]] = count }
        /^#include "/ && $2 != "sys/sim_protocol.h" && $2 != "core_table.h" {
            from = folder(FILENAME); to = folder($2); seen++
            if (!(to in rank) || (from in rank && rank[to] > rank[from]) || (to ~ /^(x86|arm64)$/ && from != to))
                print FILENAME " includes " $2
        }
        END { if (seen < 100) print "too few includes" }' {main,dispatch}.c arch.h {base,thread,cache,turns,tools,arm64,x86,linux}/*.[ch] tools/*/*.[ch] {arm64,x86}/*.S
    assert_output ""
    assert_equal "$(echo ./*/ ./*.[ch])" "./arm64/ ./base/ ./cache/ ./linux/ ./thread/ ./tools/ ./turns/ ./x86/ ./arch.h ./dispatch.c ./main.c"
}

@test "no modules include each other in a circle" {
    grep -rPo --include='*.[ch]' '^#include "translator/\K[^.]+' | sed 's/\.[ch]:/ /' >"$BATS_TEST_TMPDIR/includes"
    run -0 tsort "$BATS_TEST_TMPDIR/includes"
    assert_line base/runtime
}

@test "nothing outside a CPU's folder names one of its registers or forms" {
    local names='%[a-z]*(r[abcd]x|r[sb]p|r[sd]i|r[0-9]+|[fg]s)\b|\b(R[ABCD]X|R[SB]P|R[SD]I|R[0-9]+|NO_REG|[Rr][Ii][Pp])\b'
    names+='|\b(REG|KIND|TRAIT|SPILL)_[A-Z]|\bforms\[|struct form\b|__asm__|ia32|X86_64|\b[xX](1[678]|29|30)\b'
    grep -qE "$names" x86/emit.c
    # shellcheck disable=SC2046 # no name has a space
    run -1 grep -nE "$names" $(neutral_files)
}

@test "every system call in the kernel's headers has a row in the table" {
    [[ $(uname -m) == x86_64 ]] || skip "the simulator is for x86-64"
    # The two left out serve the kernel's own probes, and no program may make them.
    gcc -dM -E -x c - <<<'#include <asm/unistd.h>' | grep -oP '^#define __NR_\K\w+' |
        grep -vxE 'uprobe|uretprobe' | sort >"$BATS_TEST_TMPDIR/known"
    grep -qx openat "$BATS_TEST_TMPDIR/known"
    run -0 comm -23 "$BATS_TEST_TMPDIR/known" \
        <(grep -oP '^ +\[(SYS|CALL)_\K\w+' linux/syscall_table.c | tr '[:upper:]' '[:lower:]' | sort)
    assert_output ""
}
