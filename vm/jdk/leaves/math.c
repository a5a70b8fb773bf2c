/* Leaves for the functions of Math that may differ from StrictMath's by an ulp, as HotSpot's do.
 * The C library's functions are within that bound, and several times faster. */
#include <math.h>

#include "jdk/leaves/leaves.h"

static double as_double(int64_t bits)
{
    return (Value){.j = bits}.d;
}

static float as_float(int32_t bits)
{
    return (Value){.i = bits}.f;
}

static int64_t bits_of(double value)
{
    return (Value){.d = value}.j;
}

/* For doubles, the C library reduces a huge angle too roughly if it lies near a multiple of a right
 * angle. */
#define HUGE_ANGLE 0x1p26

#define TRIGONOMETRIC(name)                                                  \
    static int64_t math_##name(UNUSED Thread *t, int64_t bits)               \
    {                                                                        \
        double x = as_double(bits);                                          \
        return bits_of(fabs(x) > HUGE_ANGLE ? (double)name##l(x) : name(x)); \
    }
TRIGONOMETRIC(sin)
TRIGONOMETRIC(cos)
TRIGONOMETRIC(tan)
#undef TRIGONOMETRIC

static int64_t math_sqrt(UNUSED Thread *t, int64_t x)
{
    return bits_of(sqrt(as_double(x)));
}

static int64_t math_exp(UNUSED Thread *t, int64_t x)
{
    return bits_of(exp(as_double(x)));
}

static int64_t math_log(UNUSED Thread *t, int64_t x)
{
    return bits_of(log(as_double(x)));
}

/* The C library's log10 for doubles may be two ulps off. */
static int64_t math_log10(UNUSED Thread *t, int64_t x)
{
    return bits_of((double)log10l(as_double(x)));
}

/* In C, 1 to any power is 1, and so is -1 to an infinite power. Java gives NaN for an exponent that
 * is not finite. */
static int64_t math_pow(UNUSED Thread *t, int64_t base, int64_t exponent)
{
    double x = as_double(base);
    double y = as_double(exponent);
    if (y == 2)
        return bits_of(x * x);
    return bits_of(fabs(x) == 1 && !isfinite(y) ? NAN : pow(x, y));
}

static int64_t fma_double(UNUSED Thread *t, int64_t a, int64_t b, int64_t c)
{
    return bits_of(fma(as_double(a), as_double(b), as_double(c)));
}

static int64_t fma_float(UNUSED Thread *t, int32_t a, int32_t b, int32_t c)
{
    return (Value){.f = fmaf(as_float(a), as_float(b), as_float(c))}.i;
}

static const LeafMethod math_methods[] = {
    LEAF("log10(D)D", math_log10, LEAF_TOTAL), LEAF("pow(DD)D", math_pow, LEAF_TOTAL),
    LEAF("fma(DDD)D", fma_double, LEAF_TOTAL), LEAF("fma(FFF)F", fma_float, LEAF_TOTAL),
    LEAF("sin(D)D", math_sin, LEAF_TOTAL),     LEAF("cos(D)D", math_cos, LEAF_TOTAL),
    LEAF("tan(D)D", math_tan, LEAF_TOTAL),     LEAF("exp(D)D", math_exp, LEAF_TOTAL),
    LEAF("log(D)D", math_log, LEAF_TOTAL),
};

/* It is exact. From 21 on, the library works it out bit by bit. */
static const LeafMethod strict_methods[] = {
    LEAF("sqrt(D)D", math_sqrt, LEAF_TOTAL),
};

const LeafClass math_leaves[] = {
    LEAF_CLASS("java/lang/StrictMath", strict_methods, NULL),
    LEAF_CLASS("java/lang/Math", math_methods, NULL),
    {0},
};
