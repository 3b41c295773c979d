import java.util.*;
import javax.lang.model.element.*;
import javax.lang.model.util.*;
import javax.tools.ToolProvider;

/** Prints Java's rows of src/build/additions.txt. Run it with the newest JDK: java Additions.java */
public class Additions {
    static final int OLDEST = 11;
    static final List<String> PACKAGES = List.of("java.io", "java.lang", "java.math", "java.nio.file", "java.text",
        "java.time", "java.util", "java.util.concurrent", "java.util.random", "java.util.regex", "java.util.stream");

    public static void main(String[] none) {
        int newest = Runtime.version().feature();
        Map<String, Set<String>> lasting = names(newest), before = names(OLDEST);
        for (int release = OLDEST + 1; release <= newest; release++) {
            Map<String, Set<String>> now = names(release);
            for (String owner : now.keySet()) {
                // The members of a new class need no row.
                if (!before.containsKey(owner) && !PACKAGES.contains(owner)) continue;
                Set<String> added = new TreeSet<>(now.get(owner));
                added.removeAll(before.getOrDefault(owner, Set.of()));
                added.retainAll(lasting.getOrDefault(owner, Set.of()));
                added.removeIf(name -> name.contains("/") && added.contains(name.split("/")[0]));
                if (!added.isEmpty()) System.out.println("java " + release + " " + owner + " " + String.join(" ", added));
            }
            before = now;
        }
    }

    /** The classes of each package, and the members of each class. A method is there as NAME/ARITY too. */
    static Map<String, Set<String>> names(int release) {
        var task = ToolProvider.getSystemJavaCompiler().getTask(null, null, null, List.of("--release", "" + release), null, null);
        Elements library = ((com.sun.source.util.JavacTask) task).getElements();
        Map<String, Set<String>> names = new TreeMap<>();
        for (String name : PACKAGES) {
            PackageElement found = library.getPackageElement(library.getModuleElement("java.base"), name);
            if (found == null) continue;
            List<TypeElement> types = ElementFilter.typesIn(found.getEnclosedElements());
            names.put(name, publicNames(types));
            for (TypeElement type : types) {
                if (isPublic(type)) names.put(type.toString(), publicNames(library.getAllMembers(type)));
            }
        }
        return names;
    }

    static Set<String> publicNames(List<? extends Element> elements) {
        Set<String> names = new TreeSet<>();
        for (Element element : elements) {
            if (!isPublic(element) || element.getKind() == ElementKind.CONSTRUCTOR) continue;
            names.add(element.getSimpleName().toString());
            if (element instanceof ExecutableElement method) names.add(method.getSimpleName() + "/" + method.getParameters().size());
        }
        return names;
    }

    static boolean isPublic(Element element) { return element.getModifiers().contains(Modifier.PUBLIC); }
}
