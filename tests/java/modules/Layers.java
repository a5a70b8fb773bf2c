// args: $MODULES
// modes: every verify
import static support.Show.*;

import java.lang.module.Configuration;
import java.lang.module.ModuleFinder;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import support.Await;
import support.World;

/** Layers made at run time, whose reads and exports the VM enforces as they change. */
public class Layers {
    static final String USE = "ldc \"linked\", invokestatic greeter/internal/Words.exclaim(String)String, areturn";

    static ModuleLayer.Controller define(Path folder, boolean manyLoaders) {
        Configuration configuration = ModuleLayer.boot().configuration()
                .resolve(ModuleFinder.of(folder), ModuleFinder.of(), Set.of("greeter.app", "greeter.english"));
        List<ModuleLayer> parents = List.of(ModuleLayer.boot());
        return manyLoaders ? ModuleLayer.defineModulesWithManyLoaders(configuration, parents, Layers.class.getClassLoader())
                           : ModuleLayer.defineModulesWithOneLoader(configuration, parents, Layers.class.getClassLoader());
    }

    static void use(ModuleLayer.Controller controller) throws Throwable {
        ModuleLayer layer = controller.layer();
        Module api = layer.findModule("greeter.api").orElseThrow(), app = layer.findModule("greeter.app").orElseThrow();
        Class<?> main = Class.forName(app, "greeter.app.Main");
        controller.addOpens(app, "greeter.app", Layers.class.getModule());
        Thread.currentThread().setContextClassLoader(app.getClassLoader());
        attempt("main", () -> main.getMethod("main", String[].class).invoke(null, (Object) new String[] {"layer"}));
        Thread.currentThread().setContextClassLoader(null);

        World world = new World("world", api.getClassLoader(), "");
        String site = world.snippet(USE);
        world.showCall("not exported", site);
        controller.addExports(api, "greeter.internal", world.getUnnamedModule());
        world.run("exported now", USE);
        world.showCall("the failed site stays failed", site);
        new World("another", api.getClassLoader(), "").run("but only to that module", USE);

        var lookup = java.lang.invoke.MethodHandles.privateLookupIn(main, java.lang.invoke.MethodHandles.lookup());
        for (String name : List.of("Before", "After")) {
            Class<?> injected = lookup.defineClass(support.Assembler.assembleOne("""
                    public class greeter/app/%s
                    public static run()Object { ldc java/sql/Date.class, areturn }""".formatted(name)));
            show("reading java.sql, " + name, () -> injected.getMethod("run").invoke(null));
            controller.addReads(app, java.sql.Date.class.getModule());
        }
    }

    public static void main(String[] args) throws Throwable {
        use(define(Path.of(args[0]), false));
        use(define(Path.of(args[0]), true));

        Reference<Object> unused = new WeakReference<>(define(Path.of(args[0]), false).layer().findLoader("greeter.app"));
        print("a dropped layer is collected", Await.collected(() -> unused.refersTo(null)));
    }
}
