package app;

public class Derived extends Base {
    int own = 40;

    @Override
    public String name() {
        return "derived " + (own + number) + " from " + super.name();
    }
}
