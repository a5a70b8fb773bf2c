import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes random expressions. Each has exactly the type that was asked for, and needs no brackets. */
final class Expressions {
    /** Arrays have at least this many elements, unless a risk was taken. */
    static final int MIN_LENGTH = 4;

    private static final String INTS = "0 0 1 1 -1 2 3 4 7 8 10 16 31 32 33 63 64 100 127 128 -128 255 256 1000 32767 "
            + "-32768 65535 65536 -7 -16 0x40000000 0x7fffffff 0x80000000";
    private static final String LONGS = "0x7fffffffL 0x80000000L 0xffffffffL 0x100000000L -0x80000001L "
            + "0x7fffffffffffffffL 0x8000000000000000L 1000000007L";
    private static final String DOUBLES = "0.0 -0.0 1.0 -1.0 0.5 2.0 2.5 -3.75 0.1 1e10 -1e19 1e-40 3e38 2147483648.0 "
            + "Double.NaN Double.POSITIVE_INFINITY";

    private final Context c;

    Expressions(Context context) {
        c = context;
    }

    String any(Type type, int depth) {
        c.spend(1);
        if (depth <= 0 || !c.affords(depth) || c.oneIn(8)) {
            return simple(type);
        }
        String special = switch (c.below(20)) {
            case 0, 1, 2 -> place(type, depth - 1);
            case 3, 4 -> call(c.pick(c.methods, m -> m.result() == type && c.affords(m.cost())), depth - 1);
            case 5 -> "(%s ? %s : %s)".formatted(condition(depth - 1), any(type, depth - 1), any(type, depth - 1));
            case 6 -> c.oneIn(2) ? null : assignment(type, depth - 1);
            case 7 -> c.oneIn(4) ? choice(type, depth - 1) : null;
            default -> null;
        };
        if (special != null) {
            return special.startsWith("(") && type.isPrimitive() ? special : "(" + special + ")";
        }
        return switch (type) {
            case BOOLEAN -> test(depth - 1);
            case BYTE, CHAR, SHORT -> cast(type, any(c.pick(Type.NUMBERS), depth - 1));
            case INT, LONG -> integer(type, depth - 1);
            case FLOAT, DOUBLE -> floating(type, depth - 1);
            default -> reference(type, depth - 1);
        };
    }

    /** A variable if there is one, for the most part, and otherwise a constant or a new object. */
    String simple(Type type) {
        Context.Variable variable = c.oneIn(5) ? null : c.pick(c.locals, v -> v.type() == type);
        if (variable == null && !c.oneIn(3)) {
            variable = c.pick(c.statics, v -> v.type() == type);
        }
        if (variable != null && !c.oneIn(type.isPrimitive() ? 4 : 10)) {
            return variable.name();
        }
        variable = c.pick(c.locals, v -> v.type().isNumber());
        return type.isNumber() && variable != null && c.oneIn(2) ? cast(type, variable.name()) : fresh(type);
    }

    String fresh(Type type) {
        return switch (type) {
            case BOOLEAN -> c.pick("true false");
            case BYTE, CHAR, SHORT -> cast(type, fresh(Type.INT));
            case INT -> "(" + (c.oneIn(6) ? c.random.nextInt() : c.pick(INTS)) + ")";
            case LONG -> c.oneIn(2) ? cast(type, fresh(Type.INT))
                                    : "(" + (c.oneIn(3) ? c.random.nextLong() + "L" : c.pick(LONGS)) + ")";
            case FLOAT, DOUBLE -> cast(type, c.pick(DOUBLES));
            case NODE -> "((Node) new %s(%s))".formatted(c.pick("Node Node Leaf"), any(Type.INT, 0));
            case OP -> "((Op) new %s(%s))".formatted(c.pick("Node Leaf Other"), any(Type.INT, 0));
            case STRING -> c.pick("\"island\" \"lagoon\" \"reef\" \"Aa_BB\" \"\\u0100toll\"");
            case BOX -> "Integer.valueOf(" + any(Type.INT, 0) + ")";
            case OBJECT -> cast(type, simple(c.pick(List.of(Type.NODE, Type.OP, Type.STRING, Type.BOX, Type.INTS))));
            default -> newArray(type);
        };
    }

    /** Often one that holds only late in the run, or rarely, so that compiled code has never seen it. */
    String condition(int depth) {
        return switch (c.below(10)) {
            case 0 -> "(clock " + c.pick("> > <") + " " + Runner.STEPS * (5 + c.below(5)) / 10 + ")";
            case 1 -> "(clock % " + (3 + c.below(Runner.STEPS)) + " == 2)";
            default -> test(depth);
        };
    }

