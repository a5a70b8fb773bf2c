import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What the code being written can name, and how much it may cost to run. */
final class Context {
    record Variable(String name, Type type, boolean isFinal) {
        String declaration() {
            return type + " " + name;
        }
    }

    /** A method calls only those that were finished before it, so every program ends. */
    record Method(Type receiver, String name, Type result, List<Type> parameters, int cost) {}

    final Random random;
    final List<Variable> statics = new ArrayList<>();
    final List<Variable> fields = new ArrayList<>();
    final List<Method> methods = new ArrayList<>();
    List<Variable> locals = new ArrayList<>();

    /** The operations that the current method does so far and may do, and how often this place runs. */
    int cost;
    int budget;
    int repeats = 1;

    /** Whether a handler is near, so that code here may well throw. */
    boolean isGuarded;

    private int names;

    Context(long seed) {
        random = new Random(seed * 0x9e3779b97f4a7c15L);
    }

    String newName(String prefix) {
        return prefix + names++;
    }

    int below(int bound) {
        return random.nextInt(bound);
    }

    boolean oneIn(int chances) {
        return below(chances) == 0;
    }

    boolean takesRisk() {
        return oneIn(isGuarded ? 6 : 150);
    }

    <T> T pick(List<T> choices) {
        return choices.get(below(choices.size()));
    }

    /** One of the words. */
    String pick(String words) {
        return pick(List.of(words.split(" ")));
    }

    /** Null if none is suitable. */
    <T> T pick(List<T> choices, Predicate<T> isSuitable) {
        List<T> suitable = new ArrayList<>(choices);
        suitable.removeIf(isSuitable.negate());
        return suitable.isEmpty() ? null : pick(suitable);
    }

    Type anyType() {
        int kind = below(10);
        return pick(kind < 6 ? Type.NUMBERS : kind < 9 ? Type.OTHERS : Type.ARRAYS);
    }

    Variable declare(Type type, boolean isFinal) {
        Variable variable = new Variable(newName("v"), type, isFinal);
        locals.add(variable);
        return variable;
    }

    boolean hasVariable(Type type) {
        return Stream.concat(locals.stream(), statics.stream()).anyMatch(variable -> variable.type() == type);
    }

    boolean affords(int operations) {
        return cost + operations * repeats <= budget;
    }

    void spend(int operations) {
        cost += operations * repeats;
    }

    /** Writes code whose variables then go out of scope. */
    String scoped(Supplier<String> writer) {
        List<Variable> outer = new ArrayList<>(locals);
        String code = writer.get();
        locals = outer;
        return code;
    }
}
