/* What the VM must know about particular classes and methods of the class library. */
#include <string.h>

#include "base/text.h"
#include "classfile/attribute.h"
#include "classfile/opcode.h"
#include "jdk/foreign/access.h"
#include "jdk/native.h"
#include "jdk/virtual/continuations.h"
#include "runtime/library.h"

#define REFERENCE_CLASS "java/lang/ref/Reference"

static void classify_reference(Class *cls)
{
    static const char *const roots[] = {
        [STRENGTH_SOFT] = "java/lang/ref/SoftReference",
        [STRENGTH_WEAK] = "java/lang/ref/WeakReference",
        [STRENGTH_FINAL] = "java/lang/ref/FinalReference",
        [STRENGTH_PHANTOM] = "java/lang/ref/PhantomReference",
    };
    cls->layout = cls->super->layout;
    cls->strength = cls->super->strength;
    if (native_class_is(cls, REFERENCE_CLASS))
        cls->layout = LAYOUT_REFERENCE;
    for (size_t i = 0; cls->layout == LAYOUT_REFERENCE && i < COUNT_OF(roots); i++)
        if (native_class_is(cls, roots[i]))
            cls->strength = (uint8_t)i;
}

static bool is_relay(const Class *cls)
{
    static const char *const prefixes[] = {
        "java/lang/invoke/",       "java/lang/reflect/",
        "java/lang/ClassValue",    "jdk/internal/reflect/",
        "jdk/internal/loader/",    "jdk/internal/misc/Unsafe",
        "sun/misc/Unsafe",         "java/security/AccessController",
        "java/net/URLClassLoader", "java/lang/System$",
    };
    if ((cls->traits & (CLASS_LOADER | CLASS_UNCHECKED)) || native_class_is(cls, JDK_CLASS))
        return true;
    for (size_t i = 0; (cls->traits & CLASS_IN_IMAGE) && i < COUNT_OF(prefixes); i++)
        if (starts_with(cls->name, prefixes[i]))
            return true;
    return false;
}

void library_classify(Class *cls)
{
    if (!cls->super)
        return;
    classify_reference(cls);
    cls->traits |=
        cls->super->traits & (CLASS_FINALIZABLE | CLASS_CLONEABLE | CLASS_UNCHECKED | CLASS_LOADER);
    const Method *finalize = class_declared_method(cls, "finalize", "()V");
    if (finalize && !(finalize->flags & ACC_STATIC) && !class_is_interface(cls)) {
        cls->traits &= (uint16_t)~CLASS_FINALIZABLE;
        if (method_info(finalize).code_length != 1 || *method_bytecode(finalize) != OP_return)
            cls->traits |= CLASS_FINALIZABLE;
    }
    if (native_class_is(cls, JDK_CLONEABLE))
        cls->traits |= CLASS_CLONEABLE;
    for (uint32_t i = 0; i < cls->interface_count; i++)
        cls->traits |= cls->interfaces[i]->traits & CLASS_CLONEABLE;
    if (native_class_is(cls, "jdk/internal/reflect/MagicAccessorImpl"))
        cls->traits |= CLASS_UNCHECKED;
    if (native_class_is(cls->super, JDK_RECORD) && (cls->flags & ACC_FINAL) &&
        attribute_find(cls->file, cls->file->attributes, "Record").data)
        cls->traits |= CLASS_RECORD;
    if (native_class_is(cls, JDK_LOADER))
        cls->traits |= CLASS_LOADER;
    if (is_relay(cls))
        cls->traits |= CLASS_RELAY;
}

bool library_is_referent(const Field *field)
{
    return strcmp(field->name, "referent") == 0 && native_class_is(field->holder, REFERENCE_CLASS);
}

bool library_may_be_contended(const Class *cls)
{
    return cls->loader_key == LOADER_BOOT && starts_with(cls->name, "java/util/concurrent/");
}

bool library_is_contended(const Class *cls, AttributeTable attributes)
{
    return attribute_has_annotation(cls->file, attributes,
                                    "Ljdk/internal/vm/annotation/Contended;");
}

