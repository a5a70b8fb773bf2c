package harbour;

/** Anything that floats. */
public sealed interface Vessel {
    record Ferry(String name, int seats) implements Vessel {}

    record Barge(double tonnes) implements Vessel {}

    /** What it pays to <em>dock</em>. */
    static double fee(Vessel vessel) {
        return switch (vessel) {
            case Ferry(String name, int seats) -> seats * 0.5;
            case Barge barge -> barge.tonnes() * 2;
        };
    }
}
