// modes: stress verify comp
import static support.Show.print;

/** Fields of every size keep their own values through inheritance, hiding and cloning. */
public class Fields {
    interface Limits {
        long[] INHERITED = {42};
    }

    static class Base implements Limits, Cloneable {
        static byte sb;
        static char sc;
        static short ss;
        static boolean sz;
        static int si;
        static volatile long sl;
        static float sf;
        static double sd;
        static Object so;

        byte b;
        long l;
        Object o;
        boolean z;
        int hidden = 1;

        Object copy() throws CloneNotSupportedException {
            return clone();
        }
    }

    static class Middle extends Base {
        short s;
        double d;
        volatile byte vb;
        String hidden = "middle";
    }

    static class Leaf extends Middle {
        char c;
        float f;
        volatile long vl;
        volatile Object vo;
        volatile double vd;
        int i;

        void show(String label) {
            print(label, b, l, o, z, s, d, vb, (int) c, f, vl, vo, vd, i, hidden, ((Base) this).hidden);
        }
    }

    public static void main(String[] args) throws Exception {
        Leaf leaf = new Leaf();
        leaf.show("defaults");
        leaf.b = leaf.vb = -1;
        leaf.l = leaf.vl = 0x8000000180000001L;
        leaf.o = leaf.vo = new StringBuilder("object");
        leaf.z = true;
        leaf.s = -2;
        leaf.d = leaf.vd = -1e300;
        leaf.c = 0xffff;
        leaf.f = -1.5f;
        leaf.i = Integer.MIN_VALUE;
        leaf.show("set");
        Leaf copy = (Leaf) leaf.copy();
        leaf.b = 0;
        leaf.s = 0;
        leaf.c = 0;
        leaf.show("neighbours of cleared fields");
        copy.show("clone");

        showStatics();
        Leaf.sb = -1;
        Leaf.sc = 0xffff;
        Middle.ss = -2;
        Base.sz = true;
        Base.si = -3;
        Base.sl = Long.MIN_VALUE;
        Base.sf = 0.25f;
        Base.sd = -0.0;
        Base.so = new int[] {1};
        showStatics();
        print("from an interface", Leaf.INHERITED);

        try {
            new Fields().clone();
        } catch (CloneNotSupportedException e) {
            print("not cloneable", e);
        }
    }

    static void showStatics() {
        print("statics", Base.sb, (int) Base.sc, Base.ss, Base.sz, Base.si, Base.sl, Base.sf,
                Base.sd, Base.so);
    }
}
