#include "jdk/lang/members.h"

#include "classes/link.h"
#include "classes/loader.h"
#include "classes/versions.h"
#include "classfile/attribute.h"
#include "classfile/descriptor.h"
#include "jdk/lang/build.h"
#include "runtime/intern.h"

#define FIELD_CLASS "java/lang/reflect/Field"
#define METHOD_CLASS "java/lang/reflect/Method"
#define CONSTRUCTOR_CLASS "java/lang/reflect/Constructor"
#define ANNOTATIONS "RuntimeVisibleAnnotations"
#define PARAMETER_ANNOTATIONS "RuntimeVisibleParameterAnnotations"
#define TYPE_ANNOTATIONS "RuntimeVisibleTypeAnnotations"

enum {
    ACC_MEMBER_MODIFIERS =
        ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED | ACC_STATIC | ACC_FINAL | ACC_SYNTHETIC,
    ACC_FIELD_MODIFIERS = ACC_MEMBER_MODIFIERS | ACC_VOLATILE | ACC_TRANSIENT | ACC_ENUM,
    ACC_METHOD_MODIFIERS = ACC_MEMBER_MODIFIERS | ACC_SYNCHRONIZED | ACC_BRIDGE | ACC_VARARGS |
                           ACC_NATIVE | ACC_ABSTRACT | ACC_STRICT,
};

static Object *type_mirror(Thread *t, const Class *from, const char *type)
{
    return build_mirror(t, loader_load_type(t, from, type));
}

/* Reflection describes a member as the newest version of its class has it. */
static const Method *newest_method(Thread *t, const Method *method)
{
    return &versions_newest(t, method->holder)->methods[method->index];
}

static AttributeTable field_attributes(const Class *version, const Field *field)
{
    return classfile_field(version->file, (size_t)(field - version->fields)).attributes;
}

bool member_is_trusted_final(const Field *field)
{
    return (field->flags & ACC_FINAL) &&
           ((field->flags & ACC_STATIC) || (field->holder->traits & (CLASS_HIDDEN | CLASS_RECORD)));
}

Object *member_reflect_field(Thread *t, const Field *field)
{
    HANDLE_SCOPE(t);
    const Class *holder = versions_newest(t, field->holder);
    Handle result = build_object(t, JDK_LOAD(t, FIELD_CLASS));
    BUILD_SET(t, result, "clazz", class_mirror(t, holder));
    BUILD_SET(t, result, "name", intern_utf8(t, field->name));
    BUILD_SET(t, result, "type", type_mirror(t, holder, field->descriptor));
    BUILD_SET(t, result, "signature", build_signature(t, holder, field_attributes(holder, field)));
    BUILD_SET(t, result, "annotations",
              build_attribute(t, holder, field_attributes(holder, field), ANNOTATIONS));
    if (exception_pending(t))
        return NULL;
    Object *object = handle_get(result);
    JDK_FIELD(object, int32_t, "slot") = (int32_t)(field - holder->fields);
    JDK_FIELD(object, int32_t, "modifiers") = field->flags & ACC_FIELD_MODIFIERS;
    JDK_FIELD(object, bool, "trustedFinal") = member_is_trusted_final(field);
    return object;
}

static Object *parameter_types(Thread *t, const Method *method)
{
    int32_t count = 0;
    for (const char *p = method_descriptor(method) + 1; *p != ')'; p = descriptor_next(p))
        count++;
    Handle result = build_array(t, known.mirror, count);
    const char *type = method_descriptor(method) + 1;
    for (int32_t i = 0; i < count && !exception_pending(t); i++, type = descriptor_next(type))
        build_element(t, result, i, type_mirror(t, method->holder, type));
    return exception_pending(t) ? NULL : handle_get(result);
}

static Object *exception_types(Thread *t, const Method *method)
{
    const ClassFile *file = method->holder->file;
    Bytes body = attribute_find(file, method_info(method).attributes, "Exceptions");
    size_t count = body.data ? read_u16(body.data) : 0;
    Handle result = build_array(t, known.mirror, (int64_t)count);
    for (size_t i = 0; i < count && !exception_pending(t); i++) {
        const char *name = constant_text(file, read_u16(body.data + 2 + 2 * i));
        build_element(t, result, i, build_mirror(t, loader_load_for(t, method->holder, name)));
    }
    return exception_pending(t) ? NULL : handle_get(result);
}

/* Method and Constructor each declare these fields, and JDK_FIELD caches one offset for each place
 * in the source. So this is a macro, expanded once for each class. */
