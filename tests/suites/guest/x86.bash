# shellcheck shell=bash disable=SC2154 # common.bash sets the folders
# Boots Linux's own Intel and AMD drivers. QEMU has no x86 counters, so a model (x86-model.h) is linked
# into the kernel to stand for the PMU's registers, and the drivers run unchanged above it. An
# instruction takes 1 ns, and each event is a fixed multiple of the instructions; x86-rates.c has them.
# There is no PEBS, IBS, uncore or SMT. Load common.bash first.

x86_cache=$cache/x86
kernel_symbols=(_etext pv_ops cpu_number native_cpuid ioremap lapic_timer_period ret_from_fork
    arch_cpu_idle default_idle_call exc_{nmi,invalid_op} irqentry_{enter,exit} syscall_{enter_from,exit_to}_user_mode
    __{entry,noinstr}_text_{start,end})

# Family, model and stepping; the PMU's version, general counters, fixed counters and slots a cycle.
declare -gA x86_cpus=(
    [skylake]='6 85 4 4 4 3 4'
    [icelake]='6 106 6 5 8 4 5'
    [sapphirerapids]='6 143 8 5 8 4 6'
    [alderlake]='6 151 2 5 6 3 6'   # CPU 0 is a P-core, and CPU 1 an E-core.
    [alderlake-p]='6 151 5 5 8 4 6' # It has no E-cores.
    [zen3]='25 1 1 0 6 0 6'
    [zen4]='25 17 1 2 6 0 6'
)

# run_x86 KERNEL CPU-MODEL CPUS JOB: the model needs writable kernel text, and the HPET to itself.
run_x86() {
    pack amd64 "$4"
    timeout 300 qemu-system-x86_64 -icount shift=0,sleep=off -global hpet.msi=on -kernel "$1" -smp "$3" \
        -cpu "qemu64,$2,-hypervisor,-svm,+ssse3,+sse4.1,+sse4.2,+popcnt,+rdtscp" "${qemu_options[@]}" \
        -append "console=ttyS0 quiet panic=-1 oops=panic nokaslr rodata=off nohpet mitigations=off \
            tsc_early_khz=1000000 tsc=reliable no_timer_check nmi_watchdog=0 cryptomgr.notests"
    unpack_results
}

# number_at FILE OFFSET BYTES
number_at() {
    od -An -tu"$3" -j "$(($2))" -N "$3" "$1" | tr -d ' '
}

# Leaves the kernel's ELF file and the addresses of its symbols in $x86_cache.
unpack_kernel() {
    local image=$cache/amd64/kernel start
    [[ ! $x86_cache/symbols -nt ${BASH_SOURCE[0]} ]] || return 0
    mkdir -p "$x86_cache"
    # The boot header says where the compressed file is. Its last four bytes are its size.
    start=$((($(number_at "$image" 0x1f1 1) + 1) * 512 + $(number_at "$image" 0x248 4)))
    dd if="$image" iflag=skip_bytes,count_bytes bs=1M skip="$start" status=none \
        count=$(($(number_at "$image" 0x24c 4) - 4)) | lz4 -dc >"$x86_cache/vmlinux" || return
    # Debian's System.map is a stub, so one plain boot supplies the addresses.
    echo "try symbols grep -wF ${kernel_symbols[*]/#/-e } /proc/kallsyms" >job
    run_x86 "$x86_cache/vmlinux" vendor=GenuineIntel 1 job && cp "$results/symbols.out" "$x86_cache/symbols"
}

fetch_x86() {
    fetch_amd64 && with_lock x86 unpack_kernel
}

address_of() {
    awk -v name="$1" '$3 == name { print "0x" $1; exit }' "$x86_cache/symbols"
}

overwrite_kernel() {
    dd of=vmlinux oflag=seek_bytes seek="$1" conv=notrunc status=none
}

# patch_kernel DEFINITION...: writes ./vmlinux, with the model in the padding after the kernel's
# text, and with the CPUID entry of pv_ops pointing at it.
patch_kernel() {
    local name base place slot hook bytes='' definitions=()
    cp "$x86_cache/vmlinux" vmlinux
    base=$(($(readelf -lW vmlinux | awk '$1 == "LOAD" { print $3 " - " $2; exit }')))
    place=$((($(address_of _etext) + 0x1fff) & ~0xfff))
    slot=$(od -An -v -tx8 -w8 -j $(($(address_of pv_ops) - base)) -N 512 vmlinux |
        awk 'NR == FNR { if ($3 == "native_cpuid") known[$1]; next } $1 in known { print FNR - 1 }' \
            "$x86_cache/symbols" -)
    slot=$(($(address_of pv_ops) + 8 * slot))
    for name in "${kernel_symbols[@]}"; do definitions+=("--defsym=$name=$(address_of "$name")"); done

    gcc -c -O2 -Wall -Wextra -Werror -ffreestanding -fno-pic -fno-strict-aliasing -fno-stack-protector \
        -fno-asynchronous-unwind-tables -fcf-protection=none -mcmodel=kernel -mno-red-zone \
        -mgeneral-regs-only -mcx16 "$@" "$guest"/x86-{hooks,pmu,rates}.c
    # QEMU is slow to write to a page that holds code, so the data gets its own.
    printf 'SECTIONS { . = %#x; .text : { *(.text*) *(.rodata*) }
        . = ALIGN(4096); .data : { *(.data*) *(.bss*) BYTE(0) } }\n' "$place" >model.ld
    ld --no-warn-rwx-segments -T model.ld "${definitions[@]}" -o model x86-{hooks,pmu,rates}.o -e model_cpuid \
        --defsym=cpu_operations="$(printf %#x "$slot")"
    objcopy -O binary -j .text -j .data model model.bin
    (((place & 0x1fffff) + $(stat -c %s model.bin) < 0x200000)) || fail "the kernel has no room for the model"

    hook=$(readelf -h model | awk '/Entry point/ { print $4 }')
    for name in {0..7}; do bytes+=$(printf '\\x%02x' $((hook >> 8 * name & 255))); done
    overwrite_kernel $((place - base)) <model.bin
    printf %b "$bytes" | overwrite_kernel $((slot - base))
}

