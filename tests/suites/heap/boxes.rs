// work() makes 102 blocks of 13,800 bytes, and leaks 5,000.
use std::hint::black_box;

#[inline(never)]
fn boxes() {
    for i in 0..100u64 {
        black_box(Box::new(i));
    }
}

#[inline(never)]
fn zeros() {
    black_box(vec![0u8; 8000]);
}

#[inline(never)]
fn forget() {
    std::mem::forget(black_box(Vec::<u8>::with_capacity(5000)));
}

#[inline(never)]
fn work() {
    boxes();
    zeros();
    forget();
    black_box(());
}

fn main() {
    work();
}