    /** Something that can be assigned to, or null. */
    String place(Type type, int depth) {
        Type array = c.pick(Type.ARRAYS, a -> a.element == type && (c.hasVariable(a) || c.oneIn(12)));
        Context.Variable field = c.pick(c.fields, f -> f.type() == type);
        int kind = c.below(8);
        if (kind < 2 && array != null) {
            return any(array, depth / 2) + "[" + index(depth) + "]";
        }
        if (kind < 4 && field != null && (type.isPrimitive() || c.takesRisk())) {
            return any(Type.NODE, depth / 2) + "." + field.name();
        }
        Context.Variable variable = c.pick(kind == 4 ? c.statics : c.locals, v -> v.type() == type && !v.isFinal());
        return variable == null ? null : variable.name();
    }

    /** Without brackets, so that it can be a statement. Null if there is nowhere to assign to. */
    String assign(Type type, int depth) {
        String place = place(type, depth);
        if (place == null) {
            return null;
        }
        if (!type.isNumber() || c.oneIn(3)) {
            return place + " = " + any(type, depth);
        }
        if (c.oneIn(5)) {
            return c.oneIn(2) ? place + c.pick("++ --") : c.pick("++ --") + place;
        }
        return place + " " + c.pick(type.isFloating() ? "+= -= *=" : "+= += -= *= ^= ^= |= &= <<= >>= >>>=") + " "
                + any(c.oneIn(2) ? type : c.pick(Type.INTEGERS), depth);
    }

    /** Null for null. */
    String call(Context.Method method, int depth) {
        if (method == null) {
            return null;
        }
        c.spend(method.cost());
        return (method.receiver() == null ? "" : any(method.receiver(), depth) + ".") + method.name()
                + method.parameters().stream().map(p -> any(p, depth / 2)).collect(Collectors.joining(", ", "(", ")"));
    }

    String index(int depth) {
        int mask = c.takesRisk() ? c.pick(List.of(MIN_LENGTH, 7, 15, -1)) : MIN_LENGTH - 1;
        return c.oneIn(3) ? Integer.toString(c.below(MIN_LENGTH)) : any(Type.INT, depth) + " & " + mask;
    }

    private String assignment(Type type, int depth) {
        String assignment = assign(type, depth);
        return assignment == null ? null : "(" + assignment + ")";
    }

    private String choice(Type type, int depth) {
        return cast(type, "(switch (%s & 3) { case 0 -> %s; case 1, 3 -> %s; default -> %s; })"
                .formatted(any(Type.INT, depth), any(type, depth), any(type, 0), any(type, 0)));
    }

    private static String cast(Type type, String value) {
        return "((" + type + ") " + value + ")";
    }

    private String binary(Type type, String operators, int depth) {
        return "(" + any(type, depth) + " " + c.pick(operators) + " " + any(type, c.oneIn(2) ? 0 : depth) + ")";
    }

    private String function(String names, Type type, int arity, int depth) {
        c.spend(2);
        return c.pick(names) + "(" + any(type, depth) + (arity > 1 ? ", " + any(type, depth) : "") + ")";
    }

    private String test(int depth) {
        return switch (c.below(14)) {
            case 0, 1 -> binary(Type.BOOLEAN, "&& || && || & | ^ ==", depth);
            case 2 -> "(!" + any(Type.BOOLEAN, depth) + ")";
            case 3 -> "(%s instanceof %s)".formatted(
                    cast(Type.OBJECT, any(c.pick(List.of(Type.OBJECT, Type.NODE, Type.OP, Type.NODES)), depth)),
                    c.pick("Node Leaf Op Other int[] Object[] Leaf[] Op[] Number Comparable"));
            case 4 -> binary(Type.NODE, "== !=", depth);
            case 5 -> "(" + any(Type.NODE, depth) + ".next " + c.pick("== !=") + " null)";
            case 6 -> "((" + any(Type.INT, depth) + " & " + fresh(Type.INT) + ") " + c.pick("== !=") + " 0)";
            case 7 -> c.oneIn(2) ? any(Type.STRING, depth) + ".equals(" + any(Type.OBJECT, depth) + ")"
                                 : "Thread.holdsLock(" + any(Type.NODE, depth) + ")";
            default -> binary(c.pick(Type.NUMBERS), "< <= > >= == !=", depth);
        };
    }

