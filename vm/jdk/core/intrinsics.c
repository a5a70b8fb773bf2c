#include "runtime/intrinsic.h"

#include <string.h>

#include "base/text.h"
#include "classes/slots.h"
#include "classfile/attribute.h"
#include "classfile/descriptor.h"
#include "jdk/lang/members.h"
#include "jdk/lang/unsafe.h"
#include "jdk/native.h"

typedef struct {
    const char *name;
    const char *descriptor; /* How it starts. */
    Intrinsic intrinsic;
} Row;

static const Row unsafe_rows[] = {
    {"loadFence", "", INTRINSIC_ACQUIRE_FENCE},
    {"storeFence", "", INTRINSIC_RELEASE_FENCE},
    {"fullFence", "", INTRINSIC_FULL_FENCE},
    {"allocateInstance", "", INTRINSIC_ALLOCATE},
    {0},
};

static const Row class_rows[] = {
    {"isInstance", "", INTRINSIC_IS_INSTANCE},   {"isAssignableFrom", "", INTRINSIC_IS_ASSIGNABLE},
    {"isArray", "", INTRINSIC_IS_ARRAY},         {"isPrimitive", "", INTRINSIC_IS_PRIMITIVE},
    {"isInterface", "", INTRINSIC_IS_INTERFACE}, {0},
};

static const Row math_rows[] = {
    {"sqrt", "", INTRINSIC_SQRT},
    {"rint", "", INTRINSIC_RINT},
    {"floor", "", INTRINSIC_FLOOR},
    {"ceil", "", INTRINSIC_CEIL},
    {"min", "(II", INTRINSIC_MIN},
    {"min", "(JJ", INTRINSIC_MIN},
    {"max", "(II", INTRINSIC_MAX},
    {"max", "(JJ", INTRINSIC_MAX},
    {"multiplyHigh", "", INTRINSIC_MULTIPLY_HIGH},
    {0},
};

static const Row integer_rows[] = {
    {"rotateLeft", "", INTRINSIC_ROTATE_LEFT},
    {"bitCount", "", INTRINSIC_COUNT_ONES},
    {"numberOfLeadingZeros", "", INTRINSIC_LEADING_ZEROS},
    {"numberOfTrailingZeros", "", INTRINSIC_TRAILING_ZEROS},
    {"reverseBytes", "", INTRINSIC_SWAP_BYTES},
    {0},
};

static const Row floating_rows[] = {
    {"floatToRawIntBits", "", INTRINSIC_BITS},
    {"intBitsToFloat", "", INTRINSIC_BITS},
    {"doubleToRawLongBits", "", INTRINSIC_BITS},
    {"longBitsToDouble", "", INTRINSIC_BITS},
    {0},
};

static const Row virtual_thread_rows[] = {
    {"notifyJvmtiStart", "", INTRINSIC_NOTHING},
    {"notifyJvmtiEnd", "", INTRINSIC_NOTHING},
    {"notifyJvmtiMount", "", INTRINSIC_NOTHING},
    {"notifyJvmtiUnmount", "", INTRINSIC_NOTHING},
    {"notifyJvmtiHideFrames", "", INTRINSIC_NOTHING},
    {"notifyJvmtiDisableSuspend", "", INTRINSIC_NOTHING},
    {0},
};

#define ROWS(...) ((const Row[]){__VA_ARGS__, {0}})

static const struct {
    const char *name;
    const Row *rows;
} classes[] = {
    {UNSAFE_CLASS, unsafe_rows},
    {JDK_CLASS, class_rows},
    {"java/lang/Math", math_rows},
    {"java/lang/StrictMath", math_rows},
    {"java/lang/Integer", integer_rows},
    {"java/lang/Long", integer_rows},
    {"java/lang/Float", floating_rows},
    {"java/lang/Double", floating_rows},
    {JDK_OBJECT, ROWS({"getClass", "", INTRINSIC_GET_CLASS})},
    {"java/lang/Thread",
     ROWS({"currentThread", "", INTRINSIC_CURRENT_THREAD}, {"onSpinWait", "", INTRINSIC_SPIN_WAIT},
          {"ensureMaterializedForStackWalk", "", INTRINSIC_NOTHING})},
    {"java/lang/VirtualThread", virtual_thread_rows},
    {"java/lang/StringUTF16",
     ROWS({"getChar", "", INTRINSIC_GET_CHAR}, {"putChar", "", INTRINSIC_PUT_CHAR})},
    {"java/lang/ref/Reference", ROWS({"reachabilityFence", "", INTRINSIC_KEEP_ALIVE})},
    {"java/lang/reflect/Array", ROWS({"newArray", "", INTRINSIC_NEW_ARRAY})},
    {"java/lang/invoke/MethodHandleImpl", ROWS({"isCompileConstant", "", INTRINSIC_IS_CONSTANT})},
    {"java/lang/invoke/Invokers", ROWS({"checkCustomized", "", INTRINSIC_NOTHING})},
    {"jdk/internal/reflect/Reflection", ROWS({"getCallerClass", "", INTRINSIC_CALLER_CLASS})},
    {"jdk/internal/util/Preconditions", ROWS({"checkIndex", "", INTRINSIC_CHECK_INDEX})},
};

