package app;

/** Has its fields and methods in other places than the first version has. */
public class Base {
    public long padding = -1;
    public Object more = "more";
    public int number = 2;

    public String describe() {
        return number + " " + name() + " " + more;
    }

    public void extra() {}

    public String name() {
        return "second base";
    }
}
