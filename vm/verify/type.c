#include "verify/type.h"

#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "classfile/descriptor.h"
#include "classfile/names.h"
#include "verify/verifier.h"

static const struct {
    char descriptor;
    const char *name;
} kinds[TYPE_DIMENSION] = {
    [TYPE_TOP] = {0, "top"},
    [TYPE_INT] = {'I', "integer"},
    [TYPE_FLOAT] = {'F', "float"},
    [TYPE_LONG] = {'J', "long"},
    [TYPE_LONG_HIGH] = {0, "long_2nd"},
    [TYPE_DOUBLE] = {'D', "double"},
    [TYPE_DOUBLE_HIGH] = {0, "double_2nd"},
    [TYPE_NULL] = {0, "null"},
    [TYPE_UNINITIALIZED_THIS] = {0, "uninitializedThis"},
    [KIND_UNINITIALIZED] = {0, "uninitialized"},
    [KIND_RETURN_ADDRESS] = {0, "returnAddress"},
    [KIND_BOOLEAN] = {'Z', NULL},
    [KIND_BYTE] = {'B', NULL},
    [KIND_CHAR] = {'C', NULL},
    [KIND_SHORT] = {'S', NULL},
};

Type type_of_element(char descriptor)
{
    for (Type kind = TYPE_INT; kind < TYPE_DIMENSION; kind++)
        if (kinds[kind].descriptor == descriptor)
            return kind;
    return TYPE_TOP;
}

Type type_of_primitive(char descriptor)
{
    Type element = type_of_element(descriptor);
    return element >= KIND_BOOLEAN ? TYPE_INT : element;
}

/* The place in the table that holds this name, or is free for it. */
static uint32_t *find_name(Verifier *v, const char *name, size_t length)
{
    for (uint32_t hash = hash_bytes(HASH_START, name, length); verifier_spend(v, length); hash++) {
        uint32_t *place = &v->class_table[hash % (2 * v->class_capacity)];
        const char *held = *place ? v->classes[*place - 1].name : NULL;
        if (!held || (strncmp(held, name, length) == 0 && !held[length]))
            return place;
    }
    return NULL;
}

static bool make_room(Verifier *v)
{
    unsigned old_capacity = v->class_capacity;
    if (v->class_count < old_capacity)
        return true;
    if (old_capacity == TYPE_MAX_CLASSES)
        return verifier_give_up(v);
    size_t capacity = old_capacity ? 4 * old_capacity : 64;
    TypeClass *classes = verifier_alloc(v, &v->class_memory, capacity, sizeof *classes);
    uint32_t *table = verifier_alloc(v, &v->class_memory, 2 * capacity, sizeof *table);
    if (!classes || !table)
        return false;

    const uint32_t *old_table = v->class_table;
    for (size_t i = 0; i < old_capacity; i++)
        classes[i] = v->classes[i];
    v->classes = classes;
    v->class_table = table;
    v->class_capacity = (unsigned)capacity;
    for (size_t i = 0; i < 2 * (size_t)old_capacity; i++) {
        const char *name = old_table[i] ? classes[old_table[i] - 1].name : NULL;
        uint32_t *place = name ? find_name(v, name, strlen(name)) : NULL;
        if (place)
            *place = old_table[i];
    }
    return verifier_ok(v);
}

static Type intern_class(Verifier *v, const char *name, size_t length)
{
    uint32_t *place = make_room(v) ? find_name(v, name, length) : NULL;
    if (!place)
        return TYPE_TOP;
    if (!*place) {
        char *copy = verifier_alloc(v, &v->class_memory, length + 1, 1);
        if (!copy)
            return TYPE_TOP;
        v->classes[v->class_count].name = memcpy(copy, name, length);
        *place = ++v->class_count;
    }
    return type_make(KIND_CLASS, *place - 1);
}

Type type_of_loaded(Verifier *v, ClassRef cls)
{
    if (!make_room(v))
        return TYPE_TOP;
    v->classes[v->class_count] = (TypeClass){v->hierarchy->file(cls)->name, cls};
    return type_make(KIND_CLASS, v->class_count++);
}

static Type type_of_descriptor(Verifier *v, const char *type)
{
    unsigned dimensions = (unsigned)strspn(type, "[");
    type += dimensions;
    Type element = *type == 'L' ? intern_class(v, type + 1, strcspn(type + 1, ";"))
                   : dimensions ? type_of_element(*type)
                                : type_of_primitive(*type);
    return element == TYPE_TOP ? TYPE_TOP : element + dimensions * TYPE_DIMENSION;
}

