import java.io.File;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.graalvm.visualvm.lib.jfluid.heap.FieldValue;
import org.graalvm.visualvm.lib.jfluid.heap.GCRoot;
import org.graalvm.visualvm.lib.jfluid.heap.Heap;
import org.graalvm.visualvm.lib.jfluid.heap.HeapFactory;
import org.graalvm.visualvm.lib.jfluid.heap.Instance;
import org.graalvm.visualvm.lib.jfluid.heap.JavaClass;
import org.graalvm.visualvm.lib.jfluid.heap.JavaFrameGCRoot;
import org.graalvm.visualvm.lib.jfluid.heap.ObjectArrayInstance;
import org.graalvm.visualvm.lib.jfluid.heap.ObjectFieldValue;
import org.graalvm.visualvm.lib.jfluid.heap.PrimitiveArrayInstance;
import org.graalvm.visualvm.lib.jfluid.heap.ThreadObjectGCRoot;

/** Prints what VisualVM's library finds in a dump of Subject. */
public class Analyse {
    static Heap heap;

    static JavaClass type(String name) {
        return heap.getJavaClassByName(name);
    }

    static Instance only(String name) {
        return type(name).getInstances().get(0);
    }

    static Instance field(Instance object, String name) {
        return (Instance) object.getValueOfField(name);
    }

    static Instance statik(String holder, String name) {
        return (Instance) type(holder).getValueOfStaticField(name);
    }

    static String show(Instance object) {
        if (object == null) {
            return "null";
        }
        String name = object.getJavaClass().getName();
        if (object instanceof PrimitiveArrayInstance array) {
            return name + array.getValues();
        }
        if (object instanceof ObjectArrayInstance array) {
            return name + array.getValues().stream().map(Analyse::show).toList();
        }
        JavaClass described = heap.getJavaClassByID(object.getInstanceId());
        return described != null ? "class " + described.getName()
                : name.equals("java.lang.String") ? show(field(object, "value")) : name;
    }

    /** Leaves out the fields that a VM adds. */
    static String show(List<FieldValue> values) {
        TreeMap<String, String> shown = new TreeMap<>();
        for (FieldValue value : values) {
            shown.put(value.getField().getName(),
                    value instanceof ObjectFieldValue object ? show(object.getInstance()) : value.getValue());
        }
        shown.keySet().removeIf(name -> name.startsWith("<"));
        return shown.toString();
    }

    static Instance rootOf(Instance object) {
        while (object != null && !object.isGCRoot()) {
            object = object.getNearestGCRootPointer();
        }
        return object;
    }

    static void showFrameThatHolds(Instance object) {
        for (GCRoot root : heap.getGCRoots(rootOf(object))) {
            if (root instanceof JavaFrameGCRoot local) {
                ThreadObjectGCRoot thread = local.getThreadGCRoot();
                StackTraceElement[] trace = thread.getStackTrace();
                System.out.println("local of " + trace[local.getFrameNumber()] + " under " + trace[0].getClassName()
                        + "." + trace[0].getMethodName() + " in " + show(field(thread.getInstance(), "name")));
                return;
            }
        }
        System.out.println("in no frame");
    }

    /** What must be the same in a dump by java. */
    static void describe() {
        System.out.println(show(only("Subject$Values").getFieldValues()));
        System.out.println(show(type("Subject$Values").getStaticFieldValues()));
        System.out.println(type("Subject$Values").getSuperClass().getName());
        for (String name : List.of("Subject$Values", "Subject$Plugin", "java.lang.String", "Subject$Base[][]")) {
            System.out.println(name + " by " + show(type(name).getClassLoader()));
        }
        for (String name : List.of("Link", "Local", "Lock", "Dead", "Plugin", "PluginLoader")) {
            List<Instance> all = type("Subject$" + name).getInstances();
            System.out.println(name + " " + all.size() + " " + (!all.isEmpty() && rootOf(all.get(0)) != null));
        }
        System.out.println("statics of a plugin are held: " + (rootOf(statik("Subject$Plugin", "DATA")) != null));
        showFrameThatHolds(only("Subject$Local"));
        TreeSet<String> kinds = new TreeSet<>();
        heap.getGCRoots().forEach(root -> kinds.add(root.getKind()));
        System.out.println(kinds.containsAll(List.of(GCRoot.STICKY_CLASS, GCRoot.THREAD_OBJECT, GCRoot.JAVA_FRAME)));
        System.out.println(heap.getSystemProperties().getProperty("java.specification.version"));
    }

