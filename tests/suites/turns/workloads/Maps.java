// Two threads fill hash maps, for long enough to be compiled. Arguments: the work, and idle steps.
import java.util.HashMap;

public class Maps {
    static volatile long sink;

    static long fill(int rounds) {
        long total = 0;
        for (int round = 0; round < rounds; round++) {
            HashMap<Integer, String> map = new HashMap<>();
            for (int i = 0; i < 10000; i++)
                map.put(i * 31 + round, Integer.toString(i));
            for (String text : map.values())
                total += text.length();
        }
        return total;
    }

    public static void main(String[] arguments) throws InterruptedException {
        int work = Integer.parseInt(arguments[0]);
        for (int i = Integer.parseInt(arguments[1]); i > 0; i--)
            sink += i;
        Thread other = new Thread() {
            public void run() {
                sink = fill(work);
            }
        };
        other.start();
        long total = fill(work);
        other.join();
        System.out.println(total + sink);
    }
}
