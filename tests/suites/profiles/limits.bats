#!/usr/bin/env bats
# Long runs, whole builds and tight limits.
load common

# peak_kib COMMAND...
peak_kib() {
    hwcount --json -o peak -e faults -- "$@" >/dev/null
    jq '.max_rss_bytes / 1024 | floor' peak
}

@test "what an exited process held is freed" {
    local few many
    build stacks -O1 -pthread
    few=$(peak_kib hwcount record -e cpu-clock:u -F 10 ./stacks forks 200)
    many=$(peak_kib hwcount record -e cpu-clock:u -F 10 ./stacks forks 2200)
    # Their mappings alone would take 2,000 times 200 times 32 bytes, which is 12,500 KiB.
    ((many - few < 6000)) || fail "$few KiB, and then $many"
}

@test "an ordinary user with no memory to lock and few descriptors gets the names in many binaries" {
    local i
    build inlined -O2
    for i in {1..60}; do cp inlined "copy$i"; done
    # All of a user's processes share one allowance for buffers, and other tests run as nobody.
    uid=65533 as_ordinary_user bash -c 'ulimit -l 0 -n $((24 + 6 * $(getconf _NPROCESSORS_ONLN)))
        hwcount record --json -o saved -g -e faults:u -c 100 -- sh -c "for each in copy*; do ./\$each; done"'
    look_at saved
    holds '[.functions[] | select(.name == "outer")] | length == 60'
}

@test "when memory runs short, the profile is coarser, complete, and says so" {
    build stacks -O1 -pthread -fno-omit-frame-pointer
    (ulimit -v 100000 && hwcount record --json -o saved -e faults:u --call-graph fp ./stacks random 20000)
    jq 'del(.paths[1:], .stacks[1:])' saved >shortened
    look_at shortened
    holds '([.functions[] | select(.name == "left" or .name == "right") | .self] | add) + .lost >= 20000'
    holds '.truncated > 0 and any(.warnings[]; test("memory ran short"))'
}

@test "reading a profile and saving it again takes under three times its size" {
    local base used
    build stacks -O1 -pthread -fno-omit-frame-pointer
    hwcount record --json -o saved -e faults:u --call-graph fp ./stacks random 8000
    base=$(peak_kib hwcount report "$tests/fixtures/format-1/record.json")
    used=$(peak_kib hwcount report --json saved)
    (((used - base) * 1024 < 3 * $(stat -c %s saved))) || fail "$used KiB for $(stat -c %s saved) bytes"
}

@test "lost mappings are not lost samples" {
    cat >maps.c <<'END'
#include <fcntl.h>
#include <sys/mman.h>
int main(int argc, char **argv)
{
    for (int fd = open(argv[0], O_RDONLY), i = 0; i < 30000; i++)
        munmap(mmap(0, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0), 4096);
}
END
    gcc maps.c -o maps
    json record -e faults:u -- sh -c 'kill -STOP $PPID; ./maps; kill -CONT $PPID; sleep 0.5; /bin/true'
    holds '.lost == 0 and any(.warnings[]; test("records of mappings or threads were lost"))'
}
