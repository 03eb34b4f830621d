# shellcheck shell=bash
# shellcheck disable=SC2154 # common.bash sets them
# The arm64 guest, whose PMU counts instructions exactly, and the cross build that its users share.

cross=$HWCOUNT_BUILD/../arm64

fetch_arm64() {
    with_lock arm64 fetch arm64 libpfm4-dev libjansson-dev libdw-dev libcapstone-dev linux-perf
}

configure_for_arm64() {
    local system=$cache/arm64
    mkdir -p "$cache/include"
    cp -r "$system"/usr/include/{capstone,perfmon,jansson*.h,elfutils,libelf.h,gelf.h,dwarf.h} "$cache/include"
    # Its flags would put the headers of Debian 12's C library before those of the cross compiler.
    sed -i '/^Cflags/d' "$system/usr/lib/aarch64-linux-gnu/pkgconfig/jansson.pc"
    cat >"$cache/arm64.ini" <<END
[binaries]
c = 'aarch64-linux-gnu-gcc'
ar = 'aarch64-linux-gnu-ar'
strip = 'aarch64-linux-gnu-strip'
pkgconfig = 'pkg-config'
[properties]
sys_root = '$system'
pkg_config_libdir = '$system/usr/lib/aarch64-linux-gnu/pkgconfig'
[built-in options]
c_args = ['-isystem', '$cache/include', '-DCHECKS_ASSERTIONS=1']
[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'
END
    meson setup "$cross" "$tests/.." --cross-file "$cache/arm64.ini" -Dwerror=true -Ddebug=false
}

compile_for_arm64() {
    [[ -e $cross/build.ninja ]] || configure_for_arm64 || return
    ninja -C "$cross" --quiet src/hwcount src/lib/libhwcount.a src/translator/hwcount-sim
}

# Builds hwcount, and puts it in the guest without its simulator.
cross_build() {
    with_lock arm64 compile_for_arm64
    # The programs need the cross compiler's C library, which may be newer than Debian 12's.
    install -Dt "$root/lib" /usr/aarch64-linux-gnu/lib/{ld-linux-aarch64.so.1,libc.so.6,libm.so.6}
    add_program "$cache/arm64" "$cross/src/hwcount"
    add_library "$cache/arm64" libdw.so.1
}

# boot_arm64 CPU JOB [QEMU-OPTION...]: QEMU counts instructions only with -icount, and exactly only
# with one CPU.
boot_arm64() {
    local options=("${@:3}")
    ((${#options[@]})) || options=(-icount 'shift=0,sleep=off')
    pack arm64 "$2"
    timeout "${GUEST_SECONDS-600}" qemu-system-aarch64 -M virt -cpu "$1" "${qemu_options[@]}" "${options[@]}" \
        -kernel "${GUEST_KERNEL-$cache/arm64/kernel}" \
        -append 'console=ttyAMA0 quiet panic=-1 nowatchdog cryptomgr.notests'
    unpack_results
}
