package labcheck;

import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Stands in for every generator of the JDK. Each call takes one scripted draw, and scales it.
 * Methods have no @Override, since older JDKs lack some of them.
 */
public class Random extends java.util.Random {
    private static final long serialVersionUID = 1;

    private final java.util.Random own;

    public Random() {
        this(Run.current.entropy.nextLong());
    }

    public Random(long seed) {
        own = new java.util.Random(seed);
        Run.current.noteSeed();
    }

    public synchronized void setSeed(long seed) {
        // The superclass calls this before `own` is there.
        if (own == null) return;
        own.setSeed(seed);
        Run.current.noteSeed();
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) throw new IllegalArgumentException(otherwise);
    }

    public double nextDouble() {
        long[] point = Run.current.scripted();
        if (point != null) return (double) point[0] / point[1];
        double value = own.nextDouble();
        Run.current.noteDraw((long) (value * Run.FINEST), Run.FINEST);
        return value;
    }

    public long nextLong(long bound) {
        require(bound > 0, "bound must be positive");
        long[] point = Run.current.scripted();
        if (point != null) return bound / point[1] * point[0] + bound % point[1] * point[0] / point[1];
        if (bound >= Run.FINEST) return Math.min(bound - 1, (long) (nextDouble() * bound));
        int value = own.nextInt((int) bound);
        Run.current.noteDraw(value, bound);
        return value;
    }

    /** K modulo N, and in the K-th N-th of the positive range, as C's rand() is steered. */
    private static long whole(long[] point, long most) {
        long k = point[0], n = point[1], part = most / n;
        if (k == 0 || n == Run.FINEST) return k * (part + 1);
        long middle = part * k + part / 2, value = middle - middle % n + k;
        return value <= most ? value : value - n;
    }

    public int nextInt() {
        long[] point = Run.current.scripted();
        if (point != null) return (int) whole(point, Integer.MAX_VALUE);
        int value = own.nextInt();
        Run.current.noteDraw(Math.abs((long) value) % Run.FINEST, Run.FINEST);
        return value;
    }

    public long nextLong() {
        long[] point = Run.current.scripted();
        if (point != null) return whole(point, Long.MAX_VALUE);
        long value = own.nextLong();
        Run.current.noteDraw(value >>> 33, Run.FINEST);
        return value;
    }

    public long nextLong(long origin, long bound) {
        require(origin < bound, "bound must be greater than origin");
        return bound - origin > 0 ? origin + nextLong(bound - origin) : (long) nextDouble(origin, bound);
    }

    public double nextDouble(double bound) {
        require(bound > 0 && Double.isFinite(bound), "bound must be finite and positive");
        return nextDouble(0, bound);
    }

    public double nextDouble(double origin, double bound) {
        require(origin < bound, "bound must be greater than origin");
        return Math.min(origin + nextDouble() * (bound - origin), Math.nextDown(bound));
    }

    protected int next(int bits) { return (int) nextLong(1L << bits); }
    public int nextInt(int bound) { return (int) nextLong(bound); }
    public int nextInt(int origin, int bound) { return (int) nextLong(origin, bound); }
    public boolean nextBoolean() { return nextLong(2) == 1; }
    public float nextFloat() { return nextFloat(1); }
    public float nextFloat(float bound) { return Math.min((float) nextDouble(bound), Math.nextDown(bound)); }
    public float nextFloat(float origin, float bound) {
        return Math.min((float) nextDouble(origin, bound), Math.nextDown(bound));
    }
    public double nextExponential() { return -Math.log(1 - nextDouble()); }
    public double nextGaussian(double mean, double spread) { return mean + spread * nextGaussian(); }

    /** Tukey's lambda approximation of the normal quantile, so that one draw is enough. */
    public double nextGaussian() {
        double p = Math.max(nextDouble(), 1e-6);
        return 4.91 * (Math.pow(p, 0.14) - Math.pow(1 - p, 0.14));
    }

    public void nextBytes(byte[] bytes) {
        for (int at = 0; at < bytes.length; at++) bytes[at] = (byte) nextLong(256);
    }

    public IntStream ints() { return IntStream.generate(this::nextInt); }
    public IntStream ints(long size) { return ints().limit(size); }
    public IntStream ints(int origin, int bound) { return IntStream.generate(() -> nextInt(origin, bound)); }
    public IntStream ints(long size, int origin, int bound) { return ints(origin, bound).limit(size); }
    public LongStream longs() { return LongStream.generate(this::nextLong); }
    public LongStream longs(long size) { return longs().limit(size); }
    public LongStream longs(long origin, long bound) { return LongStream.generate(() -> nextLong(origin, bound)); }
    public LongStream longs(long size, long origin, long bound) { return longs(origin, bound).limit(size); }
    public DoubleStream doubles() { return DoubleStream.generate(this::nextDouble); }
    public DoubleStream doubles(long size) { return doubles().limit(size); }
    public DoubleStream doubles(double origin, double bound) {
        return DoubleStream.generate(() -> nextDouble(origin, bound));
    }
    public DoubleStream doubles(long size, double origin, double bound) { return doubles(origin, bound).limit(size); }

    public static final class ThreadLocal extends Random {
        private static final long serialVersionUID = 1;

        public static ThreadLocal current() { return (ThreadLocal) Run.current.shared(); }
    }

    public static final class Splittable extends Random {
        private static final long serialVersionUID = 1;

        public Splittable() {}
        public Splittable(long seed) { super(seed); }
        public Splittable split() { return new Splittable(); }
    }

    public static class Secure extends Random {
        private static final long serialVersionUID = 1;

        public Secure() {}
        public Secure(byte[] seed) {}
        public static Secure getInstanceStrong() { return new Secure(); }
        public static Secure getInstance(String algorithm) { return new Secure(); }
        public static Secure getInstance(String algorithm, String provider) { return new Secure(); }
        public static byte[] getSeed(int length) { return new Secure().generateSeed(length); }
        // A seed only adds to a SecureRandom's entropy.
        public void setSeed(byte[] seed) {}
        public synchronized void setSeed(long seed) {}
        public String getAlgorithm() { return "NativePRNG"; }

        public byte[] generateSeed(int length) {
            byte[] seed = new byte[length];
            Run.current.entropy.nextBytes(seed);
            return seed;
        }
    }
}