    private String integer(Type type, int depth) {
        String box = type == Type.INT ? "Integer" : "Long";
        return switch (c.below(20)) {
            case 0, 1 -> cast(type, any(c.pick(Type.NUMBERS), depth));
            case 2, 3, 4 -> "(%s %s %s)".formatted(any(type, depth), c.pick("<< >> >>>"),
                    c.oneIn(2) ? fresh(Type.INT) : any(c.pick(Type.INTEGERS), depth));
            case 5, 6 -> "(%s %s %s)".formatted(any(type, depth), c.pick("/ %"), divisor(type, depth));
            case 7 -> "(" + c.pick("- ~") + any(type, depth) + ")";
            case 8 -> function(c.takesRisk() ? "Math.addExact Math.multiplyExact Math.floorMod" : "Math.min Math.max",
                    type, 2, depth);
            case 9 -> cast(type, c.oneIn(2) ? function(box + ".compare " + box + ".compareUnsigned", type, 2, depth)
                    : function(box + "." + c.pick("bitCount numberOfLeadingZeros numberOfTrailingZeros reverseBytes")
                            + " Math.abs", type, 1, depth));
            case 10 -> c.oneIn(3) ? cast(type, function("Math.multiplyHigh", Type.LONG, 2, depth))
                    : "%s.%s(%s, %s)".formatted(box, c.pick("rotateLeft rotateRight"), any(type, depth), any(Type.INT, 0));
            case 11, 12 -> cast(type, measure(depth));
            default -> binary(type, "+ + - * & | ^", depth);
        };
    }

    private String divisor(Type type, int depth) {
        if (c.takesRisk()) {
            return any(type, depth);
        }
        String constant = fresh(type);
        return c.oneIn(2) && !constant.contains("(0)") ? constant : "(" + any(type, depth) + " | 1)";
    }

    /** An integer that comes from an object. */
    private String measure(int depth) {
        return switch (c.below(7)) {
            case 0 -> any(c.pick(Type.ARRAYS), depth) + ".length";
            case 1 -> any(Type.STRING, depth) + c.pick(".length() .hashCode() .indexOf('o')");
            case 2 -> any(Type.STRING, depth) + ".charAt(" + index(depth) + ")";
            case 3 -> any(Type.BOX, depth) + ".intValue()";
            case 4 -> Type.DOUBLE.observe(any(Type.DOUBLE, depth));
            case 5 -> Type.FLOAT.observe(any(Type.FLOAT, depth));
            default -> any(Type.NODE, depth) + ".value";
        };
    }

    private String floating(Type type, int depth) {
        return switch (c.below(12)) {
            case 0, 1, 2 -> cast(type, any(c.pick(Type.NUMBERS), depth));
            case 3 -> "(-" + any(type, depth) + ")";
            case 4 -> cast(type, function("Math.sqrt Math.abs Math.floor Math.ceil Math.rint Math.round", type, 1, depth));
            case 5 -> function("Math.min Math.max", type, 2, depth);
            default -> binary(type, "+ + - - * * / / %", depth);
        };
    }

    private String reference(Type type, int depth) {
        if (c.takesRisk()) {
            return c.oneIn(2) ? "(" + condition(depth) + " ? " + cast(type, "null") + " : " + any(type, depth) + ")"
                    : cast(type, "(" + condition(depth) + " ? " + any(Type.OBJECT, depth) + " : (Object) "
                            + any(type, depth) + ")");
        }
        if (type == Type.STRING && c.oneIn(3) && c.affords(40)) {
            c.spend(40);
            return "(" + fresh(type) + " + " + any(c.pick(Type.INTEGERS), depth) + ")";
        }
        if (type == Type.OP && c.oneIn(2)) {
            return c.oneIn(3) ? cast(type, any(Type.NODE, depth)) : lambda();
        }
        return type.element != null && c.oneIn(6) ? any(type, depth) + ".clone()" : simple(type);
    }

    /** It costs no more than Op's other implementations, and calls nothing. */
    private String lambda() {
        Context inner = new Context(c.random.nextLong());
        inner.statics.addAll(c.statics);
        inner.fields.addAll(c.fields);
        c.locals.stream().filter(Context.Variable::isFinal).forEach(inner.locals::add);
        String parameter = c.newName("x");
        inner.locals.add(new Context.Variable(parameter, Type.INT, true));
        inner.budget = Generator.VIRTUAL_COST;
        return "((Op) " + parameter + " -> " + new Expressions(inner).any(Type.INT, 2) + ")";
    }

    private String newArray(Type type) {
        c.spend(MIN_LENGTH);
        if (type == Type.MATRIX) {
            return "(new int[" + MIN_LENGTH + "][" + (MIN_LENGTH + c.below(3)) + "])";
        }
        if (type.element.isPrimitive() && c.oneIn(2)) {
            return "(new %s[%s])".formatted(type.element, c.oneIn(2) ? MIN_LENGTH + c.below(9)
                    : "(" + any(Type.INT, 0) + " & 7) + " + (c.takesRisk() ? -1 : MIN_LENGTH));
        }
        boolean isNarrower = type == Type.OBJECTS && c.takesRisk(); // Then a store may fail.
        Type element = isNarrower ? Type.NODE : type.element;
        String elements = Stream.generate(() -> any(element, 0)).limit(MIN_LENGTH)
                .collect(Collectors.joining(", "));
        return cast(type, "new " + element + "[] {" + elements + "}");
    }
}