#define SET_EXECUTABLE_FIELDS(t, result, method)                                             \
    do {                                                                                     \
        const Class *holder = (method)->holder;                                              \
        AttributeTable table = method_info(method).attributes;                               \
        BUILD_SET(t, result, "clazz", class_mirror(t, holder));                              \
        BUILD_SET(t, result, "parameterTypes", parameter_types(t, method));                  \
        BUILD_SET(t, result, "exceptionTypes", exception_types(t, method));                  \
        BUILD_SET(t, result, "signature", build_signature(t, holder, table));                \
        BUILD_SET(t, result, "annotations", build_attribute(t, holder, table, ANNOTATIONS)); \
        BUILD_SET(t, result, "parameterAnnotations",                                         \
                  build_attribute(t, holder, table, PARAMETER_ANNOTATIONS));                 \
        if (exception_pending(t))                                                            \
            break;                                                                           \
        Object *object = handle_get(result);                                                 \
        JDK_FIELD(object, int32_t, "slot") = (int32_t)method_index(method);                  \
        JDK_FIELD(object, int32_t, "modifiers") = (method)->flags & ACC_METHOD_MODIFIERS;    \
    } while (0)

static Handle new_constructor(Thread *t, const Method *method)
{
    Handle result = build_object(t, JDK_LOAD(t, CONSTRUCTOR_CLASS));
    SET_EXECUTABLE_FIELDS(t, result, method);
    return result;
}

static Handle new_method(Thread *t, const Method *method)
{
    Handle result = build_object(t, JDK_LOAD(t, METHOD_CLASS));
    SET_EXECUTABLE_FIELDS(t, result, method);
    BUILD_SET(t, result, "name", intern_utf8(t, method_name(method)));
    BUILD_SET(t, result, "returnType",
              type_mirror(t, method->holder, descriptor_return(method_descriptor(method))));
    BUILD_SET(
        t, result, "annotationDefault",
        build_attribute(t, method->holder, method_info(method).attributes, "AnnotationDefault"));
    return result;
}

Object *member_reflect_method(Thread *t, const Method *method)
{
    HANDLE_SCOPE(t);
    method = newest_method(t, method);
    bool is_constructor = (method->traits & METHOD_CONSTRUCTOR) != 0;
    Handle result = is_constructor ? new_constructor(t, method) : new_method(t, method);
    return exception_pending(t) ? NULL : handle_get(result);
}

const Field *member_field(const Thread *t, const Object *reflected)
{
    const Class *holder = mirror_class(JDK_GET_REF(t, reflected, "clazz"));
    return &holder->fields[JDK_FIELD(reflected, const int32_t, "slot")];
}

const Method *member_method(const Thread *t, const Object *reflected)
{
    if (native_class_is(object_class(reflected), METHOD_CLASS)) {
        const Class *holder = mirror_class(JDK_GET_REF(t, reflected, "clazz"));
        return &holder->methods[JDK_FIELD(reflected, const int32_t, "slot")];
    }
    const Class *constructed = mirror_class(JDK_GET_REF(t, reflected, "clazz"));
    return &constructed->methods[JDK_FIELD(reflected, const int32_t, "slot")];
}

/* NULL means an exception is pending. */
static const Class *linked_class(Thread *t, Handle mirror)
{
    const Class *cls = mirror_class(handle_get(mirror));
    return !cls->file || class_link(t, cls) ? cls : NULL;
}

static Object *get_declared_fields(Thread *t, Handle self, bool public_only)
{
    const Class *cls = linked_class(t, self);
    if (!cls)
        return NULL;
    Handle result = build_array(t, JDK_LOAD(t, FIELD_CLASS), cls->field_count);
    int32_t count = 0;
    for (uint32_t i = 0; i < cls->field_count && !exception_pending(t); i++)
        if (!public_only || (cls->fields[i].flags & ACC_PUBLIC))
            build_element(t, result, count++, member_reflect_field(t, &cls->fields[i]));
    return exception_pending(t) ? NULL : build_prefix(t, result, count);
}

static Object *declared_executables(Thread *t, Handle self, bool public_only, bool constructors)
{
    const Class *cls = linked_class(t, self);
    if (!cls)
        return NULL;
    const Class *kind = constructors ? JDK_LOAD(t, CONSTRUCTOR_CLASS) : JDK_LOAD(t, METHOD_CLASS);
    Handle result = build_array(t, kind, cls->method_count);
    int32_t count = 0;
    for (uint32_t i = 0; i < cls->method_count && !exception_pending(t); i++) {
        const Method *method = &cls->methods[i];
        bool wanted =
            constructors ? method->traits & METHOD_CONSTRUCTOR : method_name(method)[0] != '<';
        if (wanted && (!public_only || (method->flags & ACC_PUBLIC)))
            build_element(t, result, count++, member_reflect_method(t, method));
    }
    return exception_pending(t) ? NULL : build_prefix(t, result, count);
}

static Object *get_declared_methods(Thread *t, Handle self, bool public_only)
{
    return declared_executables(t, self, public_only, false);
}

static Object *get_declared_constructors(Thread *t, Handle self, bool public_only)
{
    return declared_executables(t, self, public_only, true);
}

