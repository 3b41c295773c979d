/** Shows what a call gave. judge/checks/calls reads these lines. */
final class LabcheckShow {
    interface Value { Object get() throws Exception; }
    interface Action { void run() throws Exception; }

    private static final java.util.List<Object> ARGUMENTS = new java.util.ArrayList<>();

    private LabcheckShow() {}

    static void say(String line) { System.out.print(line + "\n"); }

    static void value(String label, Object value) { say("◀ " + label + " " + show(value)); }

    /** The compiler picks this one unless the call returns nothing. */
    static void result(Value call) { action(() -> value("returns", call.get())); }

    static void result(Action call) { action(call); }

    private static void action(Action call) {
        try {
            call.run();
        } catch (Exception error) {
            thrown(error);
        }
    }

    static void thrown(Exception error) {
        java.util.StringJoiner kinds = new java.util.StringJoiner(" < ");
        for (Class<?> kind = error.getClass(); kind != Throwable.class; kind = kind.getSuperclass()) kinds.add(kind.getSimpleName());
        say("◀ raises " + kinds + (error.getMessage() == null ? "" : ": " + show(error.getMessage())));
    }

    /** An array or a collection that is made for the call, and that it may change. */
    static <T> T watch(T argument) {
        ARGUMENTS.add(argument);
        value("argument " + ARGUMENTS.size() + " is", argument);
        return argument;
    }

    static void end() {
        for (int at = 0; at < ARGUMENTS.size(); at++) value("argument " + (at + 1) + " ends as", ARGUMENTS.get(at));
    }

    private static String show(Object value) {
        if (value instanceof Float && Float.isFinite((Float) value)) return value + "f";
        if (value == null || value instanceof Number || value instanceof Boolean || value instanceof Enum) return "" + value;
        if (value instanceof CharSequence || value instanceof Character) {
            return "\"" + value.toString().replace("\\", "\\\\").replace("\"", "\\\"").replace("\r", "").replace("\n", "\\n") + "\"";
        }
        java.util.List<String> items = new java.util.ArrayList<>();
        if (value.getClass().isArray()) {
            for (int at = 0; at < java.lang.reflect.Array.getLength(value); at++) items.add(show(java.lang.reflect.Array.get(value, at)));
        } else if (value instanceof java.util.Collection) {
            for (Object item : (java.util.Collection<?>) value) items.add(show(item));
        } else if (value instanceof java.util.Map) {
            for (java.util.Map.Entry<?, ?> item : ((java.util.Map<?, ?>) value).entrySet()) items.add(show(item.getKey()) + ": " + show(item.getValue()));
        } else {
            return value.getClass().getName().startsWith("java.time.") || value instanceof java.util.Optional ? show(value.toString()) : "<object>";
        }
        if (!(value instanceof java.util.Set || value instanceof java.util.Map)) return "[" + String.join(", ", items) + "]";
        java.util.Collections.sort(items);
        return "{" + String.join(", ", items) + "}";
    }
}
