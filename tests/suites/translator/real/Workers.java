import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** Threads, the JIT and the collector; and null pointers and a full stack, which HotSpot finds by faults. */
public class Workers {
    static int recurse(int depth) {
        return recurse(depth + 1) + 1;
    }

    static int lengthOf(String text) {
        try {
            return text.length();
        } catch (NullPointerException error) {
            return -1;
        }
    }

    public static void main(String[] arguments) {
        var sums = new ConcurrentHashMap<Integer, Long>();
        IntStream.range(0, 100000).parallel().forEach(i ->
            sums.merge(i % 7, (long) lengthOf(i % 25000 == 24999 ? null : "n" + i), Long::sum));
        System.gc();
        try {
            recurse(0);
        } catch (StackOverflowError error) {
            System.out.println(sums);
        }
    }
}
