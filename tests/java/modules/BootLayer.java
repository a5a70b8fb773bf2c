// modes: every
import static support.Show.*;

import java.util.Comparator;
import java.util.TreeSet;

/** The modules that a class-path program starts with, and the encapsulation that they enforce. */
public class BootLayer {
    public static void main(String[] args) {
        ModuleLayer.boot().modules().stream().sorted(Comparator.comparing(Module::getName)).forEach(module ->
                print(module.getName(), module.getClassLoader() == null ? null : module.getClassLoader().getName(),
                        module.getPackages().size()));

        Module base = Object.class.getModule(), own = BootLayer.class.getModule(), sql = java.sql.Date.class.getModule();
        print("classes made before modules", String[].class.getModule(), int.class.getModule(), Module.class.getModule());
        print("unnamed", own.isNamed(), own.getLayer(), own.canRead(sql), sql.canRead(own));
        print("java.base", base.isExported("java.lang"), base.isOpen("java.lang"),
                base.isExported("jdk.internal.misc", own), base.canRead(sql), sql.canRead(base));
        print("requires", new TreeSet<>(sql.getDescriptor().requires()).stream().map(r -> r.name()).toList());
        attempt("deep reflection", () -> String.class.getDeclaredField("value").setAccessible(true));
        show("by module", () -> Class.forName(sql, "java.sql.Time") + " " + Class.forName(base, "java.sql.Time"));
        print("services", java.nio.file.spi.FileSystemProvider.installedProviders().stream()
                .map(provider -> provider.getScheme()).sorted().toList());
    }
}
