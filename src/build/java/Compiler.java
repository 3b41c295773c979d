package labcheck;

import java.io.*;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import javax.tools.*;

/**
 * javac, kept warm. For each byte on standard error it compiles the files that `names` lists, which
 * are saved as 0, 1, 2..., and writes NAME.class. No student's code runs here, nothing of theirs is
 * on a search path, and each request has a compiler context of its own.
 */
public final class Compiler {
    private static final List<String> OPTIONS = List.of("-proc:none", "-g:source,lines", "-XDstringConcat=inline");

    private Compiler() {}

    public static void main(String[] none) throws IOException {
        InputStream requests = new FileInputStream(FileDescriptor.err);
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        StandardJavaFileManager library = javac.getStandardFileManager(null, Locale.ROOT, StandardCharsets.UTF_8);
        library.setLocation(StandardLocation.CLASS_PATH, List.of());
        while (requests.read() >= 0) {
            List<Source> sources = new ArrayList<>();
            for (String name : Files.readAllLines(Path.of("names"))) {
                sources.add(new Source(name, Files.readString(Path.of("" + sources.size()))));
            }
            List<String> options = new ArrayList<>(OPTIONS);
            options.addAll(Files.readAllLines(Path.of("options")));
            boolean built = javac.getTask(null, new Output(library), Compiler::report, options, null, sources).call();
            System.out.flush();
            Launcher.note(built ? "built" : "refused");
        }
    }

    /** In the form of GCC's messages. */
    private static void report(Diagnostic<? extends JavaFileObject> found) {
        if (!(found.getSource() instanceof Source) || found.getKind() == Diagnostic.Kind.NOTE) return;
        Source source = (Source) found.getSource();
        int at = (int) Math.min(Math.max(found.getPosition(), 0), source.text.length());
        String before = source.text.substring(source.text.lastIndexOf('\n', at - 1) + 1, at);
        int column = before.length() + 1;
        String kind = found.getKind() == Diagnostic.Kind.ERROR ? "error" : "warning";
        String message = found.getMessage(Locale.ROOT).replaceAll("\\s*\n\\s*", "; ").replaceAll(" +", " ");
        long line = Math.max(found.getLineNumber(), 1);
        System.out.println(source.name + ":" + line + ":" + column + ": " + kind + ": " + message);
    }

    private static URI uri(String name) {
        return new File("/", name).toURI();
    }

    private static final class Source extends SimpleJavaFileObject {
        final String name, text;

        Source(String name, String text) {
            super(uri(name), Kind.SOURCE);
            this.name = name;
            this.text = text;
        }

        @Override public CharSequence getCharContent(boolean ignoreErrors) { return text; }

        /** An LMS renames files, so any class may be in any file. */
        @Override public boolean isNameCompatible(String className, Kind kind) {
            return !className.endsWith("-info") || name.endsWith(className + ".java");
        }
    }

    private static final class Output extends ForwardingJavaFileManager<JavaFileManager> {
        Output(JavaFileManager library) { super(library); }

        @Override public JavaFileObject getJavaFileForOutput(Location at, String name, JavaFileObject.Kind kind, FileObject near) {
            return new SimpleJavaFileObject(uri(name), kind) {
                @Override public OutputStream openOutputStream() throws IOException {
                    return new FileOutputStream(name + ".class");
                }
            };
        }
    }
}
