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
    private static final Map<String, byte[]> CLASSES = new HashMap<>();

    static List<String> quietCommands;

    private Launcher() {}

    public static void main(String[] settings) throws Exception {
        quietCommands = Arrays.asList(settings[1].split(","));
        DataInputStream requests = new DataInputStream(new FileInputStream(FileDescriptor.err));
        Properties properties = System.getProperties();
        ThreadGroup group = new Threads();
        while (true) {
            note("done");
            byte[] request = new byte[requests.readInt()];
            requests.readFully(request);
            String[] fields = new String(request, StandardCharsets.UTF_8).split("\0", -1);
            Run run = Run.current = new Run(fields[0], Long.parseLong(fields[1]), Long.parseLong(fields[2]));

            // What a program can change outside its own classes.
            Locale.setDefault(Locale.US);
            TimeZone.setDefault(null);
            System.setProperties((Properties) properties.clone());
            Thread.setDefaultUncaughtExceptionHandler(null);
            Streams.install(run);

            Thread main = new Main(group, settings[0], Arrays.copyOfRange(fields, 3, fields.length - 1));
            main.start();
            // A thread that lives on would leak into the next run, so the JVM goes with it.
            if (!awaitEnd(run, main, group)) Runtime.getRuntime().halt(0);
        }
    }

    static void note(String text) {
        try {
            NOTES.write((text + "\n").getBytes(StandardCharsets.UTF_8));
        } catch (IOException labcheckIsGone) {
            Runtime.getRuntime().halt(0);
        }
    }

    /** Waits as the JVM would before it exits. Says whether every thread has ended. */
    private static boolean awaitEnd(Run run, Thread main, ThreadGroup group) throws InterruptedException {
        for (Thread thread = main; thread != null; thread = keepsAlive(group)) {
            while (thread.isAlive()) {
                boolean wasOver = run.isOver;
                thread.join(50);
                if (wasOver && thread.isAlive()) return false;
            }
        }
        return group.activeCount() == 0;
    }

    private static Thread keepsAlive(ThreadGroup group) {
        Thread[] threads = new Thread[group.activeCount() + 8];
        for (int at = group.enumerate(threads); at-- > 0; ) {
            if (threads[at].isAlive() && !threads[at].isDaemon()) return threads[at];
        }
        return null;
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
            String place = "";
            for (StackTraceElement frame : error.getStackTrace()) {
                if (place.isEmpty() && Loader.NAME.equals(frame.getClassLoaderName())) {
                    place = "line " + frame.getLineNumber() + " of " + frame.getFileName();
                }
            }
            // Where the stack runs out depends on what has been compiled by then.
            if (error instanceof StackOverflowError) place = "";
            String message = error.getMessage() == null ? "" : error.getMessage().replaceAll("\\s+", " ");
            note("crash " + error.getClass().getSimpleName() + "\t" + message + "\t" + place);
        }
    }

    private static final class Main extends Thread {
        private final String mainClass;
        private final String[] args;

        Main(ThreadGroup group, String mainClass, String[] args) {
            super(group, null, "main", 8 << 20);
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
