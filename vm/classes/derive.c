#include "classes/derive.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "classes/dispatch.h"
#include "classes/slots.h"
#include "classfile/descriptor.h"
#include "classfile/names.h"
#include "interp/interpreter.h"
#include "runtime/class_state.h"
#include "runtime/library.h"

enum { MAX_INJECTED = 8 };

/* A class's interfaces while they are collected, and a hash set of their ids with linear probing.
 */
typedef struct {
    InterfaceEntry *entries;
    uint32_t *ids;
    size_t mask;
} InterfaceSet;

/* False if the class has the interface already. */
static bool add_interface(Class *cls, const InterfaceSet *set, uint32_t id)
{
    size_t at = hash_step(HASH_START, id);
    for (; set->ids[at & set->mask]; at++)
        if (set->ids[at & set->mask] == id)
            return false;
    set->ids[at & set->mask] = id;
    set->entries[cls->all_interface_count++] = (InterfaceEntry){id, cls->itable_length};
    cls->itable_length += class_table[id]->method_count;
    return true;
}

static void add_interfaces_of(Class *cls, const InterfaceSet *set, const Class *supertype)
{
    for (uint32_t i = 0; i < supertype->all_interface_count; i++)
        add_interface(cls, set, supertype->all_interfaces[i].id);
}

static bool derive_interfaces(Class *cls)
{
    if (cls->super && !cls->interface_count) {
        cls->all_interfaces = cls->super->all_interfaces;
        cls->all_interface_count = cls->super->all_interface_count;
        cls->itable_length = cls->super->itable_length;
        return true;
    }
    size_t most = cls->super ? cls->super->all_interface_count : 0;
    for (uint32_t i = 0; i < cls->interface_count; i++)
        most += 1 + cls->interfaces[i]->all_interface_count;
    size_t capacity = 2;
    while (capacity < 2 * most && capacity < MAX_CLASSES)
        capacity *= 2;
    InterfaceSet set = {malloc(capacity * sizeof *set.entries), calloc(capacity, sizeof *set.ids),
                        capacity - 1};
    if (set.entries && set.ids) {
        for (uint32_t i = 0; i < cls->interface_count; i++)
            if (add_interface(cls, &set, cls->interfaces[i]->id))
                add_interfaces_of(cls, &set, cls->interfaces[i]);
        if (cls->super)
            add_interfaces_of(cls, &set, cls->super);
        cls->all_interfaces =
            space_copy(cls->space, set.entries, cls->all_interface_count * sizeof *set.entries);
    }
    free(set.entries);
    free(set.ids);
    return cls->all_interfaces != NULL;
}

bool derive_supertypes(Class *cls)
{
    if (cls->super) {
        cls->depth = cls->super->depth + 1;
        memcpy(cls->display, cls->super->display, sizeof cls->display);
    }
    bool in_display = cls->depth < DISPLAY_DEPTH && !class_is_interface(cls) && !cls->component;
    cls->display_index = in_display ? cls->depth : DISPLAY_DEPTH;
    return derive_interfaces(cls);
}

static void derive_fields(const Class *self, Class *cls, const FieldInfo *injected)
{
    Field *fields = WRITABLE(cls->fields);
    for (uint32_t i = 0; i < cls->field_count + cls->injected_count; i++) {
        FieldInfo info =
            i < cls->field_count ? classfile_field(cls->file, i) : injected[i - cls->field_count];
        fields[i] = (Field){.holder = self,
                            .name = info.name,
                            .descriptor = info.descriptor,
                            .flags = info.flags,
                            .kind = descriptor_kind(info.descriptor)};
    }
}

/* Gives offsets, from *end on, to the unplaced fields of one size; size 0 stands for references. A
 * limit other than 0 stops this at the first field that would not fit below the limit. */
static void place_fields(Class *cls, bool statics, unsigned size, uint32_t *end, size_t limit)
{
    Field *fields = WRITABLE(cls->fields);
    for (Field *field = fields; field < fields + cls->field_count + cls->injected_count; field++) {
        if (field->offset || !(field->flags & ACC_STATIC) == statics ||
            (field->kind == 'L' ? 0 : kind_size(field->kind)) != size)
            continue;
        size_t offset = align_up(*end, kind_size(field->kind));
        if (limit && offset + kind_size(field->kind) > limit)
            return;
        field->offset = (uint32_t)offset;
        *end = field->offset + kind_size(field->kind);
    }
}

