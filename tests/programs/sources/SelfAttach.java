import net.bytebuddy.agent.ByteBuddyAgent;

/** Byte Buddy attaches to its own JVM, through a second process unless it is told that it need not. */
public class SelfAttach {
    public static void main(String[] args) {
        System.out.println("retransform " + ByteBuddyAgent.install().isRetransformClassesSupported());
    }
}
