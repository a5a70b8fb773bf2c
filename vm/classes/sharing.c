#include "classes/sharing.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "classes/cache.h"
#include "classfile/flat.h"
#include "os/shelf.h"
#include "runtime/class_state.h"
#include "runtime/isolate.h"

/* Where a class file's first constant starts. */
enum { FIRST_CONSTANT = 10 };

/* The cache's entry for a class. It is a user of the class, as each isolate that has the class
 * is. */
struct SharedClass {
    CacheEntry entry;
    const Class *cls;
    bool is_trusted;
    bool is_preview;
    bool is_lambda;
    _Atomic bool was_taken;
};

/* A lambda class has its own name as its first constant, and nowhere else. The name ends in a count
 * of the lambdas made so far, which varies from run to run. */
static Bytes significant_bytes(Bytes bytes, bool is_lambda)
{
    uint32_t skipped =
        is_lambda ? FIRST_CONSTANT + 3 + read_u16(bytes.data + FIRST_CONSTANT + 1) : 0;
    return (Bytes){bytes.data + skipped, bytes.length - skipped};
}

static bool starts_with_name(Bytes bytes, const char *name)
{
    size_t length = strlen(name);
    const uint8_t *constant = bytes.data + FIRST_CONSTANT;
    return bytes.length > FIRST_CONSTANT + 3 + length && *constant == CONSTANT_UTF8 &&
           read_u16(constant + 1) == length && memcmp(constant + 3, name, length) == 0;
}

static size_t significant_length(const char *name, size_t length, bool is_lambda)
{
    while (is_lambda && length && isdigit((unsigned char)name[length - 1]))
        length--;
    return length;
}

static bool has_hidden_name(const Class *cls, const char *name, bool is_lambda)
{
    name = name ? name : cls->file->name;
    size_t own = (size_t)(strrchr(cls->name, '+') - cls->name);
    size_t length = significant_length(name, strlen(name), is_lambda);
    return length == significant_length(cls->name, own, is_lambda) &&
           memcmp(cls->name, name, length) == 0;
}

static bool matches(const CacheEntry *entry, const void *query)
{
    const SharedClass *shared = (const SharedClass *)entry;
    const SharingKey *key = query;
    const Class *cls = shared->cls;
    const Derivation *from = key->derivation;
    Shelf *shelf = space_shelf(cls->space);
    shelf_read_ahead(shelf, cls);
    shelf_read_ahead(shelf, cls->file);
    shelf_read_ahead(shelf, cls->file->body.data);
    return !shelf_is_lost(shelf) && !(key->thread && class_state_peek(key->thread, cls)) &&
           (!from->whole_name || strcmp(cls->name, from->whole_name) == 0) &&
           cls->loader_key == from->loader_key &&
           (cls->traits & (CLASS_HIDDEN | CLASS_TRUSTED)) == from->traits &&
           shared->is_trusted == key->options.trusted &&
           shared->is_preview == key->options.preview && shared->is_lambda == key->is_lambda &&
           (key->thread ? classfile_has_bytes(cls->file, key->bytes, key->is_lambda)
                        : flat_files_are_same(cls->file, from->file)) &&
           (!(cls->traits & CLASS_HIDDEN) || from->whole_name ||
            has_hidden_name(cls, key->options.name, key->is_lambda)) &&
           (!from->file || derive_would_give(from, cls));
}

static size_t size_of(const CacheEntry *entry)
{
    return sizeof(SharedClass) + space_used(((const SharedClass *)entry)->cls->space);
}

static void destroy(CacheEntry *entry)
{
    const Class *cls = ((SharedClass *)entry)->cls;
    free(entry);
    class_release(cls);
}

static const CacheKind shared_classes = {matches, size_of, destroy};

bool sharing_prepare(SharingKey *key)
{
    uint32_t loader_key = key->derivation->loader_key;
    const Isolate *isolate = key->thread->isolate;
    if (!isolate_is_hosted(isolate) || loader_key >= LOADER_FIRST_PRIVATE)
        return false;
    key->is_lambda = key->is_lambda && starts_with_name(key->bytes, key->options.name);
    key->hash = cache_hash(loader_key, significant_bytes(key->bytes, key->is_lambda));
    return true;
}

const Class *sharing_take(const SharingKey *key)
{
    SharedClass *shared = (SharedClass *)cache_take(&shared_classes, key->hash, key);
    if (!shared)
        return NULL;
    shared->was_taken = true;
    class_retain(shared->cls);
    return shared->cls;
}

static bool is_private(const Class *cls)
{
    return cls && cls->owner_id && !cls->shared;
}

void sharing_offer(const SharingKey *key, const Class *cls)
{
    bool can_match = !is_private(cls->super);
    for (uint32_t i = 0; i < cls->interface_count; i++)
        can_match &= !is_private(cls->interfaces[i]);
    SharedClass *shared = can_match ? malloc(sizeof *shared) : NULL;
    if (!shared)
        return;
    *shared = (SharedClass){
        .entry = {.kind = &shared_classes, .hash = key->hash},
        .cls = cls,
        .is_trusted = key->options.trusted,
        .is_preview = key->options.preview,
        .is_lambda = key->is_lambda,
    };
    WRITABLE(cls)->shared = shared;
    class_retain(cls);
    if (!cache_add(&shared->entry, key)) {
        WRITABLE(cls)->shared = NULL;
        destroy(&shared->entry);
    }
}

void sharing_release(const Class *cls, bool was_thrown_away)
{
    if (cls->shared)
        cache_release(&cls->shared->entry, !was_thrown_away || cls->shared->was_taken);
    class_release(cls);
}

void sharing_retain(const Class *cls)
{
    if (cls->shared)
        cache_retain(&cls->shared->entry);
    class_retain(cls);
}

bool sharing_recall(const Class *cls, SharingKey *key)
{
    const SharedClass *shared = cls->shared;
    if (shared)
        *key =
            (SharingKey){.options = {.trusted = shared->is_trusted, .preview = shared->is_preview},
                         .is_lambda = shared->is_lambda,
                         .hash = shared->entry.hash};
    return shared != NULL;
}