Type type_of_name(Verifier *v, const char *name)
{
    return *name == '[' ? type_of_descriptor(v, name) : intern_class(v, name, strlen(name));
}

Type type_of_class_entry(Verifier *v, unsigned index)
{
    Type *known = &v->pool_facts[index].type;
    if (*known == TYPE_TOP)
        *known = type_of_name(v, constant_text(v->file, index));
    return *known;
}

static unsigned descriptor_index(const Verifier *v, unsigned member)
{
    return v->file->constants[v->file->constants[member].second].second;
}

Type type_of_field_entry(Verifier *v, unsigned index)
{
    unsigned descriptor = descriptor_index(v, index);
    Type *known = &v->pool_facts[descriptor].type;
    if (*known == TYPE_TOP)
        *known = type_of_descriptor(v, constant_utf8(v->file, descriptor));
    return *known;
}

static const MethodType *parse_method_type(Verifier *v, ChunkList *memory, const char *descriptor)
{
    size_t size = sizeof(MethodType) + descriptor_arg_slots(descriptor) * sizeof(Type);
    MethodType *method = verifier_alloc(v, memory, 1, size);
    if (!method)
        return NULL;
    const char *at = descriptor + 1;
    for (; *at != ')'; at = descriptor_next(at)) {
        Type type = method->parameters[method->slots++] = type_of_descriptor(v, at);
        if (type_is_wide(type))
            method->parameters[method->slots++] = type + 1;
    }
    method->result = type_of_descriptor(v, at + 1);
    return verifier_spend(v, (size_t)(at - descriptor)) ? method : NULL;
}

const MethodType *type_of_method(Verifier *v, const char *descriptor)
{
    return parse_method_type(v, &v->method_memory, descriptor);
}

const MethodType *type_of_method_entry(Verifier *v, unsigned index)
{
    unsigned descriptor = descriptor_index(v, index);
    const MethodType **known = &v->pool_facts[descriptor].method;
    if (!*known)
        *known = parse_method_type(v, &v->class_memory, constant_utf8(v->file, descriptor));
    return *known;
}

bool types_start(Verifier *v)
{
    const ClassFile *file = v->file;
    v->pool_facts =
        verifier_alloc(v, &v->class_memory, file->constant_count, sizeof *v->pool_facts);

    static const char *const first[] = {JDK_OBJECT, JDK_THROWABLE, JDK_CLONEABLE, JDK_SERIALIZABLE};
    for (size_t i = 0; i < sizeof first / sizeof *first; i++)
        type_of_name(v, first[i]);
    v->this_type = v->hierarchy->is_hidden ? type_of_loaded(v, v->hierarchy->self)
                                           : type_of_name(v, file->name);
    v->super_type = file->super_name ? type_of_name(v, file->super_name) : TYPE_TOP;
    if (!verifier_ok(v))
        return false;
    v->classes[type_payload(v->this_type)].loaded = v->hierarchy->self;
    v->pool_facts[file->this_index].type = v->this_type;
    return true;
}

ClassRef type_load(Verifier *v, Type type)
{
    if (!verifier_ok(v))
        return NULL;
    TypeClass *cls = &v->classes[type_payload(type)];
    if (!cls->loaded)
        cls->loaded = v->hierarchy->load(v->hierarchy, cls->name);
    if (!cls->loaded)
        verifier_fail(v, VERIFY_LOAD_FAILED, "Cannot load class %s", cls->name);
    return cls->loaded;
}

TypeText type_describe(const Verifier *v, Type type)
{
    TypeText out;
    unsigned kind = type_kind(type);
    char brackets[TYPE_MAX_DIMENSIONS + 1] = {0};
    memset(brackets, '[', type_dimensions(type));

    if (kind == KIND_CLASS)
        snprintf(out.text, sizeof out.text, "'%.100s%s%.200s%s'", brackets, *brackets ? "L" : "",
                 v->classes[type_payload(type)].name, *brackets ? ";" : "");
    else if (*brackets)
        snprintf(out.text, sizeof out.text, "'%s%c'", brackets, kinds[kind].descriptor);
    else if (kind == KIND_UNINITIALIZED || kind == KIND_RETURN_ADDRESS)
        snprintf(out.text, sizeof out.text, "%s %u", kinds[kind].name, type_payload(type));
    else
        snprintf(out.text, sizeof out.text, "%s", kinds[kind].name);
    return out;
}
