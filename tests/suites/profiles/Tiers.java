/**
 * Each method is reached in another way, and does a known number of fused multiply-adds, which no
 * compiler can remove or add. So do their callers, before and after each call.
 */
public class Tiers {
    static double sink = 1;

    static void multiply(int times) {
        for (int i = 0; i < times; i++)
            sink = Math.fma(sink, 0.5, 1);
    }

    /** 20,000 calls with 1 each. It goes through the compilers, which would inline it. */
    static void small() {
        sink = Math.fma(sink, 0.5, 1);
    }

    /** 1 call with 5. */
    static void small(int times, String[] unused) {
        multiply(times);
    }

    /** These have 1 call with 70,000 each, and are compiled in the middle of it. */
    static long loopA() {
        for (int i = 0; i < 70000; i++)
            sink = Math.fma(sink, 0.5, 1);
        return 0;
    }

    static long loopB() {
        for (int i = 0; i < 70000; i++)
            sink = Math.fma(sink, 0.5, 1);
        return 0;
    }

    static long loopFromCompiledCode(long a, long b, long c) {
        for (int i = 0; i < 70000; i++)
            sink = Math.fma(sink, 0.5, 1);
        return a + b + c;
    }

    /** 20,000 calls with 1 each. The last 3 have 10 more and throw, which compiled code does not expect. */
    static void surprise(int round) {
        multiply(1);
        if (round >= 19997) {
            multiply(10);
            throw new IllegalStateException();
        }
    }

    static class Tree {
        /** 2,047 calls with 1 each. */
        void walk(int depth) {
            multiply(1);
            for (int i = 0; i < 2 && depth > 0; i++)
                walk(depth - 1);
        }
    }

    static void round(int round) {
        multiply(1);
        small();
        sink = Math.fma(sink, 0.5, 1);
        if (round == 1000)
            loopFromCompiledCode(1, 2, 3);
        sink = Math.fma(sink, 0.5, 1);
        try {
            surprise(round);
        } catch (IllegalStateException expected) {
            sink = Math.fma(sink, 0.5, 1);
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        for (int i = 0; i < 20000; i++)
            round(i);
        small(5, arguments);
        // One more word on the stack gives the second call the other alignment.
        sink = loopA() + Math.fma(sink, 0.5, 1);
        sink = arguments.length + (int) (loopB() + Math.fma(sink, 0.5, 1));

        Thread thread = new Thread() {
            public void run() {
                new Tree().walk(10);
            }
        };
        thread.start();
        thread.join();
    }
}
