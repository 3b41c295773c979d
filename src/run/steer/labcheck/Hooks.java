package labcheck;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.*;
import java.util.*;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** What a student's calls are pointed at; redirect.rs has the list. A receiver comes first. */
public final class Hooks {
    /** Nobody waits this long for a program, so such a sleep blocks it. */
    private static final long DAY = 24 * 3600 * 1000;

    private Hooks() {}

    public static double random() { return Run.current.shared().nextDouble(); }
    public static void shuffle(List<?> list) { Collections.shuffle(list, Run.current.shared()); }
    public static Random generator() { return new Random(); }
    public static Random generator(String algorithm) { return new Random(); }
    public static UUID uuid() { return new UUID(Run.current.entropy.nextLong(), Run.current.entropy.nextLong()); }

    public static long nanoTime() { return Run.current.now(); }
    public static long currentTimeMillis() { return nanoTime() / 1_000_000; }
    public static Date date() { return new Date(currentTimeMillis()); }
    public static Instant instant() { return Instant.ofEpochSecond(0, nanoTime()); }
    public static ZonedDateTime zonedDateTime() { return instant().atZone(ZoneOffset.UTC); }
    public static LocalDateTime localDateTime() { return zonedDateTime().toLocalDateTime(); }
    public static LocalDate localDate() { return zonedDateTime().toLocalDate(); }
    public static LocalTime localTime() { return zonedDateTime().toLocalTime(); }
    public static Year year() { return Year.from(localDate()); }

    public static Calendar calendar() {
        Calendar calendar = Calendar.getInstance();
        calendar.setTime(date());
        return calendar;
    }

    /** Called at the head of each method and loop, once the program has run away; see loops.rs. */
    public static void lap() {
        if (Launcher.isUnwanted()) throw new Run.Over();
    }

    public static void sleep(long milliseconds) { sleep(milliseconds, 0); }
    public static void sleep(Duration length) { sleep(Math.max(0, length.toMillis())); }
    public static void sleep(TimeUnit unit, long length) { sleep(Math.max(0, unit.toMillis(length))); }

    public static void sleep(long milliseconds, int nanoseconds) {
        if (milliseconds < 0) throw new IllegalArgumentException("timeout value is negative");
        lap();
        while (milliseconds >= DAY && !Thread.currentThread().isInterrupted()) LockSupport.park();
        Run.current.pass(milliseconds * 1_000_000 + nanoseconds);
    }

    public static void exit(int status) { throw Run.current.end(); }
    public static void exit(Runtime runtime, int status) { exit(status); }

    public static Process start(ProcessBuilder builder) throws IOException {
        return isQuiet(builder.command().get(0)) ? new Finished() : builder.start();
    }

    public static Process exec(Runtime runtime, String command) throws IOException {
        return exec(runtime, command.trim().split("\\s+"));
    }

    public static Process exec(Runtime runtime, String[] command) throws IOException {
        return start(new ProcessBuilder(command));
    }

    private static boolean isQuiet(String program) {
        return Launcher.quietCommands.contains(program.toLowerCase(Locale.ROOT).replace(".exe", ""));
    }

    private static final class Finished extends Process {
        @Override public OutputStream getOutputStream() { return OutputStream.nullOutputStream(); }
        @Override public InputStream getInputStream() { return InputStream.nullInputStream(); }
        @Override public InputStream getErrorStream() { return InputStream.nullInputStream(); }
        @Override public int waitFor() { return 0; }
        @Override public int exitValue() { return 0; }
        @Override public void destroy() {}
    }
}
