// options: -Xshare:off -Djava.system.class.loader=SystemLoader$Custom
import static support.Show.print;

/** java.system.class.loader puts a loader of the program's own in front of the application's. */
public class SystemLoader {
    public static class Custom extends ClassLoader {
        public Custom(ClassLoader parent) {
            super("custom", parent);
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            System.out.println(name);
            return super.loadClass(name, resolve);
        }
    }

    public static void main(String[] args) {
        ClassLoader system = ClassLoader.getSystemClassLoader();
        print("system", system.getName(), system.getParent().getName(),
                Thread.currentThread().getContextClassLoader() == system);
    }
}
