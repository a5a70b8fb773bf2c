package shop;

import java.util.ArrayList;
import java.util.List;

public final class Basket {
    public record Item(String name, int cents) {}

    private final List<Item> items = new ArrayList<>();

    public Basket add(String name, int cents) {
        items.add(new Item(name, cents));
        return this;
    }

    public int total() {
        return items.stream().mapToInt(Item::cents).sum();
    }

    public static void main(String[] args) {
        int total = new Basket().add("tea", 250).add("milk", 99).total();
        System.out.println("total " + total + " on " + System.getProperty("java.vm.vendor"));
    }
}
