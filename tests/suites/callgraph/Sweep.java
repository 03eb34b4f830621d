/** Reads one byte in each cache line of 16 MiB, as many times as its argument says. */
public class Sweep {
    public static void main(String[] arguments) {
        byte[] memory = new byte[1 << 24];
        int sum = 0;

        java.util.Arrays.fill(memory, (byte) 1);
        for (int round = Integer.parseInt(arguments[0]); round > 0; round--)
            for (int i = 0; i < memory.length; i += 64)
                sum += memory[i];
        System.out.println(sum);
    }
}
