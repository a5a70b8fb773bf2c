import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntSupplier;

/**
 * Two isolates share compiled code that names a class which only the "trainer" has. That one unloads the class and ends,
 * while a virtual thread of the "guest" is parked in the code. Each goes on at a byte of input.
 */
public class Strangers {
    static volatile int seen;
    static volatile IntSupplier stranger;

    static class Common implements IntSupplier {
        @Override
        public int getAsInt() {
            return 1;
        }
    }

    static void step(IntSupplier supplier) {
        seen = supplier.getAsInt();
        LockSupport.park();
        seen++;
    }

    static class Junk {
    }

    static Object hidden(String name) throws Exception {
        try (InputStream in = Strangers.class.getResourceAsStream("Strangers$" + name + ".class")) {
            return MethodHandles.lookup().defineHiddenClass(in.readAllBytes(), true).lookupClass()
                    .getDeclaredConstructor().newInstance();
        }
    }

    static void train() throws Exception {
        IntSupplier common = new Common();
        Thread trainee = Virtuals.start("trainee", () -> {
            for (int i = 0; i < 50_000; i++) {
                step(i % 2 == 0 ? common : stranger);
            }
        });
        while (trainee.isAlive()) {
            if (trainee.getState() == Thread.State.WAITING) {
                LockSupport.unpark(trainee);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        boolean isTrainer = args[0].equals("trainer");
        stranger = isTrainer ? (IntSupplier) hidden("Common") : new Common();
        train();
        Thread parked = Virtuals.start("parked", isTrainer ? LockSupport::park : () -> step(new Common()));
        while (parked.getState() != Thread.State.WAITING) {
            Thread.sleep(1);
        }
        System.out.println("parked");
        System.in.read();
        stranger = null;
        for (int i = 0; i < 3; i++) {
            hidden("Junk");
            System.gc();
        }
        for (int i = 0; !isTrainer && i < 500_000; i++) { // New code takes the place of any that was freed.
            seen += String.format("%d", i).length();
        }
        LockSupport.unpark(parked);
        parked.join();
    }
}
