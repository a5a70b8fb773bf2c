/* The natives of java.lang.invoke: resolving MemberNames, and retargeting call sites. */
#include "jdk/invoke/member_name.h"

#include "classes/access.h"
#include "classes/link.h"
#include "classes/resolve.h"
#include "classfile/descriptor.h"
#include "jdk/lang/build.h"
#include "jdk/lang/members.h"
#include "jdk/lang/unsafe.h"
#include "runtime/intern.h"

/* MemberName.flags, above the member's modifiers. */
enum {
    IS_METHOD = 1 << 16,
    IS_CONSTRUCTOR = 1 << 17,
    IS_FIELD = 1 << 18,
    IS_CALLER_SENSITIVE = 1 << 20,
    IS_TRUSTED_FINAL = 1 << 21,
    KIND_SHIFT = 24,
    KIND_MASK = 0xf,
};

enum { LOOKUP_UNCONDITIONAL = 0x20 };

static int32_t flags_of(const Object *member)
{
    return JDK_FIELD(member, const int32_t, "flags");
}

static ReferenceKind kind_of(const Object *member)
{
    return flags_of(member) >> KIND_SHIFT & KIND_MASK;
}

static uint64_t target_of(const Object *member)
{
    return FIELD(member, const uint64_t, known.member_name_target);
}

const Method *member_name_method(const Object *member)
{
    return method_by_id(target_of(member));
}

static const Field *member_name_field(const Object *member)
{
    uint64_t target = target_of(member);
    return &class_table[target >> 32]->fields[(uint32_t)target];
}

static bool bind(Thread *t, Handle member, const Class *cls, int32_t flags, uint64_t target)
{
    Object *mirror = class_mirror(t, cls);
    if (!mirror)
        return false;
    Object *object = handle_get(member);
    JDK_SET_REF(t, object, "clazz", mirror);
    JDK_FIELD(object, int32_t, "flags") = flags;
    FIELD(object, uint64_t, known.member_name_target) = target;
    return true;
}

static bool bind_field(Thread *t, Handle member, const Field *field, bool is_setter)
{
    int32_t kind = field->flags & ACC_STATIC ? REF_GET_STATIC : REF_GET_FIELD;
    if (is_setter)
        kind += REF_PUT_FIELD - REF_GET_FIELD;
    int32_t flags = field->flags | IS_FIELD | kind << KIND_SHIFT |
                    (member_is_trusted_final(field) ? IS_TRUSTED_FINAL : 0);
    const Class *holder = field->holder;
    return bind(t, member, holder, flags, (uint64_t)holder->id << 32 | (field - holder->fields));
}

static ReferenceKind call_kind(const Method *method, const Class *named, bool is_special)
{
    if (method->flags & ACC_STATIC)
        return REF_INVOKE_STATIC;
    if (is_special || (method->traits & METHOD_CONSTRUCTOR) || (method->flags & ACC_PRIVATE) ||
        ((method->flags | method->holder->flags) & ACC_FINAL))
        return REF_INVOKE_SPECIAL;
    return class_is_interface(method->holder) && class_is_interface(named) ? REF_INVOKE_INTERFACE
                                                                           : REF_INVOKE_VIRTUAL;
}

static bool bind_method(Thread *t, Handle member, const Method *method, const Class *named,
                        bool is_special)
{
    ReferenceKind kind = call_kind(method, named, is_special);
    int32_t flags = method->flags;
    /* A signature polymorphic method is resolved for one type at a time, so it is not varargs
     * here. */
    if (method->traits & METHOD_POLYMORPHIC)
        flags = (flags & ACC_STATIC) | ACC_NATIVE | ACC_SYNTHETIC | ACC_FINAL;
    flags |= (method->traits & METHOD_CONSTRUCTOR ? IS_CONSTRUCTOR : IS_METHOD) |
             (method->traits & METHOD_CALLER_SENSITIVE ? IS_CALLER_SENSITIVE : 0) |
             (int32_t)kind << KIND_SHIFT;
    /* The class library expects the holder of an invokevirtual target to be a class, so a method
     * inherited from an interface is reported under the named class. */
    bool is_inherited = kind == REF_INVOKE_VIRTUAL && class_is_interface(method->holder);
    return bind(t, member, is_inherited ? named : method->holder, flags, method_id(method));
}

bool member_name_init_method(Thread *t, Handle member, const Method *method)
{
    return bind_method(t, member, method, method->holder, false);
}

/* A signature polymorphic method is left unresolved, for the class library to deal with. */
static void init(Thread *t, Handle member, Handle reflected)
{
    if (native_class_is(object_class(handle_get(reflected)), "java/lang/reflect/Field")) {
        bind_field(t, member, member_field(t, handle_get(reflected)), false);
        return;
    }
    const Method *method = member_method(t, handle_get(reflected));
    if (!(method->traits & METHOD_POLYMORPHIC) && class_link(t, method->holder))
        member_name_init_method(t, member, method);
}

