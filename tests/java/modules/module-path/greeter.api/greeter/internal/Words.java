package greeter.internal;

public final class Words {
    private Words() {}

    public static String exclaim(String text) {
        return text.concat("!");
    }
}
