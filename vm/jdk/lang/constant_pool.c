/* jdk.internal.reflect.ConstantPool, through which annotations are parsed. Its natives are given
 * the mirror of the class whose pool it is. */
#include "classes/dispatch.h"
#include "classes/loader.h"
#include "classes/resolve.h"
#include "jdk/lang/annotations.h"
#include "jdk/lang/build.h"
#include "jdk/lang/members.h"
#include "runtime/intern.h"

#define POOL_CLASS "jdk/internal/reflect/ConstantPool"
#define TAG(name) (1U << CONSTANT_##name)
#define METHOD_TAGS (TAG(METHODREF) | TAG(INTERFACE_METHODREF))
#define MEMBER_TAGS (METHOD_TAGS | TAG(FIELDREF))

static Object *get_constant_pool(Thread *t, Handle self)
{
    if (!mirror_class(handle_get(self))->file)
        return NULL;
    Handle pool = build_object(t, JDK_LOAD(t, POOL_CLASS));
    BUILD_SET(t, pool, "constantPoolOop", handle_get(self));
    return handle_get(pool);
}

/* The pool's class if the entry has one of the tags, or else NULL with an exception pending. */
static const Class *check_entry(Thread *t, Handle owner, int32_t index, unsigned tags)
{
    const Class *cls = mirror_class(handle_get(owner));
    if (index <= 0 || index >= cls->file->constant_count)
        exception_throw(t, JDK_ILLEGAL_ARGUMENT_EXCEPTION, "Constant pool index out of bounds");
    else if (!(tags & 1U << cls->file->tags[index]))
        exception_throw(t, JDK_ILLEGAL_ARGUMENT_EXCEPTION, "Wrong type at constant pool index");
    return exception_pending(t) ? NULL : cls;
}

static Constant entry_at(Thread *t, Handle owner, int32_t index, unsigned tags)
{
    const Class *cls = check_entry(t, owner, index, tags);
    return cls ? cls->file->constants[index] : (Constant){0};
}

/* Annotations use these, and so may use an entry past the file's. */
static PlainConstant plain_at(Thread *t, Handle owner, int32_t index, unsigned tags)
{
    PlainConstant constant = annotations_constant(t, mirror_class(handle_get(owner)), index);
    return (tags & 1U << constant.tag) || check_entry(t, owner, index, tags) ? constant
                                                                             : (PlainConstant){0};
}

static uint64_t bits_at(Thread *t, Handle owner, int32_t index, unsigned tags)
{
    return plain_at(t, owner, index, tags).bits;
}

static int32_t get_size(UNUSED Thread *t, UNUSED Handle self, Handle owner)
{
    return mirror_class(handle_get(owner))->file->constant_count;
}

static int8_t get_tag(Thread *t, UNUSED Handle self, Handle owner, int32_t index)
{
    const Class *cls = check_entry(t, owner, index, ~0U);
    return (int8_t)(cls ? cls->file->tags[index] : 0);
}

static int32_t get_int(Thread *t, UNUSED Handle self, Handle owner, int32_t index)
{
    return (int32_t)bits_at(t, owner, index, TAG(INTEGER));
}

static int64_t get_long(Thread *t, UNUSED Handle self, Handle owner, int32_t index)
{
    return (int64_t)bits_at(t, owner, index, TAG(LONG));
}

static float get_float(Thread *t, UNUSED Handle self, Handle owner, int32_t index)
{
    return (Value){.i = (int32_t)bits_at(t, owner, index, TAG(FLOAT))}.f;
}

static double get_double(Thread *t, UNUSED Handle self, Handle owner, int32_t index)
{
    return (Value){.j = (int64_t)bits_at(t, owner, index, TAG(DOUBLE))}.d;
}

static Object *get_utf8(Thread *t, UNUSED Handle self, Handle owner, int32_t index)
{
    const char *text = plain_at(t, owner, index, TAG(UTF8)).text;
    text = text ? scratch_printf(t, "%s", text) : NULL;
    return text ? string_new(t, text) : NULL;
}

static Object *get_string(Thread *t, UNUSED Handle self, Handle owner, int32_t index)
{
    const Class *cls = check_entry(t, owner, index, TAG(STRING));
    return cls ? intern_utf8(t, constant_text(cls->file, index)) : NULL;
}

static int32_t get_class_index(Thread *t, UNUSED Handle self, Handle owner, int32_t index)
{
    return entry_at(t, owner, index, MEMBER_TAGS).first;
}

static int32_t get_pair_index(Thread *t, UNUSED Handle self, Handle owner, int32_t index)
{
    return entry_at(t, owner, index, MEMBER_TAGS | TAG(INVOKE_DYNAMIC)).second;
}

