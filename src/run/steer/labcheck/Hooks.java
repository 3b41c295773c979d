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
    public static Random create(Object factory) { return new Random(); }
    public static Random create(Object factory, byte[] seed) throws ReflectiveOperationException {
        return new Random(0, factory.getClass().getMethod("create", byte[].class).invoke(factory, (Object) seed));
    }
    public static Random create(Object factory, long seed) throws ReflectiveOperationException {
        return new Random(0, factory.getClass().getMethod("create", long.class).invoke(factory, seed));
    }
    public static UUID uuid() { return new UUID(Run.current.entropy.nextLong(), Run.current.entropy.nextLong()); }

    /** The library keeps one reader for the life of the JVM, which would belong to the first run. */
    public static String readln() throws IOException { return Run.current.lines().readLine(); }
    public static String readln(String prompt) throws IOException {
        System.out.print(prompt);
        System.out.flush();
        return readln();
    }

    public static long nanoTime() { return Run.current.now(); }
    public static long currentTimeMillis() { return nanoTime() / 1_000_000; }
    public static Instant instant() { return Instant.ofEpochSecond(0, nanoTime()); }
    public static Clock clock() { return clock(ZoneOffset.UTC); }
    public static Clock clock(ZoneId zone) { return new Pinned(zone); }
    public static ZonedDateTime zonedDateTime() { return ZonedDateTime.now(clock()); }
    public static ZonedDateTime zonedDateTime(ZoneId zone) { return ZonedDateTime.now(clock(zone)); }
    public static OffsetDateTime offsetDateTime() { return OffsetDateTime.now(clock()); }
    public static OffsetDateTime offsetDateTime(ZoneId zone) { return OffsetDateTime.now(clock(zone)); }
    public static OffsetTime offsetTime() { return OffsetTime.now(clock()); }
    public static OffsetTime offsetTime(ZoneId zone) { return OffsetTime.now(clock(zone)); }
    public static LocalDateTime localDateTime() { return LocalDateTime.now(clock()); }
    public static LocalDateTime localDateTime(ZoneId zone) { return LocalDateTime.now(clock(zone)); }
    public static LocalDate localDate() { return LocalDate.now(clock()); }
    public static LocalDate localDate(ZoneId zone) { return LocalDate.now(clock(zone)); }
    public static LocalTime localTime() { return LocalTime.now(clock()); }
    public static LocalTime localTime(ZoneId zone) { return LocalTime.now(clock(zone)); }
    public static Year year() { return Year.now(clock()); }
    public static Year year(ZoneId zone) { return Year.now(clock(zone)); }
    public static YearMonth yearMonth() { return YearMonth.now(clock()); }
    public static YearMonth yearMonth(ZoneId zone) { return YearMonth.now(clock(zone)); }
    public static MonthDay monthDay() { return MonthDay.now(clock()); }
    public static MonthDay monthDay(ZoneId zone) { return MonthDay.now(clock(zone)); }
    public static Calendar calendar() { return atNow(Calendar.getInstance()); }
    public static Calendar calendar(TimeZone zone) { return atNow(Calendar.getInstance(zone)); }
    public static Calendar calendar(Locale locale) { return atNow(Calendar.getInstance(locale)); }
    public static Calendar calendar(TimeZone zone, Locale locale) { return atNow(Calendar.getInstance(zone, locale)); }

    static Calendar atNow(Calendar calendar) {
        calendar.setTimeInMillis(currentTimeMillis());
        return calendar;
    }

    public static void sleep(long milliseconds) { sleep(milliseconds, 0); }
    public static void sleep(Duration length) { sleep(Math.max(0, length.toMillis())); }
    public static void sleep(TimeUnit unit, long length) { sleep(Math.max(0, unit.toMillis(length))); }

    public static void sleep(long milliseconds, int nanoseconds) {
        if (milliseconds < 0) throw new IllegalArgumentException("timeout value is negative");
        if (Run.current.isOver) throw new Run.Over();
        while (milliseconds >= DAY && !Thread.currentThread().isInterrupted()) LockSupport.park();
        Run.current.pass(milliseconds * 1_000_000 + nanoseconds);
    }

    public static void exit(int status) {
        if (!Run.current.isOver) Launcher.note("exit " + status);
        throw Run.current.end();
    }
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

    private static final class Pinned extends Clock {
        private final ZoneId zone;

        Pinned(ZoneId zone) { this.zone = zone; }

        @Override public ZoneId getZone() { return zone; }
        @Override public Clock withZone(ZoneId other) { return new Pinned(other); }
        @Override public Instant instant() { return Hooks.instant(); }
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
