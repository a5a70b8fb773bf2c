// options: -Xmx128m
import static support.Show.*;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.concurrent.Callable;
import support.Assembler;

/** Names around the 65,535 bytes that a class file can hold. No loader is asked for a longer one. */
public class LongNames {
    static class Loader extends ClassLoader {
        boolean wasAsked;

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            wasAsked = true;
            throw new ClassNotFoundException("by the loader");
        }

        Class<?> loaded(String name) {
            return findLoadedClass(name);
        }

        Class<?> define(String name) {
            byte[] bytes = Assembler.assembleOne("public class Short");
            return defineClass(name, bytes, 0, bytes.length);
        }
    }

    static void brief(String label, Callable<Object> action) {
        try {
            print(label, action.call());
        } catch (Throwable thrown) {
            String message = String.valueOf(thrown.getMessage());
            print(label, thrown.getClass().getName(), message.substring(0, Math.min(message.length(), 60)),
                    message.length() < 2000 ? "short" : "long");
        }
    }

    public static void main(String[] args) {
        String[] names = {"x".repeat(65_535), "x".repeat(65_536), "p.".repeat(40_000) + "X",
            "\u00e9".repeat(32_767), "\u00e9".repeat(32_768), "[L" + "x".repeat(65_533) + ";", "x".repeat(5 << 20)};
        for (String name : names) {
            print("characters", name.length());
            Loader loader = new Loader();
            brief("  forName", () -> Class.forName(name, false, loader));
            print("  asked", loader.wasAsked);
            brief("  loadClass", () -> loader.loadClass(name));
            brief("  findLoadedClass", () -> loader.loaded(name));
            if (name.length() > 65_535) {
                brief("  defineClass", () -> loader.define(name));
            }
            brief("  findStatic", () -> MethodHandles.lookup().findStatic(LongNames.class, name, MethodType.methodType(void.class)));
        }
    }
}
