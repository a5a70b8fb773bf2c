import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;

/** Writes the random body of one method. Each statement has its own lines, which Shrinker needs. */
final class Statements {
    private static final int DEPTH = 3;

    private final Context c;
    private final Expressions e;
    private final Type result;
    private final List<String> loops = new ArrayList<>();

    Statements(Context context, Type result) {
        c = context;
        e = new Expressions(context);
        this.result = result;
    }

    /** A large count makes the body one long loop, for on-stack replacement. */
    String body(int count) {
        StringBuilder code = new StringBuilder();
        for (int i = c.below(c.budget > 100 ? 12 : 3); i >= 0; i--) {
            code.append(declaration());
        }
        if (count > 1) {
            code.append(c.scoped(() -> longLoop(count)));
        } else {
            for (int i = 0; i < 9 && c.affords(3); i++) {
                code.append(statement(DEPTH));
            }
        }
        for (Context.Variable local : c.locals) {
            if (!c.oneIn(4) && (local.type().isPrimitive() || local.type() == Type.NODE || c.oneIn(3))) {
                code.append(mix(local.type().observe(local.name())));
            }
        }
        return code + "return " + e.any(result, 1) + ";\n";
    }

    private String mix(String value) {
        c.spend(2);
        return "hash = hash * 31 + " + value + ";\n";
    }

    private String declaration() {
        Type type = c.anyType();
        String value = e.any(type, 2);
        return c.declare(type, c.oneIn(4)).declaration() + " = " + value + ";\n";
    }

    private String block(int depth) {
        return c.scoped(() -> {
            StringBuilder code = new StringBuilder(statement(depth));
            for (int i = c.below(3); i > 0 && c.affords(3); i--) {
                code.append(statement(depth));
            }
            return code.toString();
        });
    }

    private String statement(int depth) {
        int inner = depth - 1;
        return switch (c.below(depth > 0 && c.affords(10) ? 24 : 12)) {
            case 0, 1 -> declaration();
            case 2 -> mix(e.any(c.pick(Type.INTEGERS), 3));
            case 3 -> jump();
            case 4 -> orElseAssignment(e.call(c.pick(c.methods, m -> c.affords(m.cost())), 2));
            case 5 -> c.oneIn(2) ? e.any(Type.NODE, 1) + ".next = " + e.any(Type.NODE, 1) + ";\n" : bulk();
            case 12, 13 -> "if (" + e.condition(2) + ") {\n" + block(inner) + "}\n";
            case 14 -> "if (" + e.condition(2) + ") {\n" + block(inner) + "} else {\n" + block(inner) + "}\n";
            case 15, 16 -> c.scoped(() -> countedLoop(inner));
            case 17, 18 -> c.scoped(() -> arrayLoop(inner));
            case 19 -> choice(inner);
            case 20, 21, 22 -> guarded(inner);
            case 23 -> "synchronized (" + e.any(Type.NODE, 1) + ") {\n" + block(inner) + "}\n";
            default -> orElseAssignment(null);
        };
    }

    private String orElseAssignment(String expression) {
        while (expression == null) {
            expression = e.assign(c.oneIn(2) ? c.pick(c.locals).type() : c.anyType(), 1 + c.below(3));
        }
        return expression + ";\n";
    }

    private String jump() {
        String jump;
        if (c.takesRisk() || (c.isGuarded && c.oneIn(2))) {
            jump = "throw new Failure(" + e.any(Type.INT, 1) + ")";
        } else if (!loops.isEmpty()) {
            jump = c.pick("break continue") + " " + c.pick(loops);
        } else {
            jump = c.oneIn(2) ? "return " + e.any(result, 1) : "hash += Late.value++";
        }
        return "if (" + e.condition(1) + " && " + e.condition(1) + ") " + jump + ";\n";
    }

    private String bulk() {
        Type type = c.pick(Type.ARRAYS);
        c.spend(5);
        return c.oneIn(3) ? "java.util.Arrays.fill(%s, %s);\n".formatted(e.any(type, 1), e.any(type.element, 1))
                : "System.arraycopy(%s, %s & 1, %s, 1, %s);\n"
                        .formatted(e.any(type, 1), e.any(Type.INT, 1), e.any(type, 1), e.index(1));
    }

    private String loop(String header, int count, String first, int depth, String end) {
        int outer = c.repeats;
        String label = c.newName("loop");
        c.repeats *= count;
        loops.add(label);
        String body = block(depth);
        loops.remove(label);
        c.repeats = outer;
        return label + ": " + header + " {\n" + first + body + end + "\n";
    }

    /** Its counter also stands in for the clock, so that branches flip in the middle of it. */
    private String longLoop(int count) {
        String i = c.newName("i");
        Context.Variable copy = c.declare(Type.INT, true);
        String header = "for (int %s = 0; %s < %d; %s++)".formatted(i, i, count, i);
        return loop(header, 1, copy.declaration() + " = clock = " + i + ";\n", DEPTH, block(2) + "}");
    }