static void expand(Thread *t, Handle member)
{
    const Object *object = handle_get(member);
    if (!target_of(object)) {
        exception_throw(t, JDK_INTERNAL_ERROR, "nothing to expand");
        return;
    }
    bool is_field = flags_of(object) & IS_FIELD;
    const char *name =
        is_field ? member_name_field(object)->name : method_name(member_name_method(object));
    const char *descriptor = is_field ? member_name_field(object)->descriptor
                                      : method_descriptor(member_name_method(object));
    if (!JDK_GET_REF(t, handle_get(member), "name"))
        BUILD_SET(t, member, "name", intern_utf8(t, name));
    if (!JDK_GET_REF(t, handle_get(member), "type"))
        BUILD_SET(t, member, "type", string_new(t, descriptor));
}

/* This and write_type return a descriptor's length, and write the descriptor unless out is NULL. */
static size_t write_class(char *out, const Object *mirror)
{
    const Class *cls = mirror_class(mirror);
    if (class_is_primitive(cls)) {
        if (out)
            *out = cls->kind;
        return 1;
    }
    size_t length = strlen(cls->name);
    if (class_is_array(cls)) {
        if (out)
            stpcpy(out, cls->name);
        return length;
    }
    if (out) {
        *out = 'L';
        *stpcpy(out + 1, cls->name) = ';';
    }
    return length + 2;
}

static size_t write_type(const Thread *t, char *out, const Object *type)
{
    if (object_class(type) == known.mirror)
        return write_class(out, type);
    const Object *parameters = JDK_GET_REF(t, type, "ptypes");
    size_t length = 1;
    for (int32_t i = 0; i < array_length(parameters); i++)
        length += write_class(out ? out + length : NULL, array_get(t, parameters, i));
    if (out) {
        out[0] = '(';
        out[length] = ')';
    }
    length++;
    return length + write_class(out ? out + length : NULL, JDK_GET_REF(t, type, "rtype"));
}

/* type is a String, a Class or a MethodType. */
static const char *descriptor_of(Thread *t, const Object *type)
{
    if (object_class(type) == known.string)
        return string_to_modified_utf8(t, type);
    char *descriptor = scratch_alloc(t, write_type(t, NULL, type) + 1);
    if (descriptor)
        descriptor[write_type(t, descriptor, type)] = '\0';
    return descriptor;
}

static PoolUse use_of(ReferenceKind kind)
{
    return kind == REF_INVOKE_STATIC      ? USE_INVOKESTATIC
           : kind == REF_INVOKE_VIRTUAL   ? USE_INVOKEVIRTUAL
           : kind == REF_INVOKE_INTERFACE ? USE_INVOKEINTERFACE
                                          : USE_INVOKESPECIAL;
}

bool member_name_check(Thread *t, const Class *from, HandleRef ref)
{
    if (ref.kind <= REF_PUT_STATIC)
        return resolve_field(t, NULL, ref.named, ref.name, ref.descriptor);
    return resolve_method(t, from, ref.named, ref.name, ref.descriptor, use_of(ref.kind));
}

/* The caller class of a public lookup is only a placeholder, so it must not impose loader
 * constraints. */
static bool resolve_invocable(Thread *t, Handle member, HandleRef ref, const Class *caller,
                              bool is_public_lookup)
{
    bool is_constructor = flags_of(handle_get(member)) & IS_CONSTRUCTOR;
    if ((ref.name[0] == '<' && (!is_constructor || strcmp(ref.name, "<init>") != 0)) ||
        library_polymorphic_kind(ref.named->name, ref.name) == POLYMORPHIC_ADAPTED)
        return false;
    PoolUse use = is_constructor ? USE_INVOKESPECIAL : use_of(ref.kind);
    const Method *method = resolve_method(t, is_public_lookup ? NULL : caller, ref.named, ref.name,
                                          ref.descriptor, use);
    return method && (!is_public_lookup || access_check_method(t, caller, ref.named, method)) &&
           bind_method(t, member, method, ref.named, use == USE_INVOKESPECIAL);
}

