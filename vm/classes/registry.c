#include "classes/registry.h"

#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "classes/constraints.h"
#include "gc/heap.h"
#include "os/lock.h"
#include "runtime/class_state.h"
#include "runtime/describe.h"
#include "runtime/exception.h"
#include "runtime/isolate.h"
#include "runtime/known.h"
#include "runtime/library.h"
#include "runtime/strings.h"

/* A loader's record is an Object[] of two hash tables and an int[]. The int[] holds each table's
 * count of entries, and the loader's key. */
typedef enum { TABLE_CLASSES, TABLE_PACKAGES } Table;
enum { RECORD_NUMBERS = 2, RECORD_LENGTH };
enum { NUMBER_KEY = 2, NUMBER_COUNT };

/* The class table holds states. The package table holds Object[]s, whose first element is a
 * byte[] with the package's name and the module's, as C strings. */
enum { PACKAGE_NAMES, PACKAGE_MODULE, PACKAGE_EXPORTED, PACKAGE_LENGTH };

enum { FIRST_CAPACITY = 16, LARGE_CAPACITY = 2048 };

static Ref *record_slot(const Thread *t, const Object *loader)
{
    return loader ? &FIELD(loader, Ref, known.loader_record) : &t->isolate->roots[ROOT_BOOT_LOADER];
}

static Object *record_of(const Thread *t, const Object *loader)
{
    return ref_load(t, record_slot(t, loader));
}

static uint32_t *numbers_of(const Thread *t, const Object *loader)
{
    return ARRAY_DATA(array_get(t, record_of(t, loader), RECORD_NUMBERS), uint32_t);
}

/* Loaders are of one kind if they have the same class and were first used for the same name.
 * Numbering the loaders of each kind separately gives a loader the same key in every run, however
 * many loaders of other kinds come before it. Its classes can then be shared between runs. */
static uint32_t new_custom_key(Isolate *isolate, const Object *loader, const char *occasion)
{
    enum { MAX_OF_ONE_KIND = 64 };
    LoaderCounts *counts = &isolate->classes.loader_counts;
    static_assert(LOADER_FIRST_CUSTOM + COUNT_OF(counts->by_kind) * MAX_OF_ONE_KIND <=
                      LOADER_FIRST_PRIVATE,
                  "the keys overlap");
    uint32_t hash = hash_text(hash_text(HASH_START, object_class(loader)->file->name), occasion);
    uint32_t kind = hash % COUNT_OF(counts->by_kind);
    lock_acquire(&isolate->classes.lock);
    uint32_t key = counts->by_kind[kind] < MAX_OF_ONE_KIND
                       ? LOADER_FIRST_CUSTOM + kind * MAX_OF_ONE_KIND + counts->by_kind[kind]++
                       : LOADER_FIRST_PRIVATE + counts->privately++;
    lock_release(&isolate->classes.lock);
    return key;
}

bool registry_open(Thread *t, Handle loader, const char *occasion)
{
    if (record_of(t, handle_get(loader)))
        return true;
    HANDLE_SCOPE(t);
    Handle numbers = handle_new(t, heap_alloc_primitives(t, 'I', NUMBER_COUNT));
    Object *record =
        handle_get(numbers) ? heap_alloc_array(t, known.object_array, RECORD_LENGTH) : NULL;
    if (!record)
        return false;
    array_set(t, record, RECORD_NUMBERS, handle_get(numbers));
    if (!handle_get(loader)) {
        isolate_set_root(t, ROOT_BOOT_LOADER, record);
        return true;
    }
    uint32_t key = library_loader_key(handle_get(loader));
    if (key == LOADER_FIRST_CUSTOM)
        key = new_custom_key(t->isolate, handle_get(loader), occasion);
    ARRAY_DATA(handle_get(numbers), uint32_t)[NUMBER_KEY] = key;
    ref_publish(t, record_slot(t, handle_get(loader)), record);
    return true;
}

uint32_t registry_key(const Thread *t, const Object *loader)
{
    if (!loader)
        return LOADER_BOOT;
    if (record_of(t, loader))
        return numbers_of(t, loader)[NUMBER_KEY];
    uint32_t key = library_loader_key(loader);
    return key == LOADER_FIRST_CUSTOM ? 0 : key;
}

const char *registry_label(Thread *t, Object *loader, char *buffer, size_t capacity)
{
    static const char *const built_in[] = {"bootstrap", "platform", "app"};
    uint32_t key = registry_key(t, loader);
    if (!loader || (key && key < LOADER_FIRST_CUSTOM))
        return built_in[key];

    /* The number is the identity hash, which Java's own messages show too. Unlike the key, it is
     * the same before and after the loader gets a record. */
    char suffix[sizeof "@12345678"];
    snprintf(suffix, sizeof suffix, "@%x", (unsigned)object_identity_hash(t, loader));
    const Object *name = library_loader_name(t, loader);
    if (name)
        string_copy_utf8(t, name, buffer, capacity - sizeof suffix);
    else
        describe_class_into(object_class(loader), buffer, capacity - sizeof suffix);
    stpcpy(strchr(buffer, '\0'), suffix);
    return buffer;
}

static const char *entry_name(const Thread *t, const Object *entry)
{
    if (entry->class_id == known.class_state->id)
        return class_table[((const ClassState *)entry)->class_id]->name;
    return ARRAY_DATA(array_get(t, entry, PACKAGE_NAMES), const char);
}

