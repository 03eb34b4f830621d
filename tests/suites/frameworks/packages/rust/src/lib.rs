//! Loops that take two instructions a step.

#[inline(always)]
fn spin(steps: u64) {
    unsafe { std::arch::asm!("2: dec {0}; jnz 2b", inout(reg) steps => _) }
}

#[inline(never)]
pub fn parse(steps: u64) {
    spin(steps)
}

#[inline(never)]
pub fn print(steps: u64) {
    spin(steps + 1)
}