/* Keeps the fields that threads contend for from being placed, or lets them be. Returns whether
 * there are any. */
static bool withhold_contended(Class *cls, bool withholds)
{
    bool has_any = false;
    for (uint32_t i = 0; library_may_be_contended(cls) && i < cls->field_count; i++) {
        if (library_is_contended(cls, classfile_field(cls->file, i).attributes)) {
            ((Field *)WRITABLE(cls->fields))[i].offset = withholds;
            has_any = true;
        }
    }
    return has_any;
}

static void lay_out_instance(Class *cls)
{
    enum { PADDING = 128 }; /* Processors fetch cache lines in pairs. */
    static const unsigned sizes[] = {8, 0, 4, 2, 1};
    bool is_padded =
        library_may_be_contended(cls) && library_is_contended(cls, cls->file->attributes);
    bool has_contended = withhold_contended(cls, true);
    uint32_t end =
        (cls->super ? cls->super->fields_end : sizeof(Object)) + (is_padded ? PADDING : 0);
    size_t gap_end = align_up(end, 8);
    for (size_t i = 1; i < COUNT_OF(sizes); i++)
        place_fields(cls, false, sizes[i], &end, gap_end);
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        place_fields(cls, false, sizes[i], &end, 0);
    if (has_contended) {
        withhold_contended(cls, false);
        end += PADDING;
        for (size_t i = 0; i < COUNT_OF(sizes); i++)
            place_fields(cls, false, sizes[i], &end, 0);
    }
    end += is_padded || has_contended ? PADDING : 0;
    cls->fields_end = end;
    cls->instance_size = (uint32_t)align_up(end, OBJECT_ALIGNMENT);
}

static bool is_traced(const Field *field)
{
    return field->kind == 'L' && !(field->flags & ACC_STATIC) && !library_is_referent(field);
}

/* A class that adds no references uses its superclass's list. */
static bool list_references(Class *cls)
{
    const Field *end = cls->fields + cls->field_count + cls->injected_count;
    size_t added = 0;
    for (const Field *field = cls->fields; field < end; field++)
        added += is_traced(field);
    if (cls->super) {
        cls->ref_offsets = cls->super->ref_offsets;
        cls->ref_count = cls->super->ref_count;
        if (!added)
            return true;
    }
    const uint32_t *list = space_alloc(cls->space, (cls->ref_count + added) * sizeof *list);
    if (!list)
        return false;
    uint32_t *offsets = WRITABLE(list);
    for (uint32_t i = 0; i < cls->ref_count; i++)
        offsets[i] = cls->ref_offsets[i];
    for (const Field *field = cls->fields; field < end; field++)
        if (is_traced(field))
            offsets[cls->ref_count++] = field->offset;
    cls->ref_offsets = list;
    return true;
}

static void lay_out_state(Class *cls, SlotCounts counts)
{
    uint32_t end = sizeof(ClassState);
    place_fields(cls, true, 0, &end, 0);
    cls->constants_offset = end;
    end += counts.constants * (uint32_t)sizeof(Ref);
    cls->state_ref_count = (end - (uint32_t)offsetof(ClassState, mirror)) / sizeof(Ref);
    for (unsigned size = 8; size; size /= 2)
        place_fields(cls, true, size, &end, 0);
    cls->links_offset = (uint32_t)align_up(end, sizeof(Link));
    cls->state_size = cls->links_offset + (cls->shared_links ? 0 : counts.links * sizeof(Link));
}

static bool is_open_to_all(const Method *method)
{
    return (method->flags & (ACC_PUBLIC | ACC_PROTECTED)) != 0;
}

/* A method shares the vtable slot of a method that it overrides only if both are public or
 * protected, or both package-private. Otherwise a subclass could override just one of the two. */
static uint32_t choose_dispatch_index(Class *cls, const Method *method)
{
    if (class_is_interface(cls))
        return method_index(method);
    if ((method->flags & (ACC_STATIC | ACC_PRIVATE)) || (method->traits & METHOD_CONSTRUCTOR))
        return NOT_DISPATCHED;
    for (const Method *old = method; (old = dispatch_next_inherited(old));) {
        if (is_open_to_all(old) == is_open_to_all(method) && dispatch_overrides(method, old))
            return old->dispatch_index;
        if (is_open_to_all(old))
            break; /* Through old, any package can override the methods above it. */
        if (!dispatch_is_transitive(cls))
            break;
    }
    return (method->flags | cls->flags) & ACC_FINAL ? NOT_DISPATCHED : cls->vtable_length++;
}

