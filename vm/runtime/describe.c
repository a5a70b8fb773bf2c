#include "runtime/describe.h"

#include <stdio.h>
#include <string.h>

#include "classfile/descriptor.h"
#include "runtime/class_state.h"
#include "runtime/known.h"
#include "runtime/strings.h"
#include "runtime/threads/mount.h"

#define FORMAT(t, ...) or_unknown(scratch_printf(t, __VA_ARGS__))

static const char *or_unknown(const char *text)
{
    return text ? text : "?";
}

static char *slashes_to_dots(char *text)
{
    for (char *p = text; p && (p = strchr(p, '/'));)
        *p = '.';
    return text;
}

typedef signed char Letters __attribute__((vector_size(16)));

/* Each class record needs several of these. */
void describe_class_into(const Class *cls, char *buffer, size_t capacity)
{
    const char *name = cls->name;
    size_t length = strnlen(name, capacity - 1);
    size_t i = 0;
    for (Letters letters; i + sizeof letters <= length; i += sizeof letters) {
        memcpy(&letters, name + i, sizeof letters);
        letters += letters == '/'; /* True is -1, and '.' comes just before '/'. */
        memcpy(buffer + i, &letters, sizeof letters);
    }
    for (; i < length; i++)
        buffer[i] = (char)(name[i] - (name[i] == '/'));
    buffer[length] = '\0';
    char *suffix = class_element(cls)->traits & CLASS_HIDDEN ? strrchr(buffer, '+') : NULL;
    if (suffix)
        *suffix = '/';
}

void describe_module_into(const Thread *t, const Class *cls, char *buffer, size_t capacity)
{
    const Object *module = class_module(t, cls);
    const Object *name = module ? library_module_name(t, module) : NULL;
    const Object *version = name ? library_module_version(t, module) : NULL;
    *buffer = '\0';
    if (name)
        string_copy_utf8(t, name, buffer, capacity - 1);
    if (version) {
        char *end = stpcpy(strchr(buffer, '\0'), "@");
        string_copy_utf8(t, version, end, capacity - (size_t)(end - buffer));
    }
}

const char *describe_class(Thread *t, const Class *cls)
{
    size_t capacity = strlen(cls->name) + 1;
    char *text = scratch_alloc(t, capacity);
    if (text)
        describe_class_into(cls, text, capacity);
    return or_unknown(text);
}

const char *describe_name(Thread *t, const char *name)
{
    return or_unknown(slashes_to_dots(scratch_printf(t, "%s", name)));
}

/* Room for the words of a descriptor, of which "Z" to "boolean, " grows most. */
static char *room_for(Thread *t, size_t descriptor_length)
{
    return scratch_alloc(t, descriptor_length * sizeof "boolean, " + 1);
}

static char *append_type(char *out, const char *type)
{
    size_t dimensions = strspn(type, "[");
    type += dimensions;
    if (*type == 'L')
        out = mempcpy(out, type + 1, strcspn(type + 1, ";"));
    else
        out = stpcpy(out, primitive_class(*type)->name);
    while (dimensions--)
        out = stpcpy(out, "[]");
    *out = '\0';
    return out;
}

const char *describe_type(Thread *t, const char *type)
{
    char *text = room_for(t, (size_t)(descriptor_next(type) - type));
    if (text)
        append_type(text, type);
    return or_unknown(slashes_to_dots(text));
}

const char *describe_signature(Thread *t, const Class *holder, const char *name,
                               const char *descriptor)
{
    char *parameters = room_for(t, strlen(descriptor));
    if (!parameters)
        return "?";
    char *out = parameters;
    *out = '\0';
    for (const char *p = descriptor + 1; *p != ')'; p = descriptor_next(p))
        out = append_type(out == parameters ? out : stpcpy(out, ", "), p);
    return FORMAT(t, "%s %s%s%s(%s)", describe_type(t, descriptor_return(descriptor)),
                  holder ? describe_class(t, holder) : "", holder ? "." : "", name,
                  slashes_to_dots(parameters));
}

const char *describe_method(Thread *t, const Method *method)
{
    return describe_signature(t, method->holder, method_name(method), method_descriptor(method));
}

const char *describe_loader(Thread *t, Object *loader)
{
    if (!loader)
        return "'bootstrap'";
    const Object *label = library_loader_name_and_id(t, loader);
    return label ? or_unknown(string_to_utf8(t, label, NULL))
                 : describe_class(t, object_class(loader));
}

/* "module java.base of loader 'bootstrap'". The JDK's own modules are given no version. */
static const char *describe_home(Thread *t, const Class *cls)
{
    const char *loader = describe_loader(t, class_loader(t, cls));
    const Object *module = class_module(t, cls);
    if (module && !library_module_name(t, module))
        return FORMAT(t, "unnamed module of loader %s", loader);

    char name[256] = JDK_BASE_MODULE;
    char version[256] = "";
    if (module) {
        string_copy_utf8(t, library_module_name(t, module), name, sizeof name);
        const Object *text = library_module_version(t, module);
        if (text && cls->loader_key > LOADER_PLATFORM && !class_element(cls)->module)
            string_copy_utf8(t, text, version, sizeof version);
    }
    return FORMAT(t, "module %s%s%s of loader %s", name, *version ? "@" : "", version, loader);
}

const char *describe_location(Thread *t, const Class *cls)
{
    return FORMAT(t, "%s is in %s", describe_class(t, cls), describe_home(t, cls));
}

const char *describe_location_and_parent(Thread *t, const Class *cls)
{
    if (cls->loader_key < LOADER_FIRST_CUSTOM)
        return describe_location(t, cls);
    const char *parent = describe_loader(t, library_loader_parent(t, class_loader(t, cls)));
    return FORMAT(t, "%s, parent loader %s", describe_location(t, cls), parent);
}

const char *describe_locations(Thread *t, const Class *a, const Class *b)
{
    if (class_module(t, a) != class_module(t, b))
        return FORMAT(t, "%s; %s", describe_location(t, a), describe_location(t, b));
    return FORMAT(t, "%s and %s are in %s", describe_class(t, a), describe_class(t, b),
                  describe_home(t, a));
}

const char *describe_class_kind(const Class *cls)
{
    if (class_is_interface(cls))
        return "interface";
    return cls->flags & ACC_ABSTRACT ? "abstract class" : "class";
}

void describe_thread_into(const Thread *t, char *buffer, size_t size)
{
    const Object *name = library_thread_name(t);
    *buffer = '\0';
    if (name)
        string_copy_utf8(t, name, buffer, size);
    if (!*buffer && mount_of_virtual(t))
        snprintf(buffer, size, "VirtualThread[#%lld]", (long long)library_thread_id(t));
}
