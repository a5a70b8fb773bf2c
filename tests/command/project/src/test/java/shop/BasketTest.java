package shop;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class BasketTest {
    @Test
    public void addsUp() {
        assertEquals(349, new Basket().add("tea", 250).add("milk", 99).total());
        System.out.println("tested on " + System.getProperty("java.vm.vendor"));
    }
}
