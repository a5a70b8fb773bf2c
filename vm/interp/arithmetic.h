/* arithmetic.h: the operations where Java defines what C leaves open (JVMS 2.8 and 6.5). */
#ifndef VM_INTERP_ARITHMETIC_H
#define VM_INTERP_ARITHMETIC_H

#include <math.h>
#include <stdint.h>

/* Every float is exactly a double, so these serve both. */

static inline int32_t saturate_to_int(double value)
{
    if (value > INT32_MIN && value < INT32_MAX)
        return (int32_t)value;
    return isnan(value) ? 0 : value < 0 ? INT32_MIN : INT32_MAX;
}

static inline int64_t saturate_to_long(double value)
{
    if (value > -0x1p63 && value < 0x1p63)
        return (int64_t)value;
    return isnan(value) ? 0 : value < 0 ? INT64_MIN : INT64_MAX;
}

static inline int32_t compare_floating(double a, double b, int32_t if_unordered)
{
    return isunordered(a, b) ? if_unordered : (a > b) - (a < b);
}

#endif
