package labcheck;

import java.io.BufferedReader;
import java.io.InputStreamReader;

/** The draws, the clock and the entropy of one run. */
final class Run {
    static final long SECOND = 1_000_000_000L;
    private static final int MOST_NOTES = 2000, MOST_HELD = 64;

    static volatile Run current;

    /** Thrown to unwind a program whose run is over. */
    static final class Over extends Error {
        private static final long serialVersionUID = 1;
    }

    final java.util.Random entropy;
    final boolean mutesErrors;
    volatile boolean isOver;
    private final long[] script, heldSites;
    private final java.util.Random pace;
    private int nextDraw, drawsNoted, drawsHeld, seedsNoted, readings;
    private long nanoseconds;
    private Random shared;
    private BufferedReader lines;

    Run(String steering) {
        String[] fields = steering.replace("!", "").split(" ", -1);
        mutesErrors = steering.startsWith("!");
        long seed = Long.parseLong(fields[1]), salt = Long.parseLong(fields[2]);
        heldSites = numbers(fields[3]);
        script = numbers(fields[4].replace('/', ','));
        entropy = new java.util.Random(seed);
        pace = new java.util.Random(entropy.nextLong());
        if (salt != 0) entropy.setSeed(seed ^ salt);
        nanoseconds = Long.parseLong(fields[0]) * SECOND + pace.nextInt(500_000_000);
    }

    private static long[] numbers(String list) {
        String[] items = list.isEmpty() ? new String[0] : list.split(",");
        long[] numbers = new long[items.length];
        for (int at = 0; at < items.length; at++) numbers[at] = Long.parseLong(items[at]);
        return numbers;
    }

    /** Begins a call for one of `bound` outcomes, or 0 if it does not say. A scripted one is logged here. */
    synchronized Draw draw(long bound) {
        Draw draw = new Draw();
        boolean isLogged = drawsNoted < MOST_NOTES;
        long site = isLogged || heldSites.length > 0 ? Draw.site() & 0xffffffffL : 0;
        for (long held : heldSites) {
            if (held != site) continue;
            if (drawsHeld < MOST_HELD) {
                drawsHeld++;
                draw.n = 1;
            }
            return draw;
        }
        if (isLogged) draw.call = site + " " + bound;
        if (script.length > 0) {
            draw.k = script[nextDraw];
            draw.n = script[nextDraw + 1];
            nextDraw = (nextDraw + 2) % script.length;
            draw.log(draw.k, draw.n);
        }
        return draw;
    }

    synchronized void noteDraw(String fields) {
        drawsNoted++;
        if (!isOver) Launcher.note("draw " + fields);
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

    /** The reader behind IO.readln. */
    synchronized BufferedReader lines() {
        if (lines == null) lines = new BufferedReader(new InputStreamReader(System.in));
        return lines;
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
