import java.math.BigInteger;
import java.security.SecureRandom;
import java.security.Security;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.random.RandomGenerator;
import java.util.random.RandomGeneratorFactory;
import java.util.stream.IntStream;

/** Draws once from each generator as it starts. The question N gives the kind, name and next value of the Nth. */
public class Dice {
    private static final List<Callable<String>> DICE = new ArrayList<>();

    public static void main(String[] args) throws Exception {
        addFree();
        addSeeded();
        for (Callable<String> die : DICE) {
            die.call();
        }
        Random unused = new Random();
        SecureRandom unusedSecure = SecureRandom.getInstance("SHA1PRNG");
        free("unused", unused::nextLong);
        free("unused SHA1PRNG", unusedSecure::nextLong);
        Desk.serve(n -> Integer.parseInt(n) < DICE.size() ? DICE.get(Integer.parseInt(n)).call() : "");
    }

    private static void free(String name, Callable<Object> draw) {
        DICE.add(() -> "free " + name + " " + draw.call());
    }

    private static void seeded(String name, Callable<Object> draw) {
        DICE.add(() -> "seeded " + name + " " + draw.call());
    }

    private static void addFree() throws Exception {
        free("UUID", UUID::randomUUID);
        free("Math", Math::random);
        free("StrictMath", StrictMath::random);
        free("ThreadLocalRandom", () -> ThreadLocalRandom.current().nextLong());
        ExecutorService pool = Executors.newSingleThreadExecutor();
        free("ThreadLocalRandom of a pool", () -> pool.submit(() -> ThreadLocalRandom.current().nextLong()).get());
        free("shuffle", () -> {
            List<Integer> cards = new ArrayList<>(IntStream.range(0, 30).boxed().toList());
            Collections.shuffle(cards);
            return cards;
        });
        free("Gaussian", new Random()::nextGaussian);
        free("subclass", new Random() {}::nextLong);
        Random hot = null;
        for (int i = 0; i < 200_000; i++) {
            hot = new Random();
        }
        free("made by compiled code", hot::nextLong);
        free("split", new SplittableRandom().split()::nextLong);
        free("default", RandomGenerator.getDefault()::nextLong);
        free("jumped", RandomGenerator.JumpableGenerator.of("Xoshiro256PlusPlus").copyAndJump()::nextLong);
        free("splits", RandomGenerator.SplittableGenerator.of("L64X128MixRandom").splits(1).toList().get(0)::nextLong);
        free("stream", new Random().longs().iterator()::next);
        free("new SplittableRandom", () -> new SplittableRandom().nextLong());
        for (RandomGeneratorFactory<RandomGenerator> factory : RandomGeneratorFactory.all().toList()) {
            free(factory.name(), factory.create()::nextLong);
            free("new " + factory.name(), () -> factory.create().nextLong());
        }
        for (String algorithm : Security.getAlgorithms("SecureRandom")) {
            free(algorithm, SecureRandom.getInstance(algorithm)::nextLong);
            free("new " + algorithm, () -> SecureRandom.getInstance(algorithm).nextLong());
        }
        for (String mechanism : List.of("Hash_DRBG", "HMAC_DRBG", "CTR_DRBG")) {
            Security.setProperty("securerandom.drbg.config", mechanism);
            free(mechanism, SecureRandom.getInstance("DRBG")::nextLong);
        }
        SecureRandom source = new SecureRandom();
        free("generateSeed", () -> new BigInteger(source.generateSeed(8)));
    }

    private static void addSeeded() {
        Random later = new Random();
        later.setSeed(7);
        seeded("setSeed", later::nextLong);
        seeded("Gaussian", new Random(7)::nextGaussian);
        seeded("subclass", new Random(7) {}::nextLong);
        Random subclass = new Random() {};
        subclass.setSeed(7);
        seeded("setSeed of a subclass", subclass::nextLong);
        seeded("split", new SplittableRandom(7).split()::nextLong);
        RandomGeneratorFactory.all()
                .filter(factory -> !factory.isStochastic())
                .forEach(factory -> seeded(factory.name(), factory.create(7)::nextLong));
    }
}
