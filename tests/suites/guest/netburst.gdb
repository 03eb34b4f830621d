# QEMU has no Netburst counters. This answers two of the kernel's hardware probes and stubs the
# reading of a counter, so that the driver loads; its validation and scheduling run unchanged.
# The three functions' addresses are given as convenience variables.
target remote gdb.sock

# Step to the rdmsr of IA32_MISC_ENABLE, and set "performance monitoring available" in its result.
hbreak *$p4_pmu_init
continue
delete
while *(unsigned short *)$pc != 0x320f || $ecx != 0x1a0
  stepi
end
stepi
set $rax = $rax | 0x80

# Return true at once.
hbreak *$check_hw_exists
continue
delete
set $rax = 1
set $pc = *(unsigned long *)$rsp
set $rsp = $rsp + 8

# Return 0x8000000001, which the driver loads into a counter, so that every count is 0.
set {unsigned char[11]} $native_read_pmc = {0x48, 0xb8, 1, 0, 0, 0, 0x80, 0, 0, 0, 0xc3}
detach