bool library_is_read_afresh(const Field *field)
{
    return library_is_referent(field) ||
           (strcmp(field->name, "target") == 0 &&
            native_class_is(field->holder, "java/lang/invoke/CallSite"));
}

uint16_t library_method_traits(const Class *holder, const MethodInfo *method)
{
    static const struct {
        const char *annotation;
        uint16_t traits;
    } marks[] = {
        {"Ljdk/internal/vm/annotation/Hidden;", METHOD_HIDDEN},
        {"Ljava/lang/invoke/LambdaForm$Compiled;", METHOD_LAMBDA_FORM},
        {"Ljdk/internal/reflect/CallerSensitive;", METHOD_CALLER_SENSITIVE},
        {"Ljdk/internal/vm/annotation/ForceInline;", METHOD_FORCE_INLINE},
        {"Ljdk/internal/vm/annotation/DontInline;", METHOD_DONT_INLINE},
        {"Ljdk/internal/vm/annotation/ChangesCurrentThread;", METHOD_CHANGES_THREAD},
    };
    if (holder->loader_key > LOADER_PLATFORM)
        return 0;
    uint16_t traits = 0;
    if ((method->flags & ACC_NATIVE) && (holder->traits & CLASS_IN_IMAGE) &&
        library_polymorphic_kind(holder->name, method->name) != POLYMORPHIC_NONE)
        traits = METHOD_POLYMORPHIC;
    if ((method->flags & ACC_NATIVE) && continuations_is_entry_name(holder, method->name))
        traits |= METHOD_HIDDEN;
    if (holder->loader_key == LOADER_BOOT && foreign_takes_range(holder->name, method))
        traits |= METHOD_TAKES_RANGE;
    if (!attribute_find(holder->file, method->attributes, "RuntimeVisibleAnnotations").data)
        return traits;
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (attribute_has_annotation(holder->file, method->attributes, marks[i].annotation))
            traits |= marks[i].traits;
    return traits;
}

bool library_is_reserved_name(const char *name)
{
    return starts_with(name, "java/");
}

bool library_is_lambda_name(const char *name)
{
    return strstr(name, "$$Lambda$") != NULL;
}

uint32_t library_loader_key(const Object *loader)
{
    const Class *cls = object_class(loader);
    if (native_class_is(cls, "jdk/internal/loader/ClassLoaders$AppClassLoader"))
        return LOADER_APP;
    if (native_class_is(cls, "jdk/internal/loader/ClassLoaders$PlatformClassLoader"))
        return LOADER_PLATFORM;
    return LOADER_FIRST_CUSTOM;
}

Object *library_resolving_loader(const Thread *t, Object *loader)
{
    if (loader &&
        native_class_is(object_class(loader), "jdk/internal/reflect/DelegatingClassLoader"))
        return library_loader_parent(t, loader);
    return loader;
}

/* By default, method handles count their calls for HotSpot's compiler, and then swap their
 * LambdaForms for customised ones, which would be private to the isolate. Atoll's compiler has its
 * own profile and needs forms that do not change, so this turns both off. */
static void keep_forms_fixed(Thread *t, const Class *statics)
{
    *(int32_t *)native_static(t, statics, "CUSTOMIZE_THRESHOLD") = -1;
    *(int32_t *)native_static(t, statics, "DONT_INLINE_THRESHOLD") = -1;
    *(bool *)native_static(t, statics, "PROFILE_GWT") = false;
}

void library_class_initialized(Thread *t, const Class *cls)
{
    if (native_class_is(cls, "java/lang/invoke/MethodHandleStatics"))
        keep_forms_fixed(t, cls);
    if (!native_class_is(cls, "jdk/internal/misc/UnsafeConstants"))
        return;
    *(int32_t *)native_static(t, cls, "ADDRESS_SIZE0") = sizeof(void *);
    *(int32_t *)native_static(t, cls, "PAGE_SIZE") = PAGE_BYTES;
    *(bool *)native_static(t, cls, "UNALIGNED_ACCESS") = true;
}
