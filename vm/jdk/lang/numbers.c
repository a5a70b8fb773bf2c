/* The bits of floating-point numbers, and StrictMath.
 *
 * StrictMath must match fdlibm bit for bit, which no system library does. The JDK's libjava.so
 * has fdlibm behind functions that ignore their JNI arguments, so those are borrowed from it. */
#include "classes/image.h"
#include "jdk/native.h"
#include "os/lock.h"
#include "os/pure_library.h"

#include <errno.h>
#include <math.h>
#include <string.h>

static int32_t float_to_bits(UNUSED Thread *t, float value)
{
    return (Value){.f = value}.i;
}

static float float_from_bits(UNUSED Thread *t, int32_t bits)
{
    return (Value){.i = bits}.f;
}

static int64_t double_to_bits(UNUSED Thread *t, double value)
{
    return (Value){.d = value}.j;
}

static double double_from_bits(UNUSED Thread *t, int64_t bits)
{
    return (Value){.j = bits}.d;
}

/* A function of one argument ignores y. */
typedef double Fdlibm(void *env, void *cls, double x, double y);

/* NULL means an exception is pending. */
static Fdlibm *find_fdlibm(Thread *t, const char *symbol)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static PureLibrary library;
    const char *path = scratch_printf(t, "%s/lib/libjava.so", image_jdk_dir());
    if (!path)
        return NULL;
    lock_acquire(&lock);
    int error = library.base || pure_library_map(&library, path) ? 0 : errno;
    Fdlibm *function = error ? NULL : (Fdlibm *)pure_library_find(&library, symbol);
    lock_release(&lock);
    if (!function)
        exception_throw(t, JDK_UNSATISFIED_LINK_ERROR, "cannot load %s from %s: %s", symbol, path,
                        error ? strerror(error) : "no such symbol");
    return function;
}

#define STRICT_FUNCTIONS(X) \
    X(sin, "(D)D")          \
    X(cos, "(D)D")          \
    X(tan, "(D)D")          \
    X(asin, "(D)D")         \
    X(acos, "(D)D")         \
    X(atan, "(D)D")         \
    X(log, "(D)D")          \
    X(log10, "(D)D")        \
    X(log1p, "(D)D")        \
    X(expm1, "(D)D")        \
    X(sinh, "(D)D")         \
    X(cosh, "(D)D")         \
    X(tanh, "(D)D")         \
    X(atan2, "(DD)D")       \
    X(IEEEremainder, "(DD)D")

#define AS_FUNCTION(name, descriptor)                                                     \
    static double strict_##name(Thread *t, double x, double y)                            \
    {                                                                                     \
        static Fdlibm *_Atomic cached;                                                    \
        Fdlibm *function = cached;                                                        \
        if (!function && (function = find_fdlibm(t, "Java_java_lang_StrictMath_" #name))) \
            cached = function;                                                            \
        return function ? function(NULL, NULL, x, y) : 0;                                 \
    }
STRICT_FUNCTIONS(AS_FUNCTION)
#undef AS_FUNCTION

static double square_root(UNUSED Thread *t, double x)
{
    return sqrt(x);
}

#define AS_NATIVE(name, descriptor) NATIVE(#name descriptor, strict_##name),
static const Native strict_natives[] = {NATIVE("sqrt(D)D", square_root),
                                        STRICT_FUNCTIONS(AS_NATIVE)};
#undef AS_NATIVE

static const Native float_natives[] = {
    NATIVE("floatToRawIntBits(F)I", float_to_bits),
    NATIVE("intBitsToFloat(I)F", float_from_bits),
};

static const Native double_natives[] = {
    NATIVE("doubleToRawLongBits(D)J", double_to_bits),
    NATIVE("longBitsToDouble(J)D", double_from_bits),
};

const NativeClass number_natives[] = {
    NATIVE_CLASS("java/lang/StrictMath", strict_natives),
    NATIVE_CLASS("java/lang/Float", float_natives),
    NATIVE_CLASS("java/lang/Double", double_natives),
    {0},
};
