import java.util.List;

/** The types of a generated program. Its own are a class Node, a subclass Leaf and an interface Op. */
enum Type {
    BOOLEAN("boolean"), BYTE("byte"), CHAR("char"), SHORT("short"), INT("int"), LONG("long"), FLOAT("float"),
    DOUBLE("double"), NODE("Node"), OP("Op"), STRING("String"), BOX("Integer"), OBJECT("Object"),
    BOOLEANS(BOOLEAN), BYTES(BYTE), CHARS(CHAR), SHORTS(SHORT), INTS(INT), LONGS(LONG), FLOATS(FLOAT),
    DOUBLES(DOUBLE), NODES(NODE), OBJECTS(OBJECT), MATRIX(INTS);

    /** In each of these lists, the common types stand more than once. */
    static final List<Type> INTEGERS = List.of(BYTE, CHAR, SHORT, INT, INT, INT, INT, LONG, LONG);
    static final List<Type> NUMBERS = List.of(BYTE, CHAR, SHORT, INT, INT, INT, INT, LONG, LONG, FLOAT, DOUBLE, DOUBLE);
    static final List<Type> ARRAYS =
            List.of(BOOLEANS, BYTES, CHARS, SHORTS, INTS, INTS, INTS, LONGS, FLOATS, DOUBLES, NODES, OBJECTS, MATRIX);
    static final List<Type> OTHERS = List.of(BOOLEAN, BOOLEAN, NODE, NODE, NODE, NODE, OP, STRING, BOX, OBJECT);

    final Type element;
    private final String source;

    Type(String source) {
        this.source = source;
        this.element = null;
    }

    Type(Type element) {
        this.source = element + "[]";
        this.element = element;
    }

    boolean isPrimitive() {
        return compareTo(DOUBLE) <= 0;
    }

    boolean isNumber() {
        return this != BOOLEAN && isPrimitive();
    }

    boolean isFloating() {
        return this == FLOAT || this == DOUBLE;
    }

    /** An expression for a long that depends on the value, but not on a NaN's bits or on an address. */
    String observe(String value) {
        return switch (this) {
            case BOOLEAN -> "(" + value + " ? 1 : 0)";
            case FLOAT -> "Float.floatToIntBits(" + value + ")";
            case DOUBLE -> "Double.doubleToLongBits(" + value + ")";
            case NODE -> "(" + value + " == null ? 0 : " + value + ".sum())";
            default -> isPrimitive() ? value : "Runner.observe(" + value + ")";
        };
    }

    @Override
    public String toString() {
        return source;
    }
}
