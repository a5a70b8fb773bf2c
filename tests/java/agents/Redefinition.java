// options: -Djdk.attach.allowAttachSelf
// modes: int comp deopt every verify
// tags: sanitize
import static kit.Edit.*;
import static support.Show.*;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Supplier;
import kit.Agent;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AnnotationNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldNode;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodNode;

/** What redefineClasses changes, what it leaves, and what it refuses. */
public class Redefinition {
    @Retention(RetentionPolicy.RUNTIME)
    @Target({ElementType.TYPE, ElementType.METHOD, ElementType.FIELD, ElementType.PARAMETER, ElementType.TYPE_USE})
    @interface Mark {
        String value();

        long number() default 7;
    }

    interface Named {
        default String greeting() {
            return "old".concat(" default ").concat(hidden());
        }

        private String hidden() {
            return "old";
        }
    }

    static class Base {
        protected String inherited() {
            return "base";
        }
    }

    @Mark("class")
    static class Subject extends Base implements Named {
        static final List<String> LOG = new ArrayList<>(List.of("initialised"));
        static long calls;
        @Mark("field")
        private final String born;

        Subject() {
            born = "old";
        }

        static synchronized String ofClass() {
            return "old".concat(" " + ++calls + LOG + Thread.holdsLock(Subject.class));
        }

        @Mark("method")
        public String ofInstance(@Mark("parameter") int unused) {
            return String.join(" ", "old", born, super.inherited(), secret(), new Peer().secret);
        }

        private String secret() {
            return "old";
        }

        Supplier<String> lambda() {
            return () -> String.join(" ", "old", born);
        }

        static String around(Callable<?> middle) throws Exception {
            String before = "old";
            middle.call();
            System.gc();
            return String.join(" ", before, "old", new Subject().born, where().toString());
        }

        static StackTraceElement where() {
            return new Throwable().getStackTrace()[0];
        }

        static Object trace() {
            return List.of("old", new Throwable(), StackWalker.getInstance().walk(frames -> frames.findFirst()).get());
        }
    }

    static class Peer {
        private String secret = "peer";
    }

    static class Child extends Subject {}

    static class Late {
        static final String VALUE = String.valueOf("old");
    }

    static class Failure extends RuntimeException {
        Failure() {
            super("old");
        }
    }

    static class Broken {
        static int value = Integer.parseInt("x");
    }

    record Pair(int left) {}

    static Instrumentation agent;

    static byte[] saying(Class<?> type, String word) {
        return replace(bytesOf(type), "old", word);
    }

    static void callsOfEveryKind() throws Throwable {
        Subject subject = new Child();
        Supplier<String> lambda = subject.lambda();
        Supplier<String> reference = Subject::ofClass;
        MethodHandle handle = MethodHandles.lookup()
                .findVirtual(Subject.class, "ofInstance", MethodType.methodType(String.class, int.class));
        Method reflected = Subject.class.getMethod("ofInstance", int.class);
        for (String word : List.of("old", "new", "newer", "old")) {
            byte[] reordered = edit(saying(Subject.class, word), node -> Collections.reverse(node.methods));
            agent.redefineClasses(new ClassDefinition(Subject.class, reordered),
                    new ClassDefinition(Named.class, saying(Named.class, word)));
            print(word, Subject.ofClass(), subject.ofInstance(0), subject.greeting(), new Subject().born);
            print("made earlier", lambda.get(), reference.get(), (String) handle.invokeExact(subject, 0));
            print("reflected", reflected.invoke(subject, 0), subject.lambda().get());
        }
        Agent.redefine(Late.class, saying(Late.class, "new"));
        print("initialiser", Late.VALUE);
        Agent.redefine(Failure.class, saying(Failure.class, "new"));
        print("throwable", new Failure().getMessage(), new Failure().getStackTrace()[0].getMethodName());
    }

    static byte[] shifted(String word, int lines) {
        return edit(saying(Subject.class, word), node -> node.methods.forEach(method -> method.instructions.forEach(each -> {
            if (each instanceof LineNumberNode line) {
                line.line += lines;
            }
        })));
    }

    static void framesAndLines() throws Exception {
        for (String word : List.of("first", "second")) {
            print("running", Subject.around(() -> {
                Agent.redefine(Subject.class, shifted(word, 1000 * word.length()));
                return null;
            }));
        }
        List<?> trace = (List<?>) Subject.trace();
        print("traces", trace.get(0), ((Throwable) trace.get(1)).getStackTrace()[0], trace.get(2));
        trace = (List<?>) Subject.trace();
        Agent.redefine(Subject.class, bytesOf(Subject.class));
        System.gc();
        print("of a version that is gone", ((Throwable) trace.get(1)).getStackTrace()[0].getMethodName(),
                ((StackWalker.StackFrame) trace.get(2)).toStackTraceElement().getMethodName());
    }

    static void remark(List<? extends AnnotationNode> marks, String word) {
        marks.get(0).values = List.of("value", word, "number", (long) word.length() << 40);
    }

