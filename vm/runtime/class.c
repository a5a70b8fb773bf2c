#include "runtime/class.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "os/hash.h"

const Class *_Atomic class_table[MAX_CLASSES];

/* The method area's classes get the low ids, so that every isolate finds their states in the same
 * few pages. Freed ids are kept on a stack. */
enum { FIRST_PRIVATE_ID = 1 << 16 };
static struct {
    pthread_mutex_t lock;
    uint32_t next_shared;
    uint32_t next_private;
    uint32_t free_count;
} ids = {PTHREAD_MUTEX_INITIALIZER, 1, FIRST_PRIVATE_ID, 0};
static uint32_t free_ids[MAX_CLASSES];

/* By id: its users in the lower half, and its pins in the upper. */
#define ONE_PIN (UINT64_C(1) << 32)
static _Atomic uint64_t holds[MAX_CLASSES];

bool class_id_acquire(const Class *cls)
{
    pthread_mutex_lock(&ids.lock);
    uint32_t id = 0;
    if (cls->space == space_method_area() && ids.next_shared < FIRST_PRIVATE_ID)
        id = ids.next_shared++;
    else if (ids.free_count)
        id = free_ids[--ids.free_count];
    else if (ids.next_private < MAX_CLASSES)
        id = ids.next_private++;
    if (id) {
        WRITABLE(cls)->id = id;
        if (!cls->component && cls->space != space_method_area())
            WRITABLE(cls)->owner_id = id;
        class_table[id] = cls;
        holds[id] = 1;
    }
    pthread_mutex_unlock(&ids.lock);
    return id != 0;
}

uint32_t class_id_limit(void)
{
    pthread_mutex_lock(&ids.lock);
    uint32_t limit = ids.next_private;
    pthread_mutex_unlock(&ids.lock);
    return limit;
}

static void free_class(const Class *cls)
{
    pthread_mutex_lock(&ids.lock);
    for (const Class *each = cls; each; each = each->array_class) {
        class_table[each->id] = NULL;
        free_ids[ids.free_count++] = each->id;
    }
    pthread_mutex_unlock(&ids.lock);
    for (uint32_t i = 0; i < cls->interface_count; i++)
        class_unpin(cls->interfaces[i]);
    space_free(cls->space);
}

/* A chain of superclasses can be longer than the stack is deep. */
static void drop(const Class *cls, uint64_t hold)
{
    while (cls->owner_id && atomic_fetch_sub(&holds[cls->owner_id], hold) == hold) {
        const Class *owner = class_table[cls->owner_id];
        cls = owner->super;
        hold = ONE_PIN;
        free_class(owner);
    }
}

void class_retain(const Class *cls)
{
    if (cls->owner_id)
        holds[cls->owner_id]++;
}

void class_release(const Class *cls)
{
    drop(cls, 1);
}

void class_pin(const Class *cls)
{
    if (cls->owner_id)
        holds[cls->owner_id] += ONE_PIN;
}

const Class *class_pin_by_id(uint32_t id)
{
    pthread_mutex_lock(&ids.lock);
    const Class *cls = class_table[id];
    if (cls && cls->owner_id) {
        uint64_t seen = holds[cls->owner_id];
        while (seen % ONE_PIN &&
               !atomic_compare_exchange_weak(&holds[cls->owner_id], &seen, seen + ONE_PIN))
            continue;
        cls = seen % ONE_PIN ? cls : NULL;
    }
    pthread_mutex_unlock(&ids.lock);
    return cls;
}

void class_unpin(const Class *cls)
{
    drop(cls, ONE_PIN);
}

bool class_is_dead(const Class *cls)
{
    return cls->owner_id && holds[cls->owner_id] % ONE_PIN == 0;
}

const Class *class_element(const Class *cls)
{
    while (cls->component)
        cls = cls->component;
    return cls;
}

bool class_is_subtype_slow(const Class *cls, const Class *target)
{
    if (class_is_interface(target)) {
        for (uint32_t i = 0; i < cls->all_interface_count; i++)
            if (cls->all_interfaces[i].id == target->id)
                return true;
        return false;
    }
    if (class_is_array(target))
        return class_is_array(cls) && class_is_subtype(cls->component, target->component);
    while (cls->depth > target->depth)
        cls = cls->super;
    return cls == target;
}

size_t class_package_length(const char *name)
{
    const char *slash = strrchr(name, '/');
    return slash ? (size_t)(slash - name) : 0;
}

bool class_same_package(const Class *a, const Class *b)
{
    a = class_element(a);
    b = class_element(b);
    size_t length = class_package_length(a->name);
    return a->loader_key == b->loader_key && length == class_package_length(b->name) &&
           memcmp(a->name, b->name, length) == 0;
}

uint32_t method_key(const char *name, const char *descriptor)
{
    return hash_text(hash_text(HASH_START, name), descriptor);
}

const Method *class_method_with_key(const Class *cls, uint32_t key, const char *name,
                                    const char *descriptor)
{
    if (!cls->method_count)
        return NULL;
    for (uint32_t i = key, entry = 0; (entry = cls->method_table[i & cls->method_table_mask]);
         i++) {
        const Method *method = &cls->methods[entry - 1];
        if (method->key == key && strcmp(method->name, name) == 0 &&
            strcmp(method->descriptor, descriptor) == 0)
            return method;
    }
    return NULL;
}

const Method *class_declared_method(const Class *cls, const char *name, const char *descriptor)
{
    return class_method_with_key(cls, method_key(name, descriptor), name, descriptor);
}

const Field *class_declared_field(const Class *cls, const char *name, const char *descriptor)
{
    for (uint32_t i = 0; i < cls->field_count; i++) {
        const Field *field = &cls->fields[i];
        if (*field->name == *name && strcmp(field->name, name) == 0 &&
            (!descriptor || strcmp(field->descriptor, descriptor) == 0))
            return field;
    }
    return NULL;
}