    static boolean dangles(List<FieldValue> values) {
        return values.stream().anyMatch(value -> value instanceof ObjectFieldValue object
                && object.getInstance() == null && !value.getValue().equals("0"));
    }

    static List<Instance> targets(List<FieldValue> values) {
        return values.stream().map(value -> value instanceof ObjectFieldValue object ? object.getInstance() : null).toList();
    }

    /** The objects and classes that the roots lead to, by weak references too. */
    static Set<Long> reachable() {
        Set<Long> seen = new HashSet<>();
        List<Instance> work = new ArrayList<>();
        heap.getGCRoots().forEach(root -> work.add(Objects.requireNonNull(root.getInstance())));
        while (!work.isEmpty()) {
            Instance object = work.remove(work.size() - 1);
            if (object == null || !seen.add(object.getInstanceId())) {
                continue;
            }
            JavaClass described = heap.getJavaClassByID(object.getInstanceId());
            work.add(heap.getInstanceByID(object.getJavaClass().getJavaClassId()));
            work.addAll(object instanceof ObjectArrayInstance array ? array.getValues()
                    : targets(described != null ? described.getStaticFieldValues() : object.getFieldValues()));
        }
        return seen;
    }

    /** Prints nothing if every reference leads somewhere and, in a dump of live objects, they have paths to roots. */
    static void audit(boolean isLive) {
        Set<Long> reachable = reachable();
        int unheld = 0;
        for (JavaClass type : heap.getAllClasses()) {
            if (type.getName().startsWith("atoll") || dangles(type.getStaticFieldValues())) {
                System.out.println("bad class " + type.getName());
            }
            for (Instance object : type.getInstances()) {
                unheld += reachable.contains(object.getInstanceId()) ? 0 : 1;
                if (dangles(object.getFieldValues())) {
                    System.out.println("bad instance of " + type.getName());
                }
            }
        }
        if (heap.getGCRoots(only("Subject$Lock")).stream().noneMatch(root -> root.getKind().equals(GCRoot.MONITOR_USED))) {
            System.out.println("no monitor");
        }
        // A template keeps the few objects that an isolate has no more use for.
        if (isLive && unheld > reachable.size() / 200) {
            System.out.println(unheld + " objects have no root");
        }
    }

    static void retained() {
        Instance service = statik("Subject", "service");
        System.out.println("object\tstatic field Subject$Cache.entries\t" + statik("Subject$Cache", "entries").getRetainedSize());
        System.out.println("object\tstatic field Subject.twins\t" + statik("Subject", "twins").getRetainedSize());
        System.out.println("object\tfield Subject$Service.orders\t" + field(service, "orders").getRetainedSize());
        System.out.println("object\tfield Subject$Service.users\t" + field(service, "users").getRetainedSize());
        System.out.println("object\tfield Subject$Local.load\t" + field(only("Subject$Local"), "load").getRetainedSize());
        System.out.println("object\tstatic field Subject.chain\t" + statik("Subject", "chain").getRetainedSize());
        for (String name : List.of("Subject$Service", "Subject$Twins", "Subject$Link", "java.util.ArrayList")) {
            System.out.println("class\t" + name + "\t" + type(name).getRetainedSizeByClass());
        }
    }

    public static void main(String[] args) throws Exception {
        heap = HeapFactory.createHeap(new File(args[args.length - 1]));
        for (String question : List.of(args).subList(0, args.length - 1)) {
            switch (question) {
                case "describe" -> describe();
                case "audit" -> audit(true);
                case "retained" -> retained();
                case "dead" -> {
                    audit(false);
                    System.out.println(type("Subject$Dead").getInstancesCount());
                }
                case "hoard" -> showFrameThatHolds(only("Subject$Hoard"));
                default -> throw new IllegalArgumentException(question);
            }
        }
    }
}
