// options: -Xmx64m
// modes: every verify int
// tags: sanitize
import static support.Show.print;

import java.util.Random;

/**
 * Rewires a long-lived graph at random while garbage pours through the nursery, so that old objects
 * keep gaining the only reference to young ones, by every kind of store.
 */
public class ObjectGraph {
    static class Node implements Cloneable {
        final int id;
        final byte[] payload;
        int hash;
        Node left;
        volatile Node right;

        Node(int id, int size) {
            this.id = id;
            payload = new byte[size];
            java.util.Arrays.fill(payload, (byte) id);
        }

        Node copy() throws CloneNotSupportedException {
            Node copy = (Node) clone();
            copy.hash = 0;
            return copy;
        }
    }

    static long checksum(Node node, int depth) {
        if (node == null || depth == 0) {
            return 1;
        }
        if (node.hash != 0 && node.hash != System.identityHashCode(node)) {
            print("hash changed", node.id);
        }
        return node.id + java.util.Arrays.hashCode(node.payload) + 31 * checksum(node.left, depth - 1)
                + 17 * checksum(node.right, depth - 1);
    }

    public static void main(String[] args) throws Exception {
        Random random = new Random(1);
        java.lang.reflect.Field left = Node.class.getDeclaredField("left");
        Node[] nodes = new Node[5000];
        java.util.Arrays.setAll(nodes, id -> new Node(id, 8));

        for (int step = 1; step <= 300_000; step++) {
            int at = random.nextInt(nodes.length - 2);
            Node young = new Node(step, step % 5000 == 0 ? 300_000 : random.nextInt(200));
            switch (random.nextInt(8)) {
                case 0 -> nodes[at] = young;
                case 1 -> nodes[at].left = young;
                case 2 -> nodes[at].right = young;
                case 3 -> nodes[at].right = nodes[random.nextInt(nodes.length)];
                case 4 -> System.arraycopy(new Node[] {young, nodes[at].copy()}, 0, nodes, at, 2);
                case 5 -> left.set(nodes[at], young);
                case 6 -> nodes[at].hash = System.identityHashCode(nodes[at]);
                default -> nodes[at].left = nodes[at];
            }
            if (step % 60_000 == 0) {
                long sum = 0;
                for (Node node : nodes) {
                    sum = sum * 3 + checksum(node, 2);
                }
                print("checksum", step, sum);
                System.gc();
            }
        }
    }
}