static Object *new_strings(Thread *t, const char *const *texts, size_t count)
{
    Handle result = build_array(t, known.string, (int64_t)count);
    for (size_t i = 0; i < count && !exception_pending(t); i++)
        build_element(t, result, i, string_new(t, texts[i]));
    return handle_get(result);
}

static Object *get_pair(Thread *t, UNUSED Handle self, Handle owner, int32_t index)
{
    const Class *cls = check_entry(t, owner, index, TAG(NAME_AND_TYPE));
    if (!cls)
        return NULL;
    Constant pair = cls->file->constants[index];
    const char *texts[] = {constant_utf8(cls->file, pair.first),
                           constant_utf8(cls->file, pair.second)};
    return new_strings(t, texts, COUNT_OF(texts));
}

static Object *get_member_ref(Thread *t, UNUSED Handle self, Handle owner, int32_t index)
{
    const Class *cls = check_entry(t, owner, index, MEMBER_TAGS);
    if (!cls)
        return NULL;
    MemberRef ref = constant_member(cls->file, index);
    const char *texts[] = {constant_text(cls->file, ref.owner), ref.name, ref.descriptor};
    return new_strings(t, texts, COUNT_OF(texts));
}

static const Class *class_at(Thread *t, const Class *from, unsigned index, bool may_load)
{
    const char *name = constant_text(from->file, index);
    return may_load ? loader_load_for(t, from, name)
                    : loader_find_loaded(t, class_loader(t, from), name);
}

/* The Class, Field, Method or Constructor that an entry names. */
static Object *reflect(Thread *t, Handle owner, int32_t index, unsigned tags, bool may_load)
{
    const Class *from = check_entry(t, owner, index, tags);
    if (!from)
        return NULL;
    if (tags == TAG(CLASS))
        return build_mirror(t, class_at(t, from, index, may_load));
    MemberRef ref = constant_member(from->file, index);
    const Class *named = class_at(t, from, ref.owner, may_load);
    if (!named)
        return NULL;
    if (tags == METHOD_TAGS) {
        const Method *method = dispatch_lookup(named, ref.name, ref.descriptor);
        if (method)
            return member_reflect_method(t, method);
    } else {
        const Field *field = resolve_lookup_field(named, ref.name, ref.descriptor);
        if (field && !field_is_injected(field))
            return member_reflect_field(t, field);
    }
    exception_throw(t, "java/lang/RuntimeException", "Unable to look up %s in target class",
                    tags == METHOD_TAGS ? "method" : "field");
    return NULL;
}

#define DEFINE_REFLECTOR(name, tags, may_load)                                      \
    static Object *name(Thread *t, UNUSED Handle self, Handle owner, int32_t index) \
    {                                                                               \
        return reflect(t, owner, index, tags, may_load);                            \
    }
DEFINE_REFLECTOR(get_class, TAG(CLASS), true)
DEFINE_REFLECTOR(get_loaded_class, TAG(CLASS), false)
DEFINE_REFLECTOR(get_method, METHOD_TAGS, true)
DEFINE_REFLECTOR(get_loaded_method, METHOD_TAGS, false)
DEFINE_REFLECTOR(get_field, TAG(FIELDREF), true)
DEFINE_REFLECTOR(get_loaded_field, TAG(FIELDREF), false)

static const Native mirror_natives[] = {
    NATIVE("getConstantPool()L", get_constant_pool),
};

static const Native pool_natives[] = {
    NATIVE("getSize0(L)I", get_size),
    NATIVE("getTagAt0(LI)B", get_tag),
    NATIVE("getIntAt0(LI)I", get_int),
    NATIVE("getLongAt0(LI)J", get_long),
    NATIVE("getFloatAt0(LI)F", get_float),
    NATIVE("getDoubleAt0(LI)D", get_double),
    NATIVE("getUTF8At0(LI)L", get_utf8),
    NATIVE("getStringAt0(LI)L", get_string),
    NATIVE("getClassRefIndexAt0(LI)I", get_class_index),
    NATIVE("getNameAndTypeRefIndexAt0(LI)I", get_pair_index),
    NATIVE("getNameAndTypeRefInfoAt0(LI)L", get_pair),
    NATIVE("getMemberRefInfoAt0(LI)L", get_member_ref),
    NATIVE("getClassAt0(LI)L", get_class),
    NATIVE("getClassAtIfLoaded0(LI)L", get_loaded_class),
    NATIVE("getMethodAt0(LI)L", get_method),
    NATIVE("getMethodAtIfLoaded0(LI)L", get_loaded_method),
    NATIVE("getFieldAt0(LI)L", get_field),
    NATIVE("getFieldAtIfLoaded0(LI)L", get_loaded_field),
};

const NativeClass constant_pool_natives[] = {
    NATIVE_CLASS(JDK_CLASS, mirror_natives),
    NATIVE_CLASS(POOL_CLASS, pool_natives),
    {0},
};
