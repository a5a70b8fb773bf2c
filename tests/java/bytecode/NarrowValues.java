import support.World;

/** An int that is stored or returned as a smaller type is narrowed by the VM (JVMS 6.5). */
public class NarrowValues {
    public static void main(String[] args) {
        String[][] types = {{"Z", "T_BOOLEAN", "b"}, {"B", "T_BYTE", "b"}, {"C", "T_CHAR", "c"},
            {"S", "T_SHORT", "s"}};
        for (String[] type : types) {
            World world = new World("""
                    public class Holder
                        public field:%1$s
                        public static shared:%1$s
                        public static pass(I)%1$s { iload 0, ireturn }
                        public static synchronized locked(I)%1$s { iload 0, ireturn }
                    """.formatted(type[0]));
            for (int value : new int[] {2, 3, 0x180, 0x18000, -1}) {
                world.run(type[0] + " " + value, """
                        ldc %4$d, invokestatic Holder.pass(I)%1$s, print I
                        ldc %4$d, invokestatic Holder.locked(I)%1$s, print I
                        ldc %4$d, putstatic Holder.shared:%1$s, getstatic Holder.shared:%1$s, print I
                        make Holder, dup, ldc %4$d, putfield Holder.field:%1$s
                        getfield Holder.field:%1$s, print I
                        iconst_1, newarray %2$s, dup, iconst_0, ldc %4$d, %3$sastore
                        iconst_0, %3$saload, print I""".formatted(type[0], type[1], type[2], value));
            }
        }
    }
}
