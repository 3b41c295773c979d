package labcheck;

/** The draws, the clock and the entropy of one run. */
final class Run {
    static final long FINEST = 1L << 31;
    static final long SECOND = 1_000_000_000L;
    private static final int MOST_NOTES = 2000;

    static volatile Run current;

    /** Thrown to unwind a program whose run is over. */
    static final class Over extends Error {
        private static final long serialVersionUID = 1;
    }

    final java.util.Random entropy;
    volatile boolean isOver;
    private final long[] script;
    private final java.util.Random pace;
    private int nextDraw, drawsNoted, seedsNoted, readings;
    private long nanoseconds;
    private Random shared;

    Run(String draws, long clock, long seed) {
        String[] numbers = draws.isEmpty() ? new String[0] : draws.replace('/', ',').split(",");
        script = new long[numbers.length];
        for (int at = 0; at < script.length; at++) script[at] = Long.parseLong(numbers[at]);
        entropy = new java.util.Random(seed);
        pace = new java.util.Random(entropy.nextLong());
        nanoseconds = clock * SECOND + pace.nextInt(500_000_000);
    }

    /** The next scripted K and N, or null when the program keeps its own randomness. */
    synchronized long[] scripted() {
        if (script.length == 0) return null;
        long[] point = {script[nextDraw], script[nextDraw + 1]};
        nextDraw = (nextDraw + 2) % script.length;
        noteDraw(point[0], point[1]);
        return point;
    }

    synchronized void noteDraw(long k, long n) {
        if (isOver || drawsNoted == MOST_NOTES) return;
        drawsNoted++;
        Launcher.note("draw " + k + "/" + n);
    }

    synchronized void noteSeed() {
        if (isOver || seedsNoted == MOST_NOTES) return;
        seedsNoted++;
        Launcher.note("seed");
    }

    /** The generator behind Math.random, and behind any call that names none. */
    synchronized Random shared() {
        if (shared == null) shared = new Random.ThreadLocal();
        return shared;
    }

    synchronized void pass(long length) {
        nanoseconds += length;
        readings = 0;
    }

    synchronized void passTyping() {
        pass(2 * SECOND + pace.nextInt(3_000_000) * 1000L);
    }

    /** Slowly at first, as in a real loop; then fast, so that a busy wait is soon over. */
    synchronized long now() {
        return nanoseconds += ++readings < 1000 ? 1000 + pace.nextInt(20_000) : SECOND / 1000;
    }

    /** Ends the run from inside: nothing that the program does from here on is seen. */
    Over end() {
        System.out.flush();
        isOver = true;
        return new Over();
    }
}
