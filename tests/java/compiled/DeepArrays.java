// modes: every comp
// tags: sanitize
import static support.Show.*;

import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import support.Await;
import support.World;

/** Arrays of many dimensions, whose classes have lives of their own. */
public class DeepArrays {
    static int exercise(int round) {
        int[][][][][] numbers = new int[1][2][1][1][3];
        String[][][][][][] texts = new String[2][][][][][];
        texts[1] = new String[1][][][][];
        Object[] all = {numbers, texts, numbers[0], texts.clone(), Array.newInstance(long[][][][].class, 1)};
        Object one = all[round % all.length];
        return (one instanceof int[][][][][] ? 1 : 0) + (one instanceof Object[][][][][] ? 10 : 0)
                + (one.getClass() == int[][][][].class ? 100 : 0) + (one instanceof Cloneable[][][][] ? 1000 : 0);
    }

    static Object deepInstance(Class<?> type, int dimensions) {
        for (int i = 1; i < dimensions; i++) {
            type = type.arrayType();
        }
        return Array.newInstance(type, 0);
    }

    public static void main(String[] args) throws Exception {
        long sum = 0;
        for (int round = 0; round < 50_000; round++) {
            sum += exercise(round);
        }
        print("sum", sum);

        int hash = System.identityHashCode(deepInstance(String.class, 255).getClass());
        System.gc();
        print("one class for each type", hash == System.identityHashCode(Class.forName("[".repeat(255) + "Ljava.lang.String;")));

        World world = new World("public class Element");
        WeakReference<World> loader = new WeakReference<>(world);
        Object instance = deepInstance(world.loadClass("Element"), 200);
        world = null;
        System.gc();
        print("an instance keeps its element's loader", loader.get() == instance.getClass().getClassLoader());
        instance = null;
        print("and then lets it go", Await.collected(() -> loader.get() == null));
    }
}
