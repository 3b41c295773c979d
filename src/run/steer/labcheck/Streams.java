package labcheck;

import java.io.*;
import java.nio.charset.StandardCharsets;

/** The standard streams of one run. Closing them leaves the terminal open for the next. */
final class Streams {
    private static final FileInputStream KEYBOARD = new FileInputStream(FileDescriptor.in);
    private static final FileOutputStream SCREEN = new FileOutputStream(FileDescriptor.out);

    private Streams() {}

    static void install(Run run) {
        System.setIn(new BufferedInputStream(new Keyboard(run)));
        System.setOut(screen(run));
        System.setErr(run.mutesErrors ? new PrintStream(OutputStream.nullOutputStream()) : screen(run));
    }

    private static PrintStream screen(Run run) {
        return new PrintStream(new BufferedOutputStream(new Screen(run)), true, StandardCharsets.UTF_8);
    }

    private static final class Keyboard extends InputStream {
        private final Run run;

        Keyboard(Run run) { this.run = run; }

        @Override public int available() throws IOException { return KEYBOARD.available(); }

        @Override public int read() throws IOException {
            byte[] one = new byte[1];
            return read(one, 0, 1) < 1 ? -1 : one[0] & 0xff;
        }

        @Override public int read(byte[] bytes, int from, int most) throws IOException {
            if (run.isOver) throw new Run.Over();
            int count = KEYBOARD.read(bytes, from, most);
            // labcheck's line for "stop here".
            if (count == 3 && bytes[from] == 1 && bytes[from + 1] == 2) throw run.end();
            run.passTyping();
            return count;
        }
    }

    private static final class Screen extends OutputStream {
        private final Run run;

        Screen(Run run) { this.run = run; }

        @Override public void write(int value) throws IOException { write(new byte[] {(byte) value}, 0, 1); }

        @Override public void write(byte[] bytes, int from, int count) throws IOException {
            if (run.isOver) throw new Run.Over();
            SCREEN.write(bytes, from, count);
        }
    }
}