    static void annotations() throws Exception {
        List<Method> earlier = new ArrayList<>();
        for (String word : List.of("one", "three")) {
            earlier.add(Subject.class.getMethod("ofInstance", int.class));
            Agent.redefine(Subject.class, edit(bytesOf(Subject.class), node -> {
                MethodNode method = method(node, "ofInstance");
                remark(node.visibleAnnotations, word + " class");
                remark(node.fields.get(2).visibleAnnotations, word + " field");
                remark(method.visibleAnnotations, word + " method");
                remark(method.visibleParameterAnnotations[0], word + " parameter");
                remark(method.visibleTypeAnnotations, word + " type");
                method.exceptions = List.of("java/io/IOException");
            }));
            Method inherited = Child.class.getMethod("ofInstance", int.class);
            for (Object mark : List.of(Subject.class.getAnnotations()[0], inherited.getAnnotations()[0],
                    Subject.class.getDeclaredField("born").getAnnotations()[0], inherited.getParameterAnnotations()[0][0],
                    inherited.getAnnotatedReturnType().getAnnotations()[0])) {
                print("mark", ((Mark) mark).value(), ((Mark) mark).number());
            }
            print("throws", (Object) inherited.getExceptionTypes());
        }
        earlier.forEach(method -> print("reflected earlier", method.getAnnotation(Mark.class).value()));
    }

    static void refuse(String label, Class<?> type, Consumer<ClassNode> change) {
        attempt(label, () -> Agent.redefine(type, edit(bytesOf(type), change)));
    }

    static void refusals() throws Exception {
        int abstractMethod = Opcodes.ACC_PRIVATE | Opcodes.ACC_STATIC | Opcodes.ACC_NATIVE;
        refuse("more fields", Subject.class, node -> node.fields.add(new FieldNode(0, "more", "I", null, null)));
        refuse("field order", Subject.class, node -> Collections.reverse(node.fields));
        refuse("field flags", Subject.class, node -> node.fields.get(1).access |= Opcodes.ACC_VOLATILE);
        refuse("more methods", Subject.class, node -> node.methods.add(new MethodNode(abstractMethod, "m", "()V", null, null)));
        refuse("fewer methods", Subject.class, node -> node.methods.remove(method(node, "where")));
        refuse("method flags", Subject.class, node -> method(node, "where").access |= Opcodes.ACC_PUBLIC);
        refuse("class flags", Subject.class, node -> node.access |= Opcodes.ACC_PUBLIC);
        refuse("interfaces", Subject.class, node -> node.interfaces.clear());
        refuse("superclass", Subject.class, node -> node.superName = "java/lang/Object");
        refuse("nest host", Subject.class, node -> node.nestHostClass = null);
        refuse("components", Pair.class, node -> node.recordComponents.get(0).name = "right");
        refuse("name", Subject.class, node -> node.name = "Other");
        refuse("order of a nest", Redefinition.class, node -> Collections.reverse(node.nestMembers));
        thrownBy("truncated", () -> Agent.redefine(Subject.class, java.util.Arrays.copyOf(bytesOf(Subject.class), 99)));
        thrownBy("empty", () -> Agent.redefine(Subject.class, new byte[0]));
        thrownBy("too new", () -> Agent.redefine(Subject.class, edit(bytesOf(Subject.class), node -> node.version = 99)));
        byte[] unsound = edit(bytesOf(Peer.class), node -> node.methods.get(0).instructions.insert(new InsnNode(Opcodes.POP)));
        thrownBy("all or nothing", () -> agent.redefineClasses(
                new ClassDefinition(Subject.class, saying(Subject.class, "never")), new ClassDefinition(Peer.class, unsound)));
        print("unchanged", new Subject().born);

        Runnable hidden = () -> {};
        for (Class<?> type : List.of(int.class, String[].class, hidden.getClass(), Object.class)) {
            print("modifiable", agent.isModifiableClass(type));
            attempt("retransform", () -> agent.retransformClasses(type));
        }
        thrownBy("null", () -> agent.retransformClasses(Subject.class, null));
        thrownBy("failed class", () -> Broken.value++);
        attempt("retransform it", () -> agent.retransformClasses(Broken.class));
        attempt("redefine it", () -> Agent.redefine(Broken.class, bytesOf(Broken.class)));

        refuse("to native", Subject.class, node -> {
            method(node, "where").access |= Opcodes.ACC_NATIVE;
            method(node, "where").instructions.clear();
        });
        thrownBy("unbound", Subject::where);
        Instrumentation weak = Agent.attach("Can-Redefine-Classes: no");
        print("supports", weak.isRedefineClassesSupported(), weak.isRetransformClassesSupported(),
                weak.isNativeMethodPrefixSupported());
    }

    public static void main(String[] args) throws Throwable {
        agent = Agent.attach();
        callsOfEveryKind();
        framesAndLines();
        annotations();
        refusals();
    }
}
