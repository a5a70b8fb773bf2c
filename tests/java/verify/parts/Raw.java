package parts;

import org.objectweb.asm.Attribute;
import org.objectweb.asm.ByteVector;
import org.objectweb.asm.ClassWriter;

/** An attribute with any name and contents. */
public final class Raw extends Attribute {
    private final boolean inCode;
    private final int[] bytes;

    public Raw(String name, boolean inCode, int... bytes) {
        super(name);
        this.inCode = inCode;
        this.bytes = bytes;
    }

    @Override
    public boolean isCodeAttribute() {
        return inCode;
    }

    @Override
    protected ByteVector write(ClassWriter writer, byte[] code, int length, int stack, int locals) {
        ByteVector contents = new ByteVector();
        for (int value : bytes) {
            contents.putByte(value);
        }
        return contents;
    }
}
