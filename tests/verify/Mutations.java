import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Atoll accepts a damaged class exactly when java does. Arguments: [COUNT [SEED]]. */
public class Mutations {
    public static void main(String[] args) throws Exception {
        int count = args.length > 0 ? Integer.parseInt(args[0]) : Plan.FULL ? 50_000 : 4_000;
        Random random = new Random(args.length > 1 ? Long.parseLong(args[1]) : 1);
        Mutator mutator = new Mutator(random);
        List<List<Seeds.Seed>> groups = Seeds.groups();

        Plan plan = new Plan("mutations");
        for (int number = 0; number < count; ) {
            List<Seeds.Seed> group = groups.get(number % groups.size());
            Seeds.Seed seed = group.get(random.nextInt(group.size()));
            byte[] bytes = mutator.mutate(seed.bytes());
            if (!Arrays.equals(bytes, seed.bytes())) {
                plan.add("mutation " + number++ + " of " + seed.name(), seed.classPath(), "", bytes);
            }
        }

        Map<String, Integer> outcomes = plan.compare();
        for (String outcome : List.of("ok", "java.lang.VerifyError", "java.lang.ClassFormatError")) {
            if (outcomes.getOrDefault(outcome, 0) < count / 10) {
                throw new AssertionError("too few mutations end in " + outcome);
            }
        }
    }
}
