#include "runtime/class.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "base/hash.h"
#include "classfile/attribute.h"
#include "os/lock.h"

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

/* For each class id: the count of users in the lower 32 bits, and of pins in the upper. class.h
 * explains both. */
#define ONE_PIN (UINT64_C(1) << 32)
static _Atomic uint64_t holds[MAX_CLASSES];

/* The classes that cls is made from, and so pins: its interfaces, and at index interface_count its
 * component type, its original or else its superclass. */
static const Class *foundation(const Class *cls, uint32_t index)
{
    if (index < cls->interface_count)
        return cls->interfaces[index];
    return cls->component ? cls->component : cls->original ? cls->original : cls->super;
}

bool class_id_acquire(const Class *cls)
{
    lock_acquire(&ids.lock);
    uint32_t id = 0;
    if (cls->space == space_method_area() && ids.next_shared < FIRST_PRIVATE_ID)
        id = ids.next_shared++;
    else if (ids.free_count)
        id = free_ids[--ids.free_count];
    else if (ids.next_private < MAX_CLASSES)
        id = ids.next_private++;
    if (id) {
        WRITABLE(cls)->id = id;
        if (class_is_deep_array(cls) || (!cls->component && cls->space != space_method_area()))
            WRITABLE(cls)->owner_id = id;
        class_table[id] = cls;
        holds[id] = 1;
        if (class_is_deep_array(cls))
            WRITABLE(cls->component)->deep_array = cls;
    }
    lock_release(&ids.lock);
    for (uint32_t i = 0; id && cls->owner_id == id && i <= cls->interface_count; i++)
        class_pin(foundation(cls, i));
    return id != 0;
}

uint32_t class_ids_left(void)
{
    lock_acquire(&ids.lock);
    uint32_t left = MAX_CLASSES - ids.next_private + ids.free_count;
    lock_release(&ids.lock);
    return left;
}

uint32_t class_id_limit(void)
{
    lock_acquire(&ids.lock);
    uint32_t limit = ids.next_private;
    lock_release(&ids.lock);
    return limit;
}

KEPT static struct {
    const void *shared;
    const void *privates;
    const void *holds;
    uint32_t shared_count;
    uint32_t private_count;
} saved;

bool class_table_save(void)
{
    Space *space = space_method_area();
    uint32_t count = ids.next_private - FIRST_PRIVATE_ID;
    while (count && !class_table[FIRST_PRIVATE_ID + count - 1])
        count--;
    saved.shared_count = ids.next_shared;
    saved.private_count = count;
    saved.shared = space_copy(space, class_table, ids.next_shared * sizeof *class_table);
    saved.privates = space_copy(space, class_table + FIRST_PRIVATE_ID, count * sizeof *class_table);
    saved.holds = space_copy(space, holds + FIRST_PRIVATE_ID, count * sizeof *holds);
    return saved.shared && saved.privates && saved.holds;
}

void class_table_restore(void)
{
    ids.next_shared = saved.shared_count;
    ids.next_private = FIRST_PRIVATE_ID + saved.private_count;
    memcpy(class_table, saved.shared, saved.shared_count * sizeof *class_table);
    memcpy(class_table + FIRST_PRIVATE_ID, saved.privates,
           saved.private_count * sizeof *class_table);
    memcpy(holds + FIRST_PRIVATE_ID, saved.holds, saved.private_count * sizeof *holds);
}

static void forget_ids(const Class *cls)
{
    lock_acquire(&ids.lock);
    if (cls->component && cls->component->deep_array == cls)
        WRITABLE(cls->component)->deep_array = NULL;
    for (const Class *each = cls; each; each = each->array_class) {
        class_table[each->id] = NULL;
        free_ids[ids.free_count++] = each->id;
    }
    lock_release(&ids.lock);
}

/* Drops a use or a pin from the owner of cls. If that was its last hold of either kind, puts the
 * owner at the head of list, to be freed. Returns the list. */
static const Class *let_go(const Class *cls, uint64_t hold, const Class *list)
{
    uint32_t id = cls->owner_id;
    if (!id || atomic_fetch_sub(&holds[id], hold) != hold)
        return list;
    WRITABLE(class_table[id])->next_to_free = list;
    return class_table[id];
}

/* Frees through a list, not by recursion: a long chain of supertypes could overflow the C stack. */
static void drop(const Class *cls, uint64_t hold)
{
    for (const Class *list = let_go(cls, hold, NULL); list;) {
        const Class *unheld = list;
        list = list->next_to_free;
        forget_ids(unheld);
        for (uint32_t i = 0; i <= unheld->interface_count; i++)
            list = let_go(foundation(unheld, i), ONE_PIN, list);
        space_free(unheld->space);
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

/* Adds a use or a pin, unless cls has no users left. The caller holds ids.lock, which keeps cls
 * from being freed meanwhile. */
static const Class *hold_if_alive(const Class *cls, uint64_t hold)
{
    if (!cls || !cls->owner_id)
        return cls;
    uint64_t seen = holds[cls->owner_id];
    while (seen % ONE_PIN &&
           !atomic_compare_exchange_weak(&holds[cls->owner_id], &seen, seen + hold))
        continue;
    return seen % ONE_PIN ? cls : NULL;
}

const Class *class_pin_by_id(uint32_t id)
{
    lock_acquire(&ids.lock);
    const Class *cls = hold_if_alive(class_table[id], ONE_PIN);
    lock_release(&ids.lock);
    return cls;
}

const Class *class_retain_deep_array(const Class *component)
{
    lock_acquire(&ids.lock);
    const Class *cls = hold_if_alive(component->deep_array, 1);
    lock_release(&ids.lock);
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

int class_dimensions(const Class *cls)
{
    int count = 0;
    for (; cls->component; cls = cls->component)
        count++;
    return count;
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
        if (method->key == key && strcmp(method_name(method), name) == 0 &&
            strcmp(method_descriptor(method), descriptor) == 0)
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

int method_line_number(const Method *method, int bci)
{
    MethodInfo info = method_info(method);
    return bci < 0 ? -1 : attribute_line_number(method->holder->file, &info, (unsigned)bci);
}