/* The slot that holds the name's entry, or the empty one where it would go. */
static Ref *probe(const Thread *t, const Object *table, const char *name, size_t length)
{
    uint32_t mask = (uint32_t)array_length(table) - 1;
    for (uint32_t i = hash_bytes(HASH_START, name, length);; i++) {
        Ref *slot = &ARRAY_DATA(table, Ref)[i & mask];
        const Object *entry = ref_load(t, slot);
        if (!entry)
            return slot;
        const char *other = entry_name(t, entry);
        if (strncmp(other, name, length) == 0 && !other[length])
            return slot;
    }
}

static Object *find(const Thread *t, const Object *loader, Table which, const char *name,
                    size_t length)
{
    const Object *record = record_of(t, loader);
    const Object *table = record ? array_get(t, record, which) : NULL;
    Object *entry = table ? ref_load(t, probe(t, table, name, length)) : NULL;
    /* If probe found an empty slot, another thread may have filled it since, with any name. */
    if (entry && (strncmp(entry_name(t, entry), name, length) != 0 || entry_name(t, entry)[length]))
        return NULL;
    return entry;
}

static void put(const Thread *t, const Object *table, const Object *entry)
{
    const char *name = entry_name(t, entry);
    ref_store(t, probe(t, table, name, strlen(name)), entry);
}

/* On success, returns with isolate->classes.lock held and room in the table for one more entry. */
static bool lock_with_room(Thread *t, Handle loader, Table which)
{
    Object *larger = NULL;
    for (;;) {
        lock_acquire(&t->isolate->classes.lock);
        Object *record = record_of(t, handle_get(loader));
        const Object *table = array_get(t, record, which);
        int32_t capacity = table ? array_length(table) : 0;
        /* Each step of a probe reads a name, which in a large table is seldom cached. */
        uint32_t room = capacity < LARGE_CAPACITY ? capacity / 4 * 3 : capacity / 2;
        if (numbers_of(t, handle_get(loader))[which] < room)
            return true;
        if (larger && array_length(larger) > capacity) {
            for (int32_t i = 0; i < capacity; i++)
                if (array_get(t, table, (size_t)i))
                    put(t, larger, array_get(t, table, (size_t)i));
            array_set(t, record, which, larger);
            return true;
        }
        lock_release(&t->isolate->classes.lock);
        larger = heap_alloc_array(t, known.object_array, capacity ? 2 * capacity : FIRST_CAPACITY);
        if (!larger)
            return false;
    }
}

static void add(const Thread *t, const Object *loader, Table which, const Object *entry)
{
    put(t, array_get(t, record_of(t, loader), which), entry);
    numbers_of(t, loader)[which]++;
}

const Class *registry_find_class(const Thread *t, const Object *loader, const char *name)
{
    const ClassState *state = (ClassState *)find(t, loader, TABLE_CLASSES, name, strlen(name));
    return state ? class_table[state->class_id] : NULL;
}

const Class *registry_add_class(Thread *t, Handle loader, const Class *cls)
{
    if (!lock_with_room(t, loader, TABLE_CLASSES))
        return NULL;
    const Class *listed = registry_find_class(t, handle_get(loader), cls->name);
    const Class *rival = NULL;
    if (!listed &&
        !(rival = constraints_admit(t->isolate, registry_key(t, handle_get(loader)), cls)))
        add(t, handle_get(loader), TABLE_CLASSES, &class_state_peek(t, listed = cls)->header);
    lock_release(&t->isolate->classes.lock);

    if (rival)
        exception_throw(t, JDK_LINKAGE_ERROR,
                        "loader constraint violation: loader %s wants to load %s %s. A different "
                        "%s with the same name was previously loaded by %s. (%s)",
                        describe_loader(t, handle_get(loader)), describe_class_kind(cls),
                        describe_class(t, cls), describe_class_kind(rival),
                        describe_loader(t, class_loader(t, rival)),
                        describe_location_and_parent(t, rival));
    return listed;
}

Package registry_find_package(const Thread *t, const Object *loader, const char *name,
                              size_t length)
{
    Object *entry = find(t, loader, TABLE_PACKAGES, name, length);
    if (!entry)
        return (Package){0};
    return (Package){entry, array_get(t, entry, PACKAGE_MODULE), entry_name(t, entry) + length + 1,
                     array_get(t, entry, PACKAGE_EXPORTED) != NULL};
}

bool registry_add_package(Thread *t, Handle loader, const char *name, Handle module,
                          const char *module_name)
{
    HANDLE_SCOPE(t);
    size_t size = strlen(name) + strlen(module_name) + 2;
    Handle names = handle_new(t, heap_alloc_primitives(t, 'B', (int64_t)size));
    if (!handle_get(names))
        return false;
    stpcpy(stpcpy(ARRAY_DATA(handle_get(names), char), name) + 1, module_name);
    Handle entry = handle_new(t, heap_alloc_array(t, known.object_array, PACKAGE_LENGTH));
    if (!handle_get(entry) || !lock_with_room(t, loader, TABLE_PACKAGES))
        return false;
    array_set(t, handle_get(entry), PACKAGE_NAMES, handle_get(names));
    array_set(t, handle_get(entry), PACKAGE_MODULE, handle_get(module));
    add(t, handle_get(loader), TABLE_PACKAGES, handle_get(entry));
    lock_release(&t->isolate->classes.lock);
    return true;
}

void registry_export_package(const Thread *t, Package package)
{
    array_set(t, package.entry, PACKAGE_EXPORTED, package.module);
}