    private String countedLoop(int depth) {
        int count = 2 + c.below(5), step = c.oneIn(3) ? 1 + c.below(3) : 1;
        String i = c.newName("i"), bound = c.oneIn(2) ? "" + count : "(" + e.any(Type.INT, 1) + " & 7)";
        String start = c.pick("0 0 0 1 -2 0x7ffffff0 0x80000000"), type = c.pick("int int int long");
        String value = e.any(Type.INT, 0);
        String first = c.declare(Type.INT, true).declaration() + " = (int) " + i + ";\n";
        return switch (c.below(5)) {
            case 0 -> loop("for (%s %s = %s; %2$s >= 0; %2$s -= %d)".formatted(type, i, bound, step), count, first, depth, "}");
            case 1 -> "int %s = %s & 3;\n".formatted(i, value) + loop("do", count, first, depth, "} while (" + i + "-- > 0);");
            case 2 -> loop("for (int %s = %s; %1$s != 0; %1$s >>>= 7)".formatted(i, value), 4, first, depth, "}");
            default -> loop("for (%s %s = %s; %2$s %s %3$s + %s; %2$s += %d)"
                    .formatted(type, i, start, c.pick("< < <="), bound, step), count, first, depth, "}");
        };
    }

    /** The shapes from which compilers remove range checks, and with a risk, those that only look so. */
    private String arrayLoop(int depth) {
        Type type = c.pick(Type.ARRAYS);
        String value = e.any(type, 1);
        Context.Variable array = c.declare(type, true);
        String a = array.name(), i = c.newName("i"), declaration = array.declaration() + " = " + value + ";\n";
        if (c.oneIn(5)) {
            String element = c.declare(type.element, false).declaration();
            return declaration + loop("for (" + element + " : " + a + ")", 6, "", depth, "}");
        }
        boolean isRisky = c.takesRisk();
        String slip = isRisky ? " " + c.pick("+ -") + " (" + e.condition(0) + " ? 1 : 0)" : "";
        String header = switch (c.below(4)) {
            case 0 -> "for (int %s = %s.length - 1%s; %1$s >= 0; %1$s--)";
            case 1 -> "for (int %s = 0%3$s; %1$s < %2$s.length; %1$s += 2)";
            case 2 -> "for (int %s = 0; %1$s <= 3%3$s; %1$s++)";
            default -> "for (int %s = 0; %1$s < %s.length%s; %1$s++)";
        };
        String element = a + "[" + i + (isRisky ? c.pick("+0 +1 -1 *2") : "") + "]";
        c.repeats *= 6;
        String first = c.declare(Type.INT, true).declaration() + " = " + i + ";\n";
        first += c.declare(type.element, true).declaration() + " = " + element + ";\n";
        if (c.oneIn(2)) {
            first += a + "[" + i + "] = " + e.any(type.element, 2) + ";\n";
        }
        c.repeats /= 6;
        return declaration + loop(header.formatted(i, a, slip), 6, first, depth, "}");
    }

    private String choice(int depth) {
        boolean isText = c.oneIn(8);
        int spread = c.pick(List.of(1, 1, 1000, -7)), base = c.pick(List.of(0, 0, -3, Integer.MAX_VALUE - 7));
        StringBuilder code = new StringBuilder("switch (" + (isText ? e.any(Type.STRING, 1)
                : "(" + e.any(Type.INT, 2) + " & 7) * " + spread + " + " + base) + ") {\n");
        TreeSet<String> labels = new TreeSet<>();
        for (int i = c.below(7); i >= 0; i--) {
            labels.add(c.oneIn(5) ? "default" : "case " + (isText ? e.fresh(Type.STRING) : c.below(8) * spread + base));
        }
        int before = c.cost, most = before;
        for (String label : labels) {
            c.cost = before;
            code.append(label + ": {\n" + block(c.oneIn(4) ? depth : 0) + (c.oneIn(4) ? "" : "break;\n") + "}\n");
            most = Math.max(most, c.cost);
        }
        c.cost = most;
        return code + "}\n";
    }

    private String guarded(int depth) {
        boolean wasGuarded = c.isGuarded, catches = !c.oneIn(5);
        c.isGuarded |= catches;
        String code = "try {\n" + block(depth) + block(0);
        c.isGuarded = wasGuarded;
        String name = c.newName("e");
        if (catches && c.oneIn(2)) {
            code += c.oneIn(2) ? "} catch (Failure " + name + ") {\n" + mix(name + ".code") + block(0)
                    : "} catch (ArithmeticException | IndexOutOfBoundsException " + name + ") {\n" + block(0);
        }
        if (catches) {
            code += "} catch (RuntimeException " + name + ") {\n" + mix("Runner.observe(" + name + ", clock)") + block(0);
        }
        return code + (!catches || c.oneIn(4) ? "} finally {\n" + block(0) : "") + "}\n";
    }
}
