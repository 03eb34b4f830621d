// A method and a generic function, with a known number of additions of doubles in each.
mod shop {
    #[inline(never)]
    pub fn work(count: u64) {
        for _ in 0..count {
            unsafe { std::arch::asm!("addsd xmm0, xmm0", out("xmm0") _) }
        }
    }

    pub struct Till;

    impl Till {
        #[inline(never)]
        pub fn total(&self) {
            work(10);
            each([1u8, 2].iter());
        }
    }

    #[inline(never)]
    pub fn each<I: Iterator>(items: I) {
        items.for_each(|_| work(100));
    }
}

fn main() {
    shop::Till.total();
    shop::each(0..3);
    shop::work(3);
}
