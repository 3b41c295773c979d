package labcheck;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.Map;

/** A generator of the JDK that the program seeded. It is called by name: its methods vary with the JDK. */
final class Seeded {
    private static final Map<Class<?>, Map<String, Method[]>> METHODS = new HashMap<>();

    final Object generator;
    private Map<String, Method[]> methods;

    Seeded(Object generator) { this.generator = generator; }

    /** What the method returns, or null if this JDK lacks it. */
    Number call(String name, Object... args) {
        if (methods == null) methods = methodsOf(generator.getClass());
        Method[] overloads = methods.get(name);
        if (overloads == null || overloads[args.length] == null) return null;
        try {
            Object value = overloads[args.length].invoke(generator, args);
            return value instanceof Boolean ? Integer.valueOf((Boolean) value ? 1 : 0) : (Number) value;
        } catch (ReflectiveOperationException error) {
            throw new IllegalArgumentException(error.getCause());
        }
    }

    /** By name and number of parameters. */
    private static synchronized Map<String, Method[]> methodsOf(Class<?> type) {
        Map<String, Method[]> found = METHODS.get(type);
        if (found != null) return found;
        METHODS.put(type, found = new HashMap<>());
        try {
            // Most of the classes behind this are closed to reflection.
            type = Class.forName("java.util.random.RandomGenerator");
        } catch (ClassNotFoundException beforeJava17) {
            // The few generators of those JDKs are public.
        }
        for (Method method : type.getMethods()) {
            if (!method.getName().startsWith("next") || Modifier.isStatic(method.getModifiers())) continue;
            found.putIfAbsent(method.getName(), new Method[3]);
            found.get(method.getName())[method.getParameterCount()] = method;
        }
        return found;
    }
}