# boot_x86 CPU JOB: runs the job, in which $cpu is CPU, and leaves its results in $results.
boot_x86() {
    local family model stepping version general fixed width cpus=1 vendor=GenuineIntel,level=0x1a
    read -r family model stepping version general fixed width <<<"${x86_cpus[$1]}"
    [[ $1 != alderlake ]] || cpus=2
    ((family == 6)) || vendor=AuthenticAMD,xlevel=0x80000022
    patch_kernel -DAMD=$((family != 6)) -DHYBRID=$((cpus - 1)) -DSMP="$cpus" -DVERSION="$version" \
        -DGENERAL="$general" -DFIXED="$fixed" -DWIDTH="$width"
    { echo "cpu=$1" && cat "$guest/x86-common.job" "$2"; } >job
    mkdir -p "$results"
    run_x86 vmlinux "family=$family,model=$model,stepping=$stepping,model-id=Emulated $1,vendor=$vendor" "$cpus" job
    rm vmlinux
}

# prepare_x86: for setup_file. Puts hwcount and the workloads in the guest. loop-20m executes 20
# million instructions.
prepare_x86() {
    local loop
    can_be_had fetch_x86 qemu-system-x86_64 lz4 || return
    add_program '' "$HWCOUNT_BUILD/src/hwcount" "$(command -v known)" "$(command -v marked)"
    add_library '' libpfm.so.4
    add_library '' libjansson.so.4
    cp -r "$guest/baselines" "$guest"/../events/files/{intel,perf} "$root/"
    for loop in 2m=1000000 20m=10000000 100m=50000000; do
        gcc -nostdlib -static -DROUNDS="${loop#*=}" -o "$root/bin/loop-${loop%=*}" "$guest/loop-x86.S"
    done
}

# near EXPRESSION EXPECTED [SHARE]: the document has that value, within 1% or SHARE.
near() {
    holds "($1) as \$got | \$got != null and (\$got / ($2) - 1 | fabs) < ${3-0.01}"
}

# The model's shares of the slots, in 255ths, of the big cores and of the E-core.
big_shares='{"retiring": 102, "light-operations": 68, "heavy-operations": 34,
    "bad-speculation": 17, "branch-mispredicts": 10, "machine-clears": 7,
    "frontend-bound": 51, "fetch-latency": 30, "fetch-bandwidth": 21,
    "backend-bound": 85, "memory-bound": 60, "core-bound": 25}'
atom_shares='{"retiring": 51, "bad-speculation": 34, "branch-mispredicts": 24, "machine-clears": 10,
    "frontend-bound": 102, "fetch-latency": 72, "fetch-bandwidth": 30,
    "backend-bound": 68, "resource-bound": 51, "core-bound": 17}'

# has_shares big|atom NODES [COUNTS [VALUE]]: in each of COUNTS, that many of the core's nodes are
# there, each within 4% of the model's share.
has_shares() {
    local shares=$big_shares
    [[ $1 == big ]] || shares=$atom_shares
    holds --argjson shares "$shares" "[${3-.}] | length > 0 and all(
        [.events[] | \$shares[.name[4:]] as \$share | select(\$share) | (${4-.value}) * 255 / \$share]
        | length == $2 and all(. - 1 | fabs < 0.04))"
}

# look_at_ticks NAME: looks at the ticks of a case as one document, {"ticks": [...]}.
look_at_ticks() {
    outcome "$1"
    document=$BATS_TEST_TMPDIR/ticks
    jq -s '{ticks: .[:-1], total: .[-1]}' "$results/$1.out" >"$document"
}

# library_counted NAME: for `marked four alarms`, whose loops are of 2 and of 104 million instructions.
library_counted() {
    local first total calls
    outcome "$1"
    { read -r first total _ && read -r calls; } <<<"$output"
    ((first / 10000 == 200 && total / 10000 == 600)) || fail "$output"
    assert_equal "$calls" '0 10'
}

# calls_per_read NAME: `marked idle` reads 14 times more than `marked four`, and is otherwise alike.
calls_per_read() {
    jq -s '(.[0].events[0].value - .[1].events[0].value) / 14' "$results/$1"-{idle,four}.out
}

# value NAME: the jq expression for that event's value.
value() {
    echo "(.events[] | select(.name == \"$1\") | .value)"
}