/* Unsafe's accesses are named by what they do, a type and an order. Those that are left out here
 * are Java methods that call the volatile ones. */
static Intrinsic unsafe_access(const Method *method)
{
    const char *name = method_name(method);
    bool is_native = method->flags & ACC_NATIVE;
    if (!starts_with(method_descriptor(method), "(L" JDK_OBJECT ";J"))
        return INTRINSIC_NONE;
    if (is_native && starts_with(name, "compareAnd"))
        return starts_with(name, "compareAndSet") ? INTRINSIC_COMPARE_AND_SET : INTRINSIC_EXCHANGE;
    bool is_get = starts_with(name, "get");
    if (!is_get && !starts_with(name, "put"))
        return INTRINSIC_NONE;
    if (is_native && ends_with(name, "Volatile"))
        return is_get ? INTRINSIC_GET_VOLATILE : INTRINSIC_PUT_VOLATILE;
    if (!is_get && (ends_with(name, "Release") || ends_with(name, "Opaque")))
        return INTRINSIC_PUT_RELEASE;
    bool is_plain =
        is_native || (ends_with(name, "Unaligned") && !strstr(method_descriptor(method), "Z)"));
    return !is_plain ? INTRINSIC_NONE : is_get ? INTRINSIC_GET : INTRINSIC_PUT;
}

Intrinsic library_intrinsic(const Method *method)
{
    const Class *holder = method->holder;
    for (size_t i = 0; holder->shared_links && i < COUNT_OF(classes); i++) {
        if (strcmp(holder->name, classes[i].name) != 0)
            continue;
        for (const Row *row = classes[i].rows; row->name; row++)
            if (strcmp(method_name(method), row->name) == 0 &&
                starts_with(method_descriptor(method), row->descriptor))
                return row->intrinsic;
        return classes[i].rows == unsafe_rows ? unsafe_access(method) : INTRINSIC_NONE;
    }
    return INTRINSIC_NONE;
}

bool library_is_inspected(const Method *method)
{
    return strcmp(method_name(method), "executePrivileged") == 0 &&
           native_class_is(method->holder, "java/security/AccessController");
}

bool library_relays_addresses(const Class *cls)
{
    return native_class_is(cls, "sun/misc/Unsafe");
}

bool library_is_exported(const Class *cls)
{
    return starts_with(cls->name, "java/") || starts_with(cls->name, "javax/");
}

bool library_is_scope_state(const Field *field)
{
    return strcmp(field->name, "state") == 0 &&
           (native_class_is(field->holder, "jdk/internal/foreign/MemorySessionImpl") ||
            native_class_is(field->holder, "jdk/internal/foreign/SharedScope"));
}

const Field *library_boxed_field(const Class *box)
{
    return class_declared_field(box, "value", NULL);
}

/* Beyond the finals that reflection cannot set, those that HotSpot trusts too. */
static bool has_trusted_finals(const Class *cls)
{
    static const char *const prefixes[] = {
        "java/lang/invoke/", "sun/invoke/",         "java/lang/Integer", "java/lang/Long",
        "java/lang/Boolean", "java/lang/Character", "java/lang/Enum",    "jdk/internal/foreign/"};
    if (cls == known.string || (cls->shared_links && strstr(cls->name, "FieldUpdater$")))
        return true;
    for (size_t i = 0; cls->loader_key == LOADER_BOOT && i < COUNT_OF(prefixes); i++)
        if (starts_with(cls->name, prefixes[i]))
            return true;
    return false;
}

/* A race may replace what these have cached, but only with a handle that does the same. */
static bool caches_handles(const Class *cls)
{
    return native_class_is(cls, JDK_VAR_HANDLE) ||
           native_class_is(cls, "java/lang/invoke/VarForm") ||
           native_class_is(cls, "jdk/internal/foreign/layout/ValueLayouts$AbstractValueLayout");
}

Constancy library_field_constancy(const Field *field)
{
    const Class *holder = field->holder;
    bool is_final = field->flags & ACC_FINAL;
    /* A string's bytes are stable too, but to know them gains too little. The library does replace
     * stable references that are not final, in races and in caches, and code would keep the old. */
    if (holder->loader_key == LOADER_BOOT && holder != known.string &&
        (is_final || field->kind != 'L' || caches_handles(holder)) &&
        attribute_has_annotation(holder->file, field_info(field).attributes,
                                 "Ljdk/internal/vm/annotation/Stable;"))
        return CONSTANCY_STABLE;
    /* The standard streams can be set, and so can a call site's target. Before Java 9 a class could
     * set its finals in any method. */
    if (!is_final || holder == jdk.system || native_class_is(holder, "java/lang/invoke/CallSite"))
        return CONSTANCY_NONE;
    if (field->flags & ACC_STATIC)
        return slots_is_set_late(holder, field) ? CONSTANCY_NONE : CONSTANCY_FINAL;
    return member_is_trusted_final(field) || has_trusted_finals(holder) ? CONSTANCY_FINAL
                                                                        : CONSTANCY_NONE;
}
