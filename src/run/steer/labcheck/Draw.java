package labcheck;

import java.lang.StackWalker.StackFrame;
import java.util.Iterator;
import java.util.function.Function;
import java.util.stream.Stream;

/** One random call. Unless it is scripted, the program's own generator gives its value. */
final class Draw {
    static final long FINEST = 1L << 31;

    /** N is 0 unless it is scripted. */
    long k, n;
    /** The end of its note, or null if it is not to be logged. */
    String call;

    boolean isScripted() { return n != 0; }

    /** Just above K/N, so that rounding cannot take a multiple of it below a whole number. */
    double fraction() {
        double exact = (double) k / n;
        return k == 0 || n == FINEST ? exact : Math.nextUp(Math.nextUp(exact));
    }

    long below(long bound) { return bound / n * k + bound % n * k / n; }

    /** K modulo N, and in the K-th N-th of the positive range, as C's rand() is steered. */
    long whole(long most) {
        long part = most / n;
        if (k == 0 || n == FINEST) return k * (part + 1);
        long middle = part * k + part / 2, value = middle - middle % n + k;
        return value <= most ? value : value - n;
    }

    void log(long value, long values) {
        if (call == null) return;
        if (values > FINEST) log((double) value / values);
        else Run.current.noteDraw(value + "/" + values + " " + call);
    }

    void log(double fraction) { log(Math.min((long) (fraction * FINEST), FINEST - 1), FINEST); }

    /** A hash of the student's innermost calls. */
    static int site() { return Site.WALKER.walk(new Site()); }

    /** No lambda, since the first one in a JVM is slow. */
    private static final class Site implements Function<Stream<StackFrame>, Integer> {
        static final StackWalker WALKER = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
        static final int DEPTH = 4;

        @Override public Integer apply(Stream<StackFrame> stack) {
            int hash = 0, depth = 0;
            for (Iterator<StackFrame> frames = stack.iterator(); depth < DEPTH && frames.hasNext(); ) {
                StackFrame frame = frames.next();
                if (!Launcher.isStudents(frame.getDeclaringClass())) continue;
                int method = 31 * frame.getClassName().hashCode() + frame.getMethodName().hashCode();
                hash = ((hash + method) * 0x9e3779b1 + frame.getLineNumber()) * 0x85ebca6b + frame.getByteCodeIndex();
                hash *= 0xc2b2ae35;
                depth++;
            }
            return hash;
        }
    }
}
