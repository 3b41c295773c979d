package labcheck;

import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Stands in for every generator of the JDK. Each call takes one scripted draw, and scales it.
 * Without one, a generator that the program seeded gives what the real one would.
 * Methods have no @Override, since older JDKs lack some of them.
 */
public class Random extends java.util.Random {
    private static final long serialVersionUID = 1;

    private final java.util.Random own;
    /** Null until the program gives a seed. */
    private transient Seeded seeded;

    public Random() {
        own = new java.util.Random(Run.current.entropy.nextLong());
        Run.current.noteSeed();
    }

    public Random(long seed) { this(seed, null); }

    /** `real` is the generator that this stands in for, unless that is a plain Random. */
    Random(long seed, Object real) {
        own = new java.util.Random(seed);
        seeded = new Seeded(real == null ? own : real);
        Run.current.noteSeed();
    }

    public synchronized void setSeed(long seed) {
        // The superclass calls this before `own` is there.
        if (own == null) return;
        own.setSeed(seed);
        seeded = new Seeded(own);
        Run.current.noteSeed();
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) throw new IllegalArgumentException(otherwise);
    }

    /** Whether `own` gives the right numbers for the methods that every JDK has. */
    private boolean isPlain() { return seeded == null || seeded.generator == own; }

    /** What the real method gives, if the draw is left to a seeded generator that has one. */
    private Number real(Draw draw, String name, Object... args) {
        return seeded == null || draw.isScripted() ? null : seeded.call(name, args);
    }

    private double fraction(Draw draw) {
        if (draw.isScripted()) return draw.fraction();
        double value = isPlain() ? own.nextDouble() : seeded.call("nextDouble").doubleValue();
        draw.log(value);
        return value;
    }

    private long below(Draw draw, long bound) {
        if (draw.isScripted()) return draw.below(bound);
        if (bound >= Draw.FINEST) return Math.min(bound - 1, (long) (fraction(draw) * bound));
        int value = isPlain() ? own.nextInt((int) bound) : seeded.call("nextInt", (int) bound).intValue();
        draw.log(value, bound);
        return value;
    }

    private long between(long origin, long bound, String name, Object... args) {
        long size = bound - origin;
        Draw draw = Run.current.draw(Math.max(size, 0));
        Number real = real(draw, name, args);
        if (real == null && size > 0) return origin + below(draw, size);
        if (real == null) return (long) (origin + fraction(draw) * ((double) bound - origin));
        if (size > 0) draw.log(real.longValue() - origin, size);
        else draw.log((real.doubleValue() - origin) / ((double) bound - origin));
        return real.longValue();
    }

    public double nextDouble() { return fraction(Run.current.draw(0)); }

    public int nextInt() {
        Draw draw = Run.current.draw(0);
        if (draw.isScripted()) return (int) draw.whole(Integer.MAX_VALUE);
        int value = isPlain() ? own.nextInt() : seeded.call("nextInt").intValue();
        draw.log(Math.abs((long) value) % Draw.FINEST, Draw.FINEST);
        return value;
    }

    public long nextLong() {
        Draw draw = Run.current.draw(0);
        if (draw.isScripted()) return draw.whole(Long.MAX_VALUE);
        long value = isPlain() ? own.nextLong() : seeded.call("nextLong").longValue();
        draw.log(value >>> 33, Draw.FINEST);
        return value;
    }

    public int nextInt(int bound) {
        require(bound > 0, "bound must be positive");
        return (int) below(Run.current.draw(bound), bound);
    }

    public long nextLong(long bound) {
        require(bound > 0, "bound must be positive");
        return between(0, bound, "nextLong", bound);
    }

    public int nextInt(int origin, int bound) {
        require(origin < bound, "bound must be greater than origin");
        return (int) between(origin, bound, "nextInt", origin, bound);
    }

    public long nextLong(long origin, long bound) {
        require(origin < bound, "bound must be greater than origin");
        return between(origin, bound, "nextLong", origin, bound);
    }

    public double nextDouble(double bound) {
        require(bound > 0 && Double.isFinite(bound), "bound must be finite and positive");
        return nextDouble(0, bound);
    }

    public double nextDouble(double origin, double bound) {
        require(origin < bound, "bound must be greater than origin");
        return Math.min(origin + nextDouble() * (bound - origin), Math.nextDown(bound));
    }

    public float nextFloat() {
        Draw draw = Run.current.draw(0);
        Number real = real(draw, "nextFloat");
        if (real != null) {
            draw.log(real.doubleValue());
            return real.floatValue();
        }
        double exact = fraction(draw);
        float value = (float) exact;
        boolean fellBelow = draw.isScripted() && draw.n != Draw.FINEST && value < exact;
        return Math.min(fellBelow ? Math.nextUp(value) : value, Math.nextDown(1f));
    }

    public float nextFloat(float bound) {
        require(bound > 0 && Float.isFinite(bound), "bound must be finite and positive");
        return nextFloat(0, bound);
    }

    public float nextFloat(float origin, float bound) {
        require(origin < bound, "bound must be greater than origin");
        return Math.min(origin + nextFloat() * (bound - origin), Math.nextDown(bound));
    }

    protected int next(int bits) { return bits == 32 ? nextInt() : (int) below(Run.current.draw(1L << bits), 1L << bits); }
    public boolean nextBoolean() { return (isPlain() ? nextInt(2) : between(0, 2, "nextBoolean")) == 1; }
    public double nextGaussian() { return gaussian(0, 1); }
    public double nextGaussian(double mean, double spread) { return gaussian(mean, spread, mean, spread); }

    /** Approximations of the normal quantile (Tukey's) and of its inverse, so that one draw is enough. */
    private double gaussian(double mean, double spread, Object... args) {
        Draw draw = Run.current.draw(0);
        Number real = real(draw, "nextGaussian", args);
        if (real != null) {
            draw.log(1 / (1 + Math.exp(-1.702 * (real.doubleValue() - mean) / spread)));
            return real.doubleValue();
        }
        double p = Math.max(fraction(draw), 1e-6);
        return mean + spread * (4.91 * (Math.pow(p, 0.14) - Math.pow(1 - p, 0.14)));
    }

    public double nextExponential() {
        Draw draw = Run.current.draw(0);
        Number real = real(draw, "nextExponential");
        if (real == null) return -Math.log(1 - fraction(draw));
        draw.log(1 - Math.exp(-real.doubleValue()));
        return real.doubleValue();
    }

    public void nextBytes(byte[] bytes) {
        if (seeded != null) seeded.call("nextBytes", (Object) bytes);
        for (int at = 0; at < bytes.length; at++) {
            Draw draw = Run.current.draw(256);
            if (seeded == null || draw.isScripted()) bytes[at] = (byte) below(draw, 256);
            else draw.log(bytes[at] & 0xff, 256);
        }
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
        public Splittable(long seed) { super(seed, new java.util.SplittableRandom(seed)); }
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
