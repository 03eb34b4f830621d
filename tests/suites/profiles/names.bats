#!/usr/bin/env bats
# Names, lines and inlined functions, from each compiler and wherever the binary is.
load common
load ../../fixtures/simulated/programs

has_inlined_frames() {
    faults --lines ./inlined
    stack_has ';main;outer;middle;leaf' 300
    stack_has ';main;outer;middle' 100
    holds --argjson line "$(line_of inlined '= 1;')" \
        '.functions[0] | .name == "outer" and .self == 400 and (.lines[0] | .line == $line and .self == 300)'
    holds 'all(.warnings[]; test("only 2048 bytes"))'
}

@test "inlined functions and lines come from gcc's debug data: plain, compressed and split" {
    local options
    for options in -g '-gdwarf-4 -gz=zlib' '-g -gsplit-dwarf' '-g -flto'; do
        # shellcheck disable=SC2086 # it holds several options
        build inlined -O2 $options
        has_inlined_frames
    done
    faults --no-inline ./inlined
    stack_has ';main;outer' 400
}

@test "so they do from clang's, which has no .debug_aranges, and from a separate file" {
    needs_program clang
    CC=clang build inlined -O1 -g
    has_inlined_frames
    objcopy --only-keep-debug inlined inlined.debug
    objcopy --strip-all --add-gnu-debuglink=inlined.debug inlined
    has_inlined_frames
}

@test "debug data that is missing or damaged costs the lines, gives a warning, and keeps the names" {
    build inlined -O2 -g -gsplit-dwarf
    rm ./*.dwo
    faults ./inlined
    holds '.functions[0].name == "outer" and any(.warnings[]; test("dwo"))'
    build inlined -O2 -g
    printf '%0200d' 0 >junk
    objcopy --update-section .debug_info=junk inlined
    faults ./inlined
    stack_has ';main;outer' 400
    holds 'any(.warnings[]; test("inlined lacks lines"))'
}

@test "a stripped program says how to get its names" {
    build inlined -O2 -s
    faults ./inlined
    holds 'any(.notes[]; test("% is in code of .*/inlined that has no names.*--debuginfod"))'
}

@test "a label in assembly names the code up to the next function, and none inside one" {
    needs_x86_64
    cat >labels.s <<'END'
.macro touch count
    mov $\count, %ecx
1:  movb $1, (%rdi)
    add $4096, %rdi
    loop 1b
.endm
.globl _start, sized
_start: mov $pages, %edi
    touch 10
second: touch 20
sized: touch 5
inner: touch 25
.size sized, . - sized
last: nop
    .cfi_startproc
    touch 40
    .cfi_endproc
    mov $60, %eax
    xor %edi, %edi
    syscall
.bss
.balign 4096
pages: .skip 100 * 4096
END
    gcc -nostdlib -static -Wl,--eh-frame-hdr labels.s -o labels
    json record -e faults:u ./labels
    holds '[.functions[] | [(.name | sub("0x.*"; "")), (.self / 10 | floor)]]
        == [["labels+", 4], ["sized", 3], ["second", 2], ["_start", 1]]'
}

@test "Rust has names, lines and inlined functions in both manglings" {
    needs_program rustc
    cat >demo.rs <<'END'
struct Pages<T>(T);
trait Touch { fn touch(&self, memory: *mut u8); }
#[inline(always)]
fn poke(at: *mut u8) { unsafe { *at = 1 } }
impl<T: Copy + Into<usize>> Touch for Pages<T> {
    #[inline(never)]
    fn touch(&self, memory: *mut u8) { for i in 1..=self.0.into() { poke(memory.wrapping_add(i << 21)) } }
}
extern "C" { fn prctl(option: i32, a: usize, b: usize, c: usize, d: usize) -> i32; }
fn main() {
    unsafe { prctl(41, 1, 0, 0, 0) }; // No huge pages.
    let mut memory = vec![0u8; 1 << 28];
    let code = <Pages<u8> as Touch>::touch as *const u8; // Its own pages must not fault in it.
    unsafe { code.read_volatile(); code.add(255).read_volatile() };
    Pages(99 + std::env::args().count() as u8).touch(memory.as_mut_ptr());
    std::process::exit(memory[std::env::args().count() << 21] as i32 - 1);
}
END
    rustc -O -g demo.rs
    faults --lines ./demo
    holds '.functions[] | select(.name | test("^<demo::Pages<(T|u8)> as demo::Touch>::touch$"))
        | .self == 100 and .lines[0].line == 4'
    stack_has 'demo::main;<demo::Pages.*::touch;demo::poke' 100
    rustc -O -C symbol-mangling-version=v0 demo.rs
    faults ./demo
    stack_has 'demo::main;<demo::Pages<u8> as demo::Touch>::touch' 100
}

