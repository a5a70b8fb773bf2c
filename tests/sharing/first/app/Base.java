package app;

public class Base {
    public int number = 1;

    public String name() {
        return "first base";
    }

    public String describe() {
        return name() + " " + number;
    }
}
