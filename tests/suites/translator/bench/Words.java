import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/** Maps, strings and sorting, for the simulator's benchmark. */
public class Words {
    public static void main(String[] arguments) {
        Map<String, Integer> counts = new HashMap<>();
        for (long i = 0; i < 8000000; i++) {
            String word = "w" + Long.toHexString(i * 2654435761L % 50021);
            counts.merge(word, word.length(), Integer::sum);
        }
        System.out.println(new TreeMap<>(counts).lastEntry());
    }
}