static uint16_t method_traits(const Class *cls, const MethodInfo *info)
{
    uint16_t traits = library_method_traits(cls, info);
    if (cls->traits & CLASS_HIDDEN)
        traits |= METHOD_HIDDEN;
    if (strcmp(info->name, "<init>") == 0)
        traits |= METHOD_CONSTRUCTOR;
    if (strcmp(info->name, "<clinit>") == 0)
        traits |= METHOD_CLASS_INITIALIZER;
    return traits;
}

/* Fills in all but its dispatch_index and holder_id. */
static Method *derive_method(const Class *self, Class *cls, uint32_t index)
{
    MethodInfo info = classfile_method(cls->file, index);
    uint32_t frame_slots = interpreter_frame_slots(&info);
    Method *method = WRITABLE(&cls->methods[index]);
    *method = (Method){
        .entry = interpreter_first_entry(),
        .holder = self,
        .links_offset = (int32_t)(cls->shared_links ? (const char *)cls->shared_links -
                                                          (const char *)&cls->methods[index]
                                                    : cls->links_offset),
        .key = method_key(info.name, info.descriptor),
        .frame_slots = frame_slots < UINT16_MAX ? (uint16_t)frame_slots : UINT16_MAX,
        .index = (uint16_t)index,
        .flags = info.flags,
        .traits = method_traits(cls, &info),
    };
    if ((method->traits & METHOD_CLASS_INITIALIZER) && strcmp(info.descriptor, "()V") == 0)
        cls->initializer = &cls->methods[index];
    return method;
}

static void derive_methods(const Class *self, Class *cls)
{
    cls->vtable_length = cls->super ? cls->super->vtable_length : 0;
    uint16_t *table = WRITABLE(cls->method_table);
    for (uint32_t i = 0; i < cls->method_count; i++) {
        Method *method = derive_method(self, cls, i);
        method->dispatch_index = choose_dispatch_index(cls, &cls->methods[i]);
        if (class_is_interface(cls) && !(method->flags & (ACC_ABSTRACT | ACC_STATIC)))
            cls->traits |= CLASS_HAS_DEFAULTS;

        uint32_t at = method->key;
        while (table[at & cls->method_table_mask])
            at++;
        table[at & cls->method_table_mask] = (uint16_t)(i + 1);
    }
}

/* A hidden class's name ends in a plus sign, which Java shows as a slash, and the Class's
 * address. */
static const char *hidden_name(const Class *cls, const char *stem)
{
    size_t size = strlen(stem) + sizeof "+0x0123456789abcdef";
    const char *name = space_alloc_cold(cls->space, size);
    if (name)
        snprintf(WRITABLE(name), size, "%s+0x%016zx", stem, (size_t)cls);
    return name;
}

bool derive_would_give(const Derivation *from, const Class *cls)
{
    return cls->loader_key == from->loader_key && cls->super == from->super &&
           memcmp(cls->interfaces, from->interfaces,
                  cls->interface_count * sizeof *cls->interfaces) == 0;
}

/* Gives shape its cold parts, in one block: its fields, interfaces, method table, and pool slots
 * unless it has them. */
static bool allocate_cold(Class *shape)
{
    uint32_t table_size = 2;
    while (table_size < shape->method_count + shape->method_count / 2 + 1)
        table_size *= 2;
    size_t field_count = shape->field_count + shape->injected_count;
    size_t slots_bytes = shape->pool_slots ? 0 : slots_size(shape->file);
    shape->fields = space_alloc_cold(shape->space, field_count * sizeof(Field) +
                                                       shape->interface_count * sizeof(Class *) +
                                                       slots_bytes + table_size * sizeof(uint16_t));
    if (!shape->fields)
        return false;
    shape->interfaces = (const Class *const *)(shape->fields + field_count);
    shape->method_table = (const uint16_t *)(shape->interfaces + shape->interface_count);
    if (slots_bytes)
        shape->pool_slots = (const SlotGroup *)(shape->method_table + table_size);
    shape->method_table_mask = table_size - 1;
    return true;
}

/* Copies shape into one warm block, followed by room for its shared links and its methods. */
static const Class *allocate_warm(const Class *shape, bool shares_links, SlotCounts counts)
{
    size_t link_count = shares_links ? counts.links : 0;
    const Class *self = space_alloc(shape->space, sizeof *self + link_count * sizeof(Link) +
                                                      shape->method_count * sizeof(Method));
    if (!self)
        return NULL;
    const Link *links = (const Link *)(self + 1);
    Class *cls = WRITABLE(self);
    *cls = *shape;
    cls->shared_links = shares_links ? links : NULL;
    cls->methods = (const Method *)(links + link_count);
    return self;
}

