// modes: every
import support.World;

/** Every form of pop, dup and swap, on constants, on locals and on computed values. */
public class StackOperations {
    /** An instruction, the types on the stack before it, and the types after it. */
    static final String[][] FORMS = {
        {"pop", "IA", "I"}, {"pop2", "AIF", "A"}, {"pop2", "IJ", "I"}, {"swap", "IA", "AI"},
        {"swap", "II", "II"}, {"dup", "A", "AA"}, {"dup_x1", "IA", "AIA"}, {"dup_x1", "II", "III"},
        {"dup_x2", "AFI", "IAFI"}, {"dup_x2", "JA", "AJA"}, {"dup2", "AI", "AIAI"},
        {"dup2", "D", "DD"}, {"dup2_x1", "FAI", "AIFAI"}, {"dup2_x1", "AJ", "JAJ"},
        {"dup2_x2", "IAFI", "FIIAFI"}, {"dup2_x2", "AID", "DAID"}, {"dup2_x2", "JIA", "IAJIA"},
        {"dup2_x2", "DJ", "JDJ"}, {"dup2_x2", "JJ", "JJJ"}, {"swap, dup_x1, pop, swap", "IA", "AI"},
    };

    public static void main(String[] args) {
        World world = new World("");
        for (String[] form : FORMS) {
            for (String source : new String[] {"constants", "locals", "results"}) {
                StringBuilder code = new StringBuilder();
                for (int i = 0; i < form[1].length(); i++) {
                    code.append(push(form[1].charAt(i), i, source));
                }
                code.append(form[0]);
                // Overwrites the locals that the values came from, and lets the collector run.
                for (int i = 0; i < form[1].length(); i++) {
                    code.append(", lconst_0, lstore ").append(2 * i);
                }
                code.append(", invokestatic java/lang/System.gc()V");
                for (int i = form[2].length() - 1; i >= 0; i--) {
                    code.append(", print ").append(form[2].substring(i, i + 1).replace("A", "Object"));
                }
                world.run(String.join(" ", form[0], form[1], source), code.toString());
            }
        }
    }

    static String push(char type, int position, String source) {
        int kind = "IJFDA".indexOf(type);
        String constant = new String[] {"ldc 1#", "ldc 900000000#L", "ldc #.5f", "ldc #.25d",
            "ldc \"s#\""}[kind].replace("#", Integer.toString(position));
        String use = switch (source) {
            case "locals" -> ", ?store #, ?load #, ";
            case "results" -> type == 'A' ? ", invokevirtual String.toUpperCase()String, " : ", ?neg, ";
            default -> ", ";
        };
        return constant.concat(
                use.replace('?', "ilfda".charAt(kind)).replace("#", Integer.toString(2 * position)));
    }
}
