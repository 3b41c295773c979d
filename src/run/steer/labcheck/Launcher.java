package labcheck;

import java.io.*;
import java.lang.reflect.*;
import java.nio.charset.StandardCharsets;
import java.util.*;

/**
 * Runs one student's program again and again, each time with fresh classes and streams.
 * Standard error is a socket: requests come in on it, and notes go out.
 */
public final class Launcher {
    private static final FileOutputStream NOTES = new FileOutputStream(FileDescriptor.err);
    private static final DataInputStream REQUESTS = new DataInputStream(new FileInputStream(FileDescriptor.err));
    private static final Map<String, byte[]> CLASSES = new HashMap<>();
    /** Sent in place of a request's length to end a run. jvm.rs knows it too. */
    private static final int END_RUN = -1;
    private static final ThreadGroup GROUP = new Threads();

    static List<String> quietCommands;

    private Launcher() {}

    public static void main(String[] settings) throws Exception {
        quietCommands = Arrays.asList(settings[1].split(","));
        Properties properties = System.getProperties();
        while (true) {
            note("done");
            int length;
            // The run may have ended by itself just before it was told to.
            do length = REQUESTS.readInt(); while (length == END_RUN);
            byte[] request = new byte[length];
            REQUESTS.readFully(request);
            String[] fields = new String(request, StandardCharsets.UTF_8).split("\0", -1);
            Run run = Run.current = new Run(fields[0]);

            // What a program can change outside its own classes.
            Locale.setDefault(Locale.US);
            TimeZone.setDefault(null);
            System.setProperties((Properties) properties.clone());
            Thread.setDefaultUncaughtExceptionHandler(null);
            Streams.install(run);

            Thread main = new Main(settings[0], Arrays.copyOfRange(fields, 1, fields.length - 1));
            main.start();
            // A thread that lives on would leak into the next run, so the JVM goes with it.
            if (!awaitEnd(run, main)) Runtime.getRuntime().halt(0);
        }
    }

    static void note(String text) {
        try {
            NOTES.write((text + "\n").getBytes(StandardCharsets.UTF_8));
        } catch (IOException labcheckIsGone) {
            Runtime.getRuntime().halt(0);
        }
    }

    /** Waits as the JVM would before it exits. Says whether no thread can go on. */
    private static boolean awaitEnd(Run run, Thread main) throws InterruptedException, IOException {
        for (Thread thread = main; thread != null; thread = keepsAlive()) {
            for (int grace = 20; thread.isAlive(); thread.join(5)) {
                if (run.isOver && grace-- == 0) return false;
                if (REQUESTS.available() > 0 && REQUESTS.readInt() == END_RUN) run.isOver = true;
            }
        }
        return GROUP.activeCount() == 0;
    }

    static boolean isStudents(Class<?> type) { return type.getClassLoader() instanceof Loader; }

    private static StackTraceElement studentsPlace(StackTraceElement[] stack) {
        for (StackTraceElement frame : stack) {
            if (Loader.NAME.equals(frame.getClassLoaderName())) return frame;
        }
        return null;
    }

    private static Thread keepsAlive() {
        for (Thread thread : threads()) {
            if (thread.isAlive() && !thread.isDaemon()) return thread;
        }
        return null;
    }

    private static Thread[] threads() {
        Thread[] threads = new Thread[GROUP.activeCount() + 8];
        return Arrays.copyOf(threads, GROUP.enumerate(threads));
    }

    private static final class Threads extends ThreadGroup {
        /** Given up when the heap is full, so that the crash can still be told. */
        private byte[] reserve = new byte[256 * 1024];

        Threads() { super("main"); }

        @Override public void uncaughtException(Thread thread, Throwable error) {
            if (error instanceof OutOfMemoryError) reserve = null;
            while ((error instanceof InvocationTargetException || error instanceof ExceptionInInitializerError)
                    && error.getCause() != null) {
                error = error.getCause();
            }
            if (Run.current.isOver) return;
            // Where the stack runs out depends on what has been compiled by then.
            StackTraceElement frame = error instanceof StackOverflowError ? null : studentsPlace(error.getStackTrace());
            String place = frame == null ? "" : "line " + frame.getLineNumber() + " of " + frame.getFileName();
            String message = error.getMessage() == null ? "" : error.getMessage().replaceAll("\\s+", " ");
            note("crash " + error.getClass().getSimpleName() + "\t" + message + "\t" + place);
        }
    }

    private static final class Main extends Thread {
        private final String mainClass;
        private final String[] args;

        Main(String mainClass, String[] args) {
            super(GROUP, null, "main", 8 << 20);
            this.mainClass = mainClass;
            this.args = args;
            setContextClassLoader(new Loader());
        }

        @Override public void run() {
            try {
                Class<?> program = Class.forName(mainClass, true, getContextClassLoader());
                Method main;
                try {
                    main = program.getDeclaredMethod("main", String[].class);
                } catch (NoSuchMethodException takesNoArguments) {
                    main = program.getDeclaredMethod("main");
                }
                main.setAccessible(true);
                Object receiver = null;
                if (!Modifier.isStatic(main.getModifiers())) {
                    Constructor<?> constructor = program.getDeclaredConstructor();
                    constructor.setAccessible(true);
                    receiver = constructor.newInstance();
                }
                main.invoke(receiver, main.getParameterCount() == 0 ? new Object[0] : new Object[] {args});
            } catch (Throwable error) {
                getThreadGroup().uncaughtException(this, error);
            }
        }
    }

    private static final class Loader extends ClassLoader {
        static final String NAME = "student";

        Loader() { super(NAME, Launcher.class.getClassLoader()); }

        @Override protected Class<?> findClass(String name) throws ClassNotFoundException {
            byte[] bytes = CLASSES.get(name);
            if (bytes == null) {
                try (InputStream file = new FileInputStream("../bin/classes/" + name + ".class")) {
                    CLASSES.put(name, bytes = file.readAllBytes());
                } catch (IOException missing) {
                    throw new ClassNotFoundException(name);
                }
            }
            return defineClass(name, bytes, 0, bytes.length);
        }
    }
}
