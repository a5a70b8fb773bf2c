#include "classes/method_area.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "classfile/names.h"
#include "classfile/symbols.h"
#include "os/lock.h"

enum { MAX_BASE_INTERFACES = 16 };

typedef struct {
    _Atomic(const ClassFile *) file;
    _Atomic(const Class *) cls;
} Entry;

/* The lock covers one parse or derivation, neither of which waits for anything. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Entry *entries;
static _Atomic uint64_t class_count;

bool method_area_init(void)
{
    entries = calloc(image_resource_count(), sizeof *entries);
    return entries && space_map_method_area();
}

const ClassFile *method_area_file(const ImageResource *resource, bool *was_parsed)
{
    Entry *entry = &entries[resource->index];
    *was_parsed = false;
    if (entry->file)
        return entry->file;
    lock_acquire(&lock);
    if (!entry->file) {
        ClassFileError error;
        ParseOptions options = {.trusted = true, .preview = true};
        entry->file = classfile_parse(space_method_area(), resource->bytes, options, &error);
        *was_parsed = true;
    }
    lock_release(&lock);
    return entry->file;
}

const Class *method_area_peek(const ImageResource *resource)
{
    return entries[resource->index].cls;
}

const Class *method_area_class(const ImageResource *resource, const Derivation *from)
{
    Entry *entry = &entries[resource->index];
    if (entry->cls)
        return entry->cls;
    lock_acquire(&lock);
    if (!entry->cls) {
        Derivation shared = *from;
        shared.space = space_method_area();
        shared.module = resource->module;
        entry->cls = derive_class(&shared);
        class_count += entry->cls != NULL;
    }
    lock_release(&lock);
    return entry->cls;
}

const Class *method_area_base_class(const char *name)
{
    ImageResource resource = image_find_class(JDK_BASE_MODULE, name);
    bool was_parsed = false;
    const ClassFile *file = resource.bytes.data ? method_area_file(&resource, &was_parsed) : NULL;
    if (!file || file->interface_count > MAX_BASE_INTERFACES)
        return NULL;
    const Class *interfaces[MAX_BASE_INTERFACES];
    Derivation from = {.file = file, .interfaces = interfaces, .traits = CLASS_TRUSTED};
    if (file->super_name && !(from.super = method_area_base_class(file->super_name)))
        return NULL;
    for (unsigned i = 0; i < file->interface_count; i++)
        if (!(interfaces[i] = method_area_base_class(file->interface_names[i])))
            return NULL;
    return method_area_class(&resource, &from);
}

uint64_t method_area_class_count(void)
{
    return class_count;
}

size_t method_area_used_bytes(void)
{
    size_t unused = symbols_unused_bytes(); /* Read first, as it is a part of the other. */
    return space_used(space_method_area()) - unused;
}
