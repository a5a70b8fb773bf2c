import static support.Show.*;

import java.util.Map;
import java.util.function.Supplier;
import support.Assembler;

/**
 * A loader that is asked for a class runs the very code that wants it. The first attempt to finish
 * decides for both (JVMS 5.4.3), and only a parallel-capable loader is asked the second time.
 */
public class Reentrant {
    static final Map<String, byte[]> CLASSES = Assembler.assemble("""
            public class Wanted
                public toString()String
            public class Caller implements java/util/function/Supplier
                public get()Object { make Wanted, areturn }
            """);

    static class Loader extends ClassLoader {
        static {
            registerAsParallelCapable();
        }

        Supplier<?> caller;
        boolean innerSucceeds;
        boolean isInside;

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (name.equals("Wanted")) {
                boolean isInner = isInside;
                isInside = true;
                if (!isInner) {
                    show("  inner", caller::get);
                }
                if (isInner != innerSucceeds) {
                    throw new ClassNotFoundException(name);
                }
            }
            return defineClass(name, CLASSES.get(name), 0, CLASSES.get(name).length);
        }
    }

    public static void main(String[] args) throws Exception {
        for (boolean innerSucceeds : new boolean[] {true, false}) {
            for (Loader loader : new Loader[] {new Loader(), new Loader() {}}) {
                print("parallel", loader.isRegisteredAsParallelCapable(), "inner succeeds", innerSucceeds);
                loader.innerSucceeds = innerSucceeds;
                loader.caller = (Supplier<?>) loader.loadClass("Caller").getConstructor().newInstance();
                show("  outer", loader.caller::get);
                show("  again", loader.caller::get);
            }
        }
    }
}
