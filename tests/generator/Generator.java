import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Writes the program for a seed: a class that Runner steps, whose result hashes all that it computed. */
final class Generator {
    static final int VIRTUAL_COST = 15;

    private static final int STEP_COST = 350;
    private static final int LOOP_COST = 120;

    private static final String TEMPLATE = """
            public class %s implements java.util.function.IntToLongFunction {
            static long hash;
            static int clock;
            %s
            interface Op {
            int apply(int x);
            default int twice(int x) { return apply(apply(x)); }
            }
            static class Failure extends RuntimeException {
            final int code;
            Failure(int code) { super(null, null, false, false); this.code = code; }
            }
            static class Late {
            static int value = (int) (hash ^= clock);
            }
            static class Node implements Op {
            int value;
            Node next;
            %s
            }
            static class Leaf extends Node {
            Leaf(int x) { super(~x); }
            %s
            }
            record Other(int value) implements Op {
            %s
            }
            %s
            public long applyAsLong(int step) {
            %s
            return hash;
            }
            }
            """;

    private final Context c;
    private final Expressions e;

    private Generator(long seed) {
        c = new Context(seed);
        e = new Expressions(c);
    }

    static String className(long seed) {
        return "P" + seed;
    }

    static String source(long seed) {
        return indent(new Generator(seed).program(className(seed)));
    }

    private String program(String name) {
        String statics = statics();
        StringBuilder node = new StringBuilder(fields()), leaf = new StringBuilder();
        node.append(apply());
        leaf.append(apply());
        String other = apply();
        c.methods.add(new Context.Method(Type.OP, "apply", Type.INT, List.of(Type.INT), VIRTUAL_COST));
        c.methods.add(new Context.Method(Type.OP, "twice", Type.INT, List.of(Type.INT), 2 * VIRTUAL_COST));
        for (int i = c.below(3); i >= 0; i--) {
            Context.Method virtual = signature(Type.NODE, 2 * VIRTUAL_COST);
            node.append(method(c.oneIn(5) ? "synchronized " : "", virtual, 1));
            leaf.append(c.oneIn(3) ? "" : method("", virtual, 1));
            c.methods.add(virtual);
        }

        StringBuilder methods = new StringBuilder();
        for (int cost : new int[] {VIRTUAL_COST, 2 * VIRTUAL_COST, STEP_COST / 4}) {
            Context.Method helper = signature(null, cost);
            methods.append(method(c.oneIn(10) ? "static synchronized " : "static ", helper, 1));
            c.methods.add(helper);
        }
        Context.Method often = signature(null, STEP_COST), seldom = signature(null, LOOP_COST);
        methods.append(method("static ", often, 1)).append(method("static ", seldom, Runner.STEPS));
        return TEMPLATE.formatted(name, statics, node, leaf, other, methods, step(often, seldom));
    }

    /** The initial values need no other static, so that initialising the class cannot fail. */
    private String statics() {
        StringBuilder code = new StringBuilder();
        List<Context.Variable> statics = new ArrayList<>();
        for (int i = 0; i < 12; i++) {
            Type type = i == 0 ? Type.INT : i < 4 ? c.pick(Type.ARRAYS) : c.anyType();
            Context.Variable variable = new Context.Variable(c.newName("s"), type, i > 0 && c.oneIn(3));
            code.append("static %s%s = %s;\n".formatted(variable.isFinal() ? "final " : c.oneIn(8) ? "volatile " : "",
                    variable.declaration(), safely(type)));
            statics.add(variable);
        }
        c.statics.addAll(statics);
        return code.toString();
    }

    private String safely(Type type) {
        String value;
        do {
            value = e.fresh(type);
        } while (value.contains("+ -1"));
        return value;
    }

    private String fields() {
        StringBuilder code = new StringBuilder(), sum = new StringBuilder("value"), start = new StringBuilder();
        c.fields.add(new Context.Variable("value", Type.INT, false));
        c.fields.add(new Context.Variable("next", Type.NODE, false));
        for (int i = c.below(5); i >= 0; i--) {
            Context.Variable field = new Context.Variable(c.newName("f"), c.pick(Type.NUMBERS), false);
            code.append(c.oneIn(10) ? "volatile " : "").append(field.declaration()).append(";\n");
            sum.append(" + 7 * ").append(field.type().observe(field.name()));
            start.append(c.oneIn(2) ? "" : field.name() + " += x;\n");
            c.fields.add(field);
        }
        return code + "Node(int x) {\nvalue = x;\n" + start + "}\n"
                + "final long sum() { return " + sum + " + (next == null ? 0 : next.value); }\n";
    }

    private String apply() {
        return method("public ", new Context.Method(Type.OP, "apply", Type.INT, List.of(Type.INT), VIRTUAL_COST), 1);
    }

    /** Now and then there are more parameters than registers. */
    private Context.Method signature(Type receiver, int cost) {
        List<Type> parameters = new ArrayList<>(List.of(Type.INT));
        for (int i = c.oneIn(6) ? 7 + c.below(12) : c.below(4); i > 0; i--) {
            parameters.add(c.below(parameters.size() + 1), c.anyType());
        }
        return new Context.Method(receiver, c.newName("m"), c.anyType(), parameters, cost);
    }

    private String method(String modifiers, Context.Method method, int loopCount) {
        c.locals = new ArrayList<>();
        c.cost = 0;
        c.budget = method.cost();
        String parameters = method.parameters().stream().map(type -> c.declare(type, c.oneIn(4)).declaration())
                .collect(Collectors.joining(", "));
        if (method.receiver() != null) {
            c.locals.add(new Context.Variable("value", Type.INT, true));
        }
        if (method.receiver() == Type.NODE) {
            c.locals.add(new Context.Variable("((Node) this)", Type.NODE, true));
        }
        return "%s%s %s(%s) {\n%s}\n".formatted(modifiers, method.result(), method.name(), parameters,
                new Statements(c, method.result()).body(loopCount));
    }

    /** The references among the statics are renewed often, or one null would make all the rest throw. */
    private String step(Context.Method often, Context.Method seldom) {
        c.locals = new ArrayList<>(List.of(new Context.Variable("step", Type.INT, true),
                new Context.Variable("((int) (hash >> 9))", Type.INT, true),
                new Context.Variable("(hash * 0x9e3779b97f4a7c15L)", Type.LONG, true)));
        c.budget = 0;
        StringBuilder renew = new StringBuilder();
        for (Context.Variable variable : c.statics) {
            renew.append("hash = hash * 31 + " + variable.type().observe(variable.name()) + ";\n");
            if (!variable.isFinal() && !variable.type().isPrimitive()) {
                renew.append(variable.name() + " = " + safely(variable.type()) + ";\n");
            }
        }
        return """
                clock = step;
                try {
                if (step %% 16 == 15) {
                %s}
                %s;
                if (step %% %d == 0) %s;
                } catch (RuntimeException e) {
                hash = hash * 31 + Runner.observe(e, step);
                }""".formatted(renew, observed(often), Runner.STEPS / 2, observed(seldom));
    }

    private String observed(Context.Method method) {
        return "hash ^= Runner.observe((Object) " + e.call(method, 0) + ")";
    }

    private static String indent(String source) {
        StringBuilder text = new StringBuilder();
        int depth = 0;
        for (String line : source.lines().filter(line -> !line.isEmpty()).toList()) {
            depth -= line.startsWith("}") ? 1 : 0;
            text.append("    ".repeat(depth)).append(line).append('\n');
            depth += line.endsWith("{") ? 1 : 0;
        }
        return text.toString();
    }
}