@test "Go has names, lines, inlined functions and callers, also when it is stripped" {
    local flags
    needs_program go
    cat >main.go <<'END'
package main
import "syscall"
func poke(at *byte) { *at = 1 }
func pokeAt(memory []byte, i int) { poke(&memory[i]) }
//go:noinline
func touch(memory []byte) { for i := 0; i < len(memory); i += 1 << 16 { pokeAt(memory, i) } }
//go:noinline
func caller(memory []byte) { touch(memory) }
func main() {
	memory, _ := syscall.Mmap(-1, 0, 300<<16, syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	syscall.Madvise(memory, 15) // No huge pages.
	caller(memory)
}
END
    for flags in exe: 'exe:-s -w' 'pie:-s -w'; do
        GOCACHE=$HWCOUNT_BUILD/go-cache GOFLAGS='' go build -buildmode="${flags%:*}" -ldflags="${flags#*:}" -o program main.go
        GODEBUG=asyncpreemptoff=1 faults --lines ./program
        stack_has '^runtime.goexit[.a-z0-9]*;runtime.main;main.main;main.caller;main.touch;main.pokeAt;main.poke' 300
        holds '.functions[] | select(.name == "main.touch") | .lines[0] | .line == 3 and (.file | test("main.go"))'
    done
}

@test "each stub of the linkage table has the name that objdump gives it" {
    local options
    needs_x86_64
    needs_simulator
    for options in -Wl,-z,lazy '-Wl,-z,now,-z,ibtplt'; do
        build stacks -O1 -pthread $options
        json record --simulate ./stacks signal
        objdump -d stacks | sed -n 's/^0*\([0-9a-f]*\) <\(.*@plt\)>:$/\2 0x\1/p' | xargs printf '%s %d\n' >theirs
        query '. as $p | [.locations[] | {name: $p.functions[.function].name, file: $p.functions[.function].file, address}
            | select(.file | test("/stacks$")) | select(.name | test("@plt$"))]
            | group_by(.name)[] | "\(.[0].name) \(map(.address) | min)"' >ours
        grep -q '^raise@plt ' ours
        run -1 grep -vxFf theirs ours
    done
}

@test "a jitdump names the code that was at an address at the time, and a damaged one warns" {
    build jit -O1
    json record -e faults:u ./jit
    holds '[.functions[] | select(.file | test("jit [0-9]")) | [.name, .self]] == [["first", 70], ["second", 70]]'
    json record -e faults:u ./jit damaged
    holds 'any(.functions[]; .name == "first" and .self == 70) and any(.warnings[]; test("jitdump file is damaged"))'
}

@test "Node's code has names from its jitdump, and without one the note offers --scripts" {
    needs_program node
    echo 'function spin(n) { let s = 0; while (n--) s = s + n * 7 | 0; return s } for (let k = 20; k--;) spin(1e7)' >a.js
    json record -g -e cpu-clock:u -F 1000 node --perf-prof a.js
    holds '(.functions[0].name | test("spin")) and any(.functions[]; (.name | test("^node::Start")) and .total > 0)'
    json record -e cpu-clock:u -F 1000 node a.js
    holds 'any(.notes[]; test("use --scripts"))'
}

# attach_and_go PID: records the waiting `stacks` while it does its work.
attach_and_go() {
    faults -p "$1" -- sh -c 'echo >go; exec sleep 600'
    holds 'any(.functions[]; (.name | test("^hot")) and .self == 50)'
}

