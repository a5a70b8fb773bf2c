import static support.Show.*;

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.stream.IntStream;
import support.Await;
import support.Warm;
import support.World;

/** A profile outlives a class that it names, whose id then passes to a class with other methods. */
public class Unloading {
    public static class Base {
        public int size() {
            return 1;
        }
    }

    static int sink;

    static int measure(Base base) {
        return base.size();
    }

    static WeakReference<World> profileWithPlugin() throws ReflectiveOperationException {
        World world = new World("""
                public class Plugin extends Unloading$Base
                    public size()I { iconst_2, ireturn }
                """);
        Base plugin = (Base) world.loadClass("Plugin").getConstructor().newInstance();
        for (int i = 0; i < 250; i++) {
            sink += measure(plugin);
        }
        return new WeakReference<>(world);
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        Warm.up(i -> sink += Integer.toString(i).length()); // Profiles start only in a program that is busy.
        List<String> names = IntStream.range(0, 64).mapToObj(i -> "Stranger" + i).toList();
        World world = new World("");
        names.forEach(name -> world.add("public class " + name + "\n public rest()V { return }"));

        WeakReference<World> gone = profileWithPlugin();
        boolean isUnloaded = Await.collected(() -> gone.get() == null);
        Await.sleep(50); // Time for a compiler that is using the class to let go of it.
        System.gc();
        for (String name : names) {
            Class.forName(name, true, world);
        }
        Base base = new Base();
        sink = 0;
        Warm.up(i -> sink += measure(base));
        print("measured", sink, isUnloaded);
        Reference.reachabilityFence(world);
    }
}