static Object *new_record_component(Thread *t, const Class *cls, const char *name,
                                    const char *descriptor, AttributeTable table)
{
    HANDLE_SCOPE(t);
    const char *getter = scratch_printf(t, "()%s", descriptor);
    if (!getter)
        return NULL;
    const Method *accessor = class_declared_method(cls, name, getter);
    Handle result = build_object(t, JDK_LOAD(t, "java/lang/reflect/RecordComponent"));
    BUILD_SET(t, result, "clazz", class_mirror(t, cls));
    BUILD_SET(t, result, "name", intern_utf8(t, name));
    BUILD_SET(t, result, "type", type_mirror(t, cls, descriptor));
    BUILD_SET(t, result, "accessor", accessor ? member_reflect_method(t, accessor) : NULL);
    BUILD_SET(t, result, "signature", build_signature(t, cls, table));
    BUILD_SET(t, result, "annotations", build_attribute(t, cls, table, ANNOTATIONS));
    BUILD_SET(t, result, "typeAnnotations", build_attribute(t, cls, table, TYPE_ANNOTATIONS));
    return handle_get(result);
}

static Object *get_record_components(Thread *t, Handle self)
{
    const Class *cls = versions_newest(t, mirror_class(handle_get(self)));
    const ClassFile *file = cls->file;
    Bytes body = file ? attribute_find(file, file->attributes, "Record") : (Bytes){0};
    if (!body.data)
        return NULL;
    unsigned count = read_u16(body.data);
    Handle result = build_array(t, JDK_LOAD(t, "java/lang/reflect/RecordComponent"), count);
    const uint8_t *p = body.data + 2;
    for (unsigned i = 0; i < count && !exception_pending(t); i++) {
        const char *name = constant_utf8(file, read_u16(p));
        const char *descriptor = constant_utf8(file, read_u16(p + 2));
        AttributeTable table = p + 4;
        build_element(t, result, i, new_record_component(t, cls, name, descriptor, table));
        p = attribute_table_end(table);
    }
    return handle_get(result);
}

/* The parser leaves the names in MethodParameters unchecked, as JVMS 4.8 allows. */
static Object *parameter_name(Thread *t, const ClassFile *file, unsigned index)
{
    if (index == 0)
        return NULL;
    if (index >= file->constant_count)
        exception_throw(t, JDK_ILLEGAL_ARGUMENT_EXCEPTION, "Constant pool index out of bounds");
    else if (file->tags[index] != CONSTANT_UTF8)
        exception_throw(t, JDK_ILLEGAL_ARGUMENT_EXCEPTION, "Wrong type at constant pool index");
    return exception_pending(t) ? NULL : string_new(t, constant_utf8(file, index));
}

static Object *get_parameters(Thread *t, Handle self)
{
    const Method *method = newest_method(t, member_method(t, handle_get(self)));
    const ClassFile *file = method->holder->file;
    Bytes body = attribute_find(file, method_info(method).attributes, "MethodParameters");
    if (!body.data)
        return NULL;
    const Class *cls = JDK_LOAD(t, "java/lang/reflect/Parameter");
    Handle result = build_array(t, cls, body.data[0]);
    for (size_t i = 0; i < body.data[0] && !exception_pending(t); i++) {
        HANDLE_SCOPE(t);
        const uint8_t *entry = body.data + 1 + 4 * i;
        Handle parameter = build_object(t, cls);
        BUILD_SET(t, parameter, "name", parameter_name(t, file, read_u16(entry)));
        BUILD_SET(t, parameter, "executable", handle_get(self));
        if (build_element(t, result, i, handle_get(parameter))) {
            JDK_FIELD(handle_get(parameter), int32_t, "modifiers") = read_u16(entry + 2);
            JDK_FIELD(handle_get(parameter), int32_t, "index") = (int32_t)i;
        }
    }
    return handle_get(result);
}

static Object *get_method_type_annotations(Thread *t, Handle self)
{
    const Method *method = newest_method(t, member_method(t, handle_get(self)));
    return build_attribute(t, method->holder, method_info(method).attributes, TYPE_ANNOTATIONS);
}

static Object *get_field_type_annotations(Thread *t, Handle self)
{
    const Field *field = member_field(t, handle_get(self));
    const Class *holder = versions_newest(t, field->holder);
    return build_attribute(t, holder, field_attributes(holder, field), TYPE_ANNOTATIONS);
}

static const Native mirror_natives[] = {
    NATIVE("getDeclaredFields0(Z)L", get_declared_fields),
    NATIVE("getDeclaredMethods0(Z)L", get_declared_methods),
    NATIVE("getDeclaredConstructors0(Z)L", get_declared_constructors),
    NATIVE("getRecordComponents0()L", get_record_components),
};

static const Native executable_natives[] = {
    NATIVE("getParameters0()L", get_parameters),
    NATIVE("getTypeAnnotationBytes0()L", get_method_type_annotations),
};

static const Native field_natives[] = {
    NATIVE("getTypeAnnotationBytes0()L", get_field_type_annotations),
};

const NativeClass member_natives[] = {
    NATIVE_CLASS(JDK_CLASS, mirror_natives),
    NATIVE_CLASS("java/lang/reflect/Executable", executable_natives),
    NATIVE_CLASS(FIELD_CLASS, field_natives),
    {0},
};