start_waiting() {
    mkfifo -m 666 go
    start "$@" <>go >ready
    await grep -q ready ready
}

@test "a process in a chroot has names" {
    needs_root
    build stacks -O1 -pthread -static
    mkdir root
    mv stacks root
    start_waiting chroot root /stacks wait
    attach_and_go "$pid"
}

@test "debug files are found in its own root, even after it has exited" {
    local id=00112233445566778899aabbccddeeff00112233 folder=root/usr/lib/debug/.build-id/00
    needs_root
    build stacks -O1 -pthread -static -Wl,--build-id=0x$id
    mkdir -p $folder
    objcopy --only-keep-debug stacks "$folder/${id:2}.debug"
    strip -o root/stacks stacks
    start_waiting chroot root /stacks wait
    attach_and_go "$pid"
}

@test "so has one that is launched into a mount namespace of its own" {
    needs_root
    unshare -m true || skip "cannot make a mount namespace"
    build stacks -O1 -pthread
    mkdir hidden
    # The program waits until hwcount has opened it, which a file this large shows by a mapping.
    truncate -s +100K stacks
    faults -- unshare -m sh -c 'mount -t tmpfs none hidden && cp stacks hidden &&
        timeout 30 sh -c "until grep -q hidden/stacks /proc/$PPID/maps; do sleep 0.02; done" | hidden/stacks wait'
    stack_has ';main;wait_and_touch;hot' 50
}

@test "a running process has names after its file was replaced and its first thread has exited" {
    build stacks -O1 -pthread
    start_waiting ./stacks orphan
    await grep -q '^State:.Z' "/proc/$pid/status"
    rm stacks
    cp /bin/sh stacks
    attach_and_go "$pid"
}

@test "an ordinary user gets the exported names of a library that was deleted" {
    build stacks -O1 -pthread -shared -fPIC -Dstatic= -Dmain=run -o libstacks.so
    echo 'int run(int, char **); int main(int c, char **v) { return run(c, v); }' >main.c
    gcc main.c -L. -lstacks -Wl,-rpath,"$PWD"
    mkfifo -m 666 go
    as_ordinary_user sh -c './a.out wait <>go >ready & until grep -q ready ready; do sleep 0.02; done
        rm -f libstacks.so; hwcount record --json -o saved -e faults:u -p $! -- sh -c "echo >go; exec sleep 60"; s=$?
        echo 1<>go; exit $s' 3>&-
    look_at saved
    holds 'any(.functions[]; .name == "hot" and .self == 50)'
}

@test "a map that an earlier process of the same id left behind names nothing" {
    needs_x86_64
    cat >spin.c <<'END'
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
int main(void)
{
    void *code = memcpy(mmap(0, 4096, 7, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), "\xeb\xfe", 2);
    printf("%lx 2 spin\n", (long)code);
    fflush(stdout);
    ((void (*)(void))code)();
}
END
    gcc spin.c -o spin
    start ./spin >map
    await test -s map
    cp map "/tmp/perf-$pid.map"
    json record -e cpu-clock -p "$pid" --timeout 300
    cp report fresh
    touch -d '1 hour ago' "/tmp/perf-$pid.map"
    json record -e cpu-clock -p "$pid" --timeout 300
    rm "/tmp/perf-$pid.map"
    holds '.samples > 0 and all(.functions[]; .name != "spin")'
    jq -e 'any(.functions[]; .name == "spin")' fresh
}

@test "code keeps its names in a memfd, and when it is copied in place" {
    needs_x86_64
    build moved -O1 -D_GNU_SOURCE -fno-toplevel-reorder
    local how
    for how in memfd copy; do
        json record -e faults:u ./moved $how 5
        holds '.functions[0] | .name == "hot" and .self == 1500'
    done
    json record -e faults:u ./moved other 5
    holds 'all(.functions[]; .name != "hot")'
    start ./moved copy 600 >ready
    await test -s ready
    json record -e faults:u -p "$pid" --timeout 500
    holds '.functions[0].name == "hot"'
}
