package support;

/** The values at which arithmetic and conversions change their behaviour. */
public final class Edges {
    public static final int[] INTS = {
        Integer.MIN_VALUE, Integer.MIN_VALUE + 1, -65536, -32769, -129, -33, -7, -2, -1, 0, 1, 2, 7,
        31, 32, 33, 63, 64, 127, 128, 255, 32768, 65535, 16777217, 0x12345678, Integer.MAX_VALUE,
    };

    public static final long[] LONGS = {
        Long.MIN_VALUE, Long.MIN_VALUE + 1, -0x100000000L, -0x80000001L, -0x80000000L, -65, -7, -1,
        0, 1, 2, 7, 32, 63, 64, 65, 0x7fffffffL, 0x80000000L, 0xffffffffL, 0x100000000L,
        (1L << 53) + 1, (1L << 60) + (1L << 36) + 1, 0x123456789abcdef0L, Long.MAX_VALUE,
    };

    public static final float[] FLOATS = {
        Float.NaN, Float.NEGATIVE_INFINITY, -Float.MAX_VALUE, -0x1p63f, -0x1.000002p31f, -5.5f, -1f,
        -0.5f, -Float.MIN_VALUE, -0f, 0f, Float.MIN_VALUE, Float.MIN_NORMAL, 0.1f, 1f, 1.5f, 3f,
        0x1p24f, 0x1.fffffep30f, 0x1p31f, 0x1p63f, Float.MAX_VALUE, Float.POSITIVE_INFINITY,
    };

    public static final double[] DOUBLES = {
        Double.NaN, Double.NEGATIVE_INFINITY, -Double.MAX_VALUE, -0x1p63, -2147483649.0,
        -2147483648.9, -5.5, -1, -0.5, -Double.MIN_VALUE, -0.0, 0, Double.MIN_VALUE,
        Double.MIN_NORMAL, 0x1p-150, 0.1, 1, 0x1.000001p0, 3, 2147483647.9, 0x1p31, 0x1p53,
        0x1.fffffffffffffp62, 0x1p63, 0x1.ffffffp127, Double.MAX_VALUE, Double.POSITIVE_INFINITY,
    };

    private Edges() {}
}