/* The id comes last, so that no failure has to give it back. */
static bool give_id(const Class *self)
{
    KEPT static _Atomic uint64_t last_serial;
    if (!class_id_acquire(self))
        return false;
    Class *cls = WRITABLE(self);
    cls->serial = ++last_serial;
    for (uint32_t i = 0; i < cls->method_count; i++)
        WRITABLE(cls->methods)[i].holder_id = cls->id;
    return true;
}

const Class *derive_class(const Derivation *from)
{
    const ClassFile *file = from->file;
    bool is_in_base = from->module && strcmp(from->module, JDK_BASE_MODULE) == 0;
    FieldInfo injected[MAX_INJECTED];
    Class shape = {
        .kind = 'L',
        .flags = file->flags,
        .traits = from->traits | (from->module ? CLASS_IN_IMAGE : 0) |
                  (from->super ? from->super->traits & CLASS_ALTERED : 0),
        .loader_key = from->loader_key,
        .name = file->name,
        .file = file,
        .module = from->module,
        .space = from->space,
        .super = from->super,
        .interface_count = file->interface_count,
        .field_count = file->field_count,
        .injected_count =
            from->module ? (uint32_t)library_injected_fields(file->name, injected, MAX_INJECTED)
                         : 0,
        .method_count = file->method_count,
        .pool_slots = from->pool_slots,
    };
    if (!allocate_cold(&shape) ||
        (!from->pool_slots && !slots_assign(file, space_writable(shape.pool_slots))))
        return NULL;
    SlotCounts counts = slots_count(file, shape.pool_slots);
    const Class *self =
        allocate_warm(&shape, is_in_base && !(shape.traits & CLASS_ALTERED), counts);
    if (!self)
        return NULL;

    Class *cls = WRITABLE(self);
    for (uint32_t i = 0; i < cls->interface_count; i++)
        WRITABLE(cls->interfaces)[i] = from->interfaces[i];
    if (from->whole_name)
        cls->name = space_copy_cold(cls->space, from->whole_name, strlen(from->whole_name) + 1);
    else if (cls->traits & CLASS_HIDDEN)
        cls->name = hidden_name(self, from->hidden_name ? from->hidden_name : cls->name);
    if (!cls->name || !derive_supertypes(cls))
        return NULL;
    derive_fields(self, cls, injected);
    lay_out_instance(cls);
    if (!list_references(cls))
        return NULL;
    lay_out_state(cls, counts);
    derive_methods(self, cls);
    library_classify(cls);
    if (!give_id(self))
        return NULL;
    if (cls->display_index < DISPLAY_DEPTH)
        cls->display[cls->display_index] = cls->id;
    return self;
}

/* It borrows the original's fields and method table, and looks like the original to a subtype test.
 * It has no instances, statics, subclasses or arrays. */
const Class *derive_version(Space *space, const Class *original, const ClassFile *file)
{
    Class shape = {
        .kind = 'L',
        .flags = original->flags,
        .traits = original->traits,
        .all_interfaces = original->all_interfaces,
        .all_interface_count = original->all_interface_count,
        .depth = original->depth,
        .display_index = DISPLAY_DEPTH,
        .loader_key = original->loader_key,
        .name = original->name,
        .file = file,
        .module = original->module,
        .space = space,
        .super = original->super,
        .original = original,
        .fields = original->fields,
        .method_table = original->method_table,
        .method_table_mask = original->method_table_mask,
        .field_count = original->field_count,
        .method_count = original->method_count,
        .pool_slots = space_alloc_cold(space, slots_size(file)),
    };
    memcpy(shape.display, original->display, sizeof shape.display);
    if (!shape.pool_slots || !slots_assign(file, space_writable(shape.pool_slots)))
        return NULL;
    SlotCounts counts = slots_count(file, shape.pool_slots);
    const Class *self = allocate_warm(&shape, false, counts);
    if (!self)
        return NULL;
    Class *cls = WRITABLE(self);
    lay_out_state(cls, counts);
    for (uint32_t i = 0; i < cls->method_count; i++)
        derive_method(self, cls, i)->dispatch_index = original->methods[i].dispatch_index;
    return give_id(self) ? self : NULL;
}
