// options: -Djdk.attach.allowAttachSelf -XX:MaxMetaspaceSize=24m
// modes: comp
import static kit.Edit.*;
import static support.Show.*;

import java.lang.management.ManagementFactory;
import kit.Agent;

/** Versions that nothing runs are freed: together these are several times the limit. */
public class OldVersions {
    static class Subject {
        static String text() {
            return "old";
        }
    }

    public static void main(String[] args) throws Exception {
        Agent.attach();
        byte[] original = bytesOf(Subject.class);
        long unloaded = ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount();
        int right = 0;
        for (int i = 0; i < 150; i++) {
            String text = "version " + i;
            byte[] padded = edit(replace(original, "old", text), node -> {
                for (int k = 0; k < 8; k++) {
                    method(node, "text").visitAnnotation("LPad" + k + ";", true).visit("value", (k + text).repeat(5000));
                }
            });
            Agent.redefine(Subject.class, i % 10 == 0 ? original : padded);
            right += Subject.text().equals(i % 10 == 0 ? "old" : text) ? 1 : 0;
        }
        print("right", right);
        print("counted as unloaded", ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount() - unloaded > 50);
    }
}
