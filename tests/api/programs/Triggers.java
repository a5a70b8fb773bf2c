import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/** Initialises a class in each way that there is, and leaves others in each earlier state. */
public class Triggers {
    static class ByNew {}

    static class ByGet {
        static int value = 1;
    }

    static class ByPut {
        static int value;
    }

    static class ByCall {
        static void call() {}
    }

    static class ByReflection {}

    static class ByHandle {
        static void call() {}
    }

    static class Parent {}

    interface Defaulted {
        default void method() {}
    }

    interface Plain {}

    static class Child extends Parent implements Defaulted, Plain {}

    static class OnlyLoaded {}

    static class Broken {
        static final int VALUE = Integer.parseInt("many");
    }

    static class OnThread {}

    public static void main(String[] args) throws Throwable {
        new ByNew();
        ByPut.value = ByGet.value;
        ByCall.call();
        Class.forName("Triggers$ByReflection");
        MethodHandles.lookup().findStatic(ByHandle.class, "call", MethodType.methodType(void.class)).invokeExact();
        new Child();
        Triggers.class.getClassLoader().loadClass("Triggers$OnlyLoaded");
        try {
            System.out.println(Broken.VALUE);
        } catch (ExceptionInInitializerError expected) {
            new Thread(() -> new OnThread(), "helper").start();
        }
    }
}
