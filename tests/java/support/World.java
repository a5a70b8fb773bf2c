package support;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;

/** A class loader that defines classes from {@link Assembler} text when they are first asked for. */
public class World extends ClassLoader {
    private final Map<String, byte[]> classes = new HashMap<>();
    private final Map<String, ClassLoader> imports = new HashMap<>();
    private boolean logging;
    private int snippets;

    public World(String text) {
        this("world", World.class.getClassLoader(), text);
    }

    public World(String name, ClassLoader parent, String text) {
        super(name, parent);
        add(text);
    }

    /** Makes more classes available, or replaces those that are not loaded yet. */
    public final World add(String text) {
        classes.putAll(Assembler.assemble(text));
        return this;
    }

    /** Has another loader answer for this class. */
    public World borrow(String name, ClassLoader from) {
        imports.put(name, from);
        return this;
    }

    /** From now on, prints each request for a class that the parent does not have. */
    public World logRequests() {
        logging = true;
        return this;
    }

    /** Looks among its own classes first. */
    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve)
            throws ClassNotFoundException {
        Class<?> loaded = findLoadedClass(name);
        if (loaded != null) {
            return loaded;
        } else if (imports.containsKey(name)) {
            return imports.get(name).loadClass(name);
        }
        return classes.containsKey(name) ? findClass(name) : super.loadClass(name, resolve);
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        if (logging) {
            Show.print("  asked for", name);
        }
        byte[] bytes = classes.get(name);
        if (bytes == null) {
            throw new ClassNotFoundException(name);
        }
        return defineClass(name, bytes, 0, bytes.length);
    }

    /** Calls the public static method "p.Class.name", and throws what it throws. */
    public Object call(String member, Object... arguments) throws Throwable {
        int dot = member.lastIndexOf('.');
        for (Method method : loadClass(member.substring(0, dot)).getMethods()) {
            if (method.getName().equals(member.substring(dot + 1))) {
                try {
                    return method.invoke(null, arguments);
                } catch (InvocationTargetException e) {
                    throw e.getCause();
                }
            }
        }
        throw new NoSuchMethodException(member);
    }

    /** Prints the outcome of {@link #call}, and returns it as text. */
    public String showCall(String label, String member, Object... arguments) {
        String outcome = outcome(member, arguments);
        Show.print(label, outcome);
        return outcome;
    }

    /** Runs the instructions in a new class, and prints what they return or throw, or "ok". */
    public void run(String label, String code) {
        showCall(label, snippet(code));
    }

    /** As {@link #run}, but twice: a link that worked or failed must do the same again. */
    public void link(String label, String code) {
        String member = snippet(code);
        String first = showCall(label, member);
        String second = outcome(member);
        if (!second.equals(first)) {
            Show.print("  and again", second);
        }
    }

    /** Puts the instructions in a new class, and returns the member to {@link #call}. */
    public String snippet(String code) {
        String name = "Caller".concat(Integer.toString(++snippets));
        add(String.join("", "public class ", name, "\npublic static run()Object {", code,
                code.strip().endsWith("areturn") ? "}" : ", ldc \"ok\", areturn }"));
        return name.concat(".run");
    }

    private String outcome(String member, Object... arguments) {
        try {
            return Show.stable(String.valueOf(call(member, arguments)));
        } catch (Throwable thrown) {
            return "threw ".concat(Show.describe(thrown));
        }
    }

    // The targets of the "print" instruction.

    public static void print(Object value) {
        Show.print("  printed", new Object[] {value});
    }

    public static void print(int value) {
        print((Object) value);
    }

    public static void print(long value) {
        print((Object) value);
    }

    public static void print(float value) {
        print((Object) value);
    }

    public static void print(double value) {
        print((Object) value);
    }
}
