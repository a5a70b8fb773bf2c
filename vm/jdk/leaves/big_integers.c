/* Leaves for BigInteger's multiplication. Its numbers are ints, the most significant first. Here
 * they become 64-bit limbs, the least significant first, which needs a quarter of the products. */
#include "classes/array_class.h"
#include "jdk/leaves/leaves.h"

enum { MAX_INTS = 512, MAX_LIMBS = MAX_INTS / 2 };

typedef uint64_t Limb;
typedef unsigned __int128 Product;

/* The sum of the products in one column, with what earlier columns carried. */
typedef struct {
    Product low;
    Limb high;
} Column;

static inline void column_add(Column *column, Limb a, Limb b)
{
    column->high += __builtin_add_overflow(column->low, (Product)a * b, &column->low);
}

static inline Limb column_finish(Column *column)
{
    Limb limb = (Limb)column->low;
    *column = (Column){column->low >> 64 | (Product)column->high << 64, 0};
    return limb;
}

/* Returns how many limbs there are, or 0 if the array does not hold a number of count ints. */
static size_t read_limbs(const Thread *t, Limb *limbs, Ref array, int32_t count)
{
    const uint32_t *ints = leaf_span(t, array, 0, count, 2);
    if (!ints || count > MAX_INTS)
        return 0;
    size_t length = 0;
    for (; count > 1; count -= 2)
        limbs[length++] = (Limb)ints[count - 2] << 32 | ints[count - 1];
    if (count)
        limbs[length++] = ints[0];
    return length;
}

static void write_limbs(uint32_t *ints, size_t count, const Limb *limbs, size_t length)
{
    for (size_t i = 0; i < count && i / 2 < length; i++)
        ints[count - 1 - i] = (uint32_t)(limbs[i / 2] >> i % 2 * 32);
}

static Ref try_new_ints(Thread *t, int32_t count)
{
    const Class *cls = primitive_class('I')->array_class;
    Object *array = heap_try_alloc(t, cls->id, array_size(cls, count));
    if (array)
        FIELD(array, int32_t, ARRAY_LENGTH_OFFSET) = count;
    return ref_encode(t, array);
}

/* The result is in product, or in a new array if product is too short. */
static int64_t multiply(Thread *t, Ref x, int32_t x_count, Ref y, int32_t y_count, Ref product)
{
    Limb a[MAX_LIMBS], b[MAX_LIMBS], result[2 * MAX_LIMBS];
    size_t a_length = read_limbs(t, a, x, x_count);
    size_t b_length = read_limbs(t, b, y, y_count);
    int32_t count = x_count + y_count;
    if (!a_length || !b_length ||
        (leaf_length(t, product) < count && !(product = try_new_ints(t, count))))
        return LEAF_DECLINED;
    Column column = {0};
    for (size_t k = 0; k < a_length + b_length; k++) {
        size_t end = k < a_length ? k + 1 : a_length;
        for (size_t i = k < b_length ? 0 : k - b_length + 1; i < end; i++)
            column_add(&column, a[i], b[k - i]);
        result[k] = column_finish(&column);
    }
    write_limbs(ARRAY_DATA(leaf_object(t, product), uint32_t), count, result, a_length + b_length);
    return product;
}

static int64_t square(Thread *t, Ref x, int32_t count, Ref product, int32_t product_count)
{
    if (product_count != 2 * (int64_t)count || leaf_length(t, product) < product_count)
        return LEAF_DECLINED;
    return multiply(t, x, count, x, count, product);
}

/* Returns the borrow. */
static Limb subtract(Limb *difference, const Limb *a, const Limb *b, size_t length)
{
    Limb borrow = 0;
    for (size_t i = 0; i < length; i++) {
        Product wide = (Product)a[i] - b[i] - borrow;
        difference[i] = (Limb)wide;
        borrow = (Limb)(wide >> 64) & 1;
    }
    return borrow;
}

/* x * y / 2^(32 * count) modulo n, where inverse is -1 / n modulo 2^64. Each of the low columns is
 * made zero by a multiple of n (the "finely integrated product scanning" of Koc et al.). */
static int64_t montgomery_multiply(Thread *t, Ref x, Ref y, Ref modulus, int32_t count,
                                   int64_t inverse, Ref product)
{
    Limb a[MAX_LIMBS], b[MAX_LIMBS], n[MAX_LIMBS], m[MAX_LIMBS];
    uint32_t *out = leaf_span(t, product, 0, count, 2);
    size_t length = read_limbs(t, n, modulus, count);
    if (!out || !length || count % 2 || read_limbs(t, a, x, count) != length ||
        read_limbs(t, b, y, count) != length)
        return LEAF_DECLINED;
    Column column = {0};
    for (size_t k = 0; k < length; k++) {
        for (size_t i = 0; i < k; i++) {
            column_add(&column, a[i], b[k - i]);
            column_add(&column, m[i], n[k - i]);
        }
        column_add(&column, a[k], b[0]);
        m[k] = (Limb)column.low * (Limb)inverse;
        column_add(&column, m[k], n[0]);
        column_finish(&column);
    }
    for (size_t k = 0; k < length; k++) {
        for (size_t i = k + 1; i < length; i++) {
            column_add(&column, a[i], b[length + k - i]);
            column_add(&column, m[i], n[length + k - i]);
        }
        m[k] = column_finish(&column);
    }
    bool is_reduced = subtract(a, m, n, length) > column.low;
    write_limbs(out, count, is_reduced ? m : a, length);
    return product;
}

static int64_t montgomery_square(Thread *t, Ref x, Ref modulus, int32_t count, int64_t inverse,
                                 Ref product)
{
    return montgomery_multiply(t, x, x, modulus, count, inverse, product);
}

static const LeafMethod methods[] = {
    LEAF("implMultiplyToLen([II[II[I)[I", multiply, LEAF_WRITES),
    LEAF("implSquareToLen([II[II)[I", square, LEAF_WRITES),
    LEAF("implMontgomeryMultiply([I[I[IIJ[I)[I", montgomery_multiply, LEAF_WRITES),
    LEAF("implMontgomerySquare([I[IIJ[I)[I", montgomery_square, LEAF_WRITES),
};

const LeafClass big_integer_leaves[] = {
    LEAF_CLASS("java/math/BigInteger", methods, NULL),
    {0},
};