/* False with no exception pending if the MemberName cannot stand for any member. */
static bool resolve_member(Thread *t, Handle member, const Class *caller, int32_t mode)
{
    const Object *object = handle_get(member);
    const Object *mirror = JDK_GET_REF(t, object, "clazz");
    const Object *name = JDK_GET_REF(t, object, "name");
    const Object *type = JDK_GET_REF(t, object, "type");
    if (!mirror || !name || !type) {
        exception_throw(t, JDK_ILLEGAL_ARGUMENT_EXCEPTION, "nothing to resolve");
        return false;
    }
    HandleRef ref = {.kind = kind_of(object), .named = mirror_class(mirror)};
    if (class_is_primitive(ref.named))
        return false;
    if (class_is_array(ref.named))
        ref.named = known.object;
    ref.name = string_to_modified_utf8(t, name);
    ref.descriptor = ref.name ? descriptor_of(t, type) : NULL;
    if (!ref.descriptor || !class_link(t, ref.named))
        return false;
    if (!(flags_of(handle_get(member)) & IS_FIELD))
        return resolve_invocable(t, member, ref, caller, caller && mode == LOOKUP_UNCONDITIONAL);
    /* The class library checks a field's access and type for itself. */
    const Field *field = resolve_field(t, NULL, ref.named, ref.name, ref.descriptor);
    return field && bind_field(t, member, field, ref.kind >= REF_PUT_FIELD);
}

static Object *resolve(Thread *t, Handle member, Handle caller, int32_t mode, bool is_speculative)
{
    bool is_field = flags_of(handle_get(member)) & IS_FIELD;
    const Class *from = handle_get(caller) ? mirror_class(handle_get(caller)) : NULL;
    if ((!is_field && target_of(handle_get(member))) || resolve_member(t, member, from, mode))
        return handle_get(member);
    if (!is_speculative)
        exception_throw(t, is_field ? JDK_NO_SUCH_FIELD_ERROR : JDK_NO_SUCH_METHOD_ERROR,
                        "%s resolution failed", is_field ? "field" : "method");
    else if (exception_pending(t) && exception_is(t, JDK_LINKAGE_ERROR))
        exception_catch(t);
    return NULL;
}

static int64_t object_field_offset(UNUSED Thread *t, Handle member)
{
    return member_name_field(handle_get(member))->offset;
}

static int64_t static_field_offset(UNUSED Thread *t, Handle member)
{
    return unsafe_static_offset(member_name_field(handle_get(member)));
}

static Object *static_field_base(Thread *t, Handle member)
{
    return unsafe_static_base(t, member_name_field(handle_get(member)));
}

/* For the class library's assertions: a pair of the member's offset or dispatch index (-1 for a
 * direct call) and its target. */
static Object *get_vm_info(Thread *t, Handle member)
{
    const Object *object = handle_get(member);
    bool is_field = flags_of(object) & IS_FIELD;
    int64_t index = -1;
    if (is_field)
        index = member_name_field(object)->offset;
    else if (kind_of(object) == REF_INVOKE_VIRTUAL || kind_of(object) == REF_INVOKE_INTERFACE)
        index = member_name_method(object)->dispatch_index;
    Handle info = build_array(t, known.object, 2);
    if (!handle_get(info) || !build_element(t, info, 0, library_box(t, 'J', (Value){.j = index})))
        return NULL;
    object = handle_get(member);
    array_set(t, handle_get(info), 1, is_field ? JDK_GET_REF(t, object, "clazz") : object);
    return handle_get(info);
}

static void set_call_site_target(Thread *t, Handle site, Handle target)
{
    JDK_SET_REF(t, handle_get(site), "target", handle_get(target));
    atomic_thread_fence(memory_order_seq_cst);
}

static void refuse_reflective_call(Thread *t)
{
    FrameIterator it = frames_of(t);
    frames_next(&it);
    exception_throw(t, "java/lang/UnsupportedOperationException",
                    "MethodHandle.%s cannot be invoked reflectively", method_name(it.method));
}

static const Native linkage_natives[] = {
    NATIVE_NOTHING("registerNatives()V"),
    NATIVE("init(LL)V", init),
    NATIVE("expand(L)V", expand),
    NATIVE("resolve(LLIZ)L", resolve),
    NATIVE("objectFieldOffset(L)J", object_field_offset),
    NATIVE("staticFieldOffset(L)J", static_field_offset),
    NATIVE("staticFieldBase(L)L", static_field_base),
    NATIVE("getMemberVMInfo(L)L", get_vm_info),
    NATIVE("setCallSiteTargetNormal(LL)V", set_call_site_target),
    NATIVE("setCallSiteTargetVolatile(LL)V", set_call_site_target),
    NATIVE_NOTHING("clearCallSiteContext(L)V"),
    NATIVE_NOTHING("getNamedCon(IL)I"),
};

static const Native handle_natives[] = {
    NATIVE("invoke(L)L", refuse_reflective_call),
    NATIVE("invokeExact(L)L", refuse_reflective_call),
};

const NativeClass member_name_natives[] = {
    NATIVE_CLASS(METHOD_HANDLE_NATIVES, linkage_natives),
    NATIVE_CLASS(JDK_METHOD_HANDLE, handle_natives),
    {0},
};
