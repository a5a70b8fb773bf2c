import support.World;

/** Methods at the class file's limits: far locals, far branches, deep stacks, many constants. */
public class WideForms {
    public static void main(String[] args) {
        World world = new World("");
        for (int slot : new int[] {250, 300, 8190, 32764, 65520}) {
            world.run("locals from " + slot, """
                    bipush 7, istore %1$d, ldc 8000000000L, lstore %2$d, ldc 1.5f, fstore %3$d
                    ldc 2.5d, dstore %4$d, make java/util/ArrayList, astore %5$d
                    iinc %1$d -30000, iinc %1$d 1, invokestatic java/lang/System.gc()V
                    iload %1$d, print I, lload %2$d, print J, fload %3$d, print F
                    dload %4$d, print D, aload %5$d, print Object"""
                    .formatted(slot, slot + 1, slot + 3, slot + 4, slot + 6));
        }

        world.run("goto_w", """
                iconst_0, istore 0, iconst_0, istore 1
                top:, iinc 1 1, iload 1, iconst_3, if_icmpgt end
                %s goto top, end:, iload 0, print I""".formatted("iinc 0 1, ".repeat(20000)));
        world.run("deep stack",
                "lconst_1, ".repeat(5000) + "ladd, ".repeat(4999) + "print J");

        StringBuilder constants = new StringBuilder("iconst_0");
        StringBuilder cases = new StringBuilder();
        StringBuilder targets = new StringBuilder();
        for (int i = 0; i < 1000; i++) {
            constants.append(", ldc ").append(100000 + i).append(", iadd");
            cases.append(' ').append(i * i).append(" case").append(i);
            targets.append(", case").append(i).append(":, sipush ").append(i).append(", goto end");
        }
        world.run("ldc_w", constants + ", print I, ldc \"far\", print Object, ldc 0.5f, print F");
        world.run("long lookupswitch",
                "ldc 603729, lookupswitch case0" + cases + targets + ", end:, print I");

        world.add("public class Many\npublic static last(" + "J".repeat(127) + "I)J {"
                + "lload 0, lload 252, ladd, iload 254, i2l, ladd, lreturn }");
        world.run("255 argument slots", "ldc 100L, " + "lconst_1, ".repeat(126)
                + "iconst_5, invokestatic Many.last(" + "J".repeat(127) + "I)J, print J");
        world.run("255 dimensions", "iconst_1, ".repeat(255) + "multianewarray " + "[".repeat(255)
                + "I 255, invokevirtual Object.getClass()Ljava/lang/Class;, areturn");
    }
}
