#include "classes/manifest.h"

#include "base/vector.h"
#include "classes/image.h"
#include "classes/saved_class.h"
#include "classes/sharing.h"
#include "classes/slots.h"
#include "classfile/flat.h"
#include "runtime/known.h"

#include <stdlib.h>

void manifest_open(Manifest *manifest, OutBytes *out, OutBytes *files)
{
    uint32_t limit = class_id_limit();
    *manifest = (Manifest){out, files, calloc(limit, sizeof(uint32_t)), limit, 0};
    out->has_failed |= !manifest->numbers;
}

void manifest_close(Manifest *manifest)
{
    free(manifest->numbers);
}

static ClassForm form_of(const Class *cls)
{
    return class_is_primitive(cls)    ? FORM_PRIMITIVE
           : cls == known.class_state ? FORM_STATE
           : class_is_array(cls)      ? FORM_ARRAY
           : cls->owner_id            ? FORM_BYTES
                                      : FORM_IN_IMAGE;
}

static void add_file(const Manifest *manifest, const Class *cls, SavedClass *saved)
{
    saved->flat_size = (uint32_t)flat_size(cls->file);
    saved->block_size =
        saved->flat_size + (uint32_t)align_up(slots_size(cls->file), sizeof(uint64_t));
    char *block = out_bytes_claim(manifest->files, saved->block_size);
    if (!block)
        return;
    flat_write(cls->file, block);
    memcpy(block + saved->flat_size, cls->pool_slots, slots_size(cls->file));
}

static void add(Manifest *manifest, const Class *cls)
{
    OutBytes *out = manifest->out;
    SharingKey key = {0};
    const Class *base = cls->component ? cls->component : cls->super;
    bool is_shared = sharing_recall(cls, &key);
    SavedClass saved = {
        .form = form_of(cls),
        .is_prepared = cls->vtable != NULL,
        .is_shared = is_shared,
        .is_lambda = key.is_lambda,
        .is_trusted = key.options.trusted,
        .is_preview = key.options.preview,
        .traits = cls->traits & (CLASS_HIDDEN | CLASS_TRUSTED),
        .base = class_is_primitive(cls) ? (uint8_t)cls->kind
                : base                  ? manifest->numbers[base->id]
                                        : 0,
        .loader_key = cls->loader_key,
        .interface_count = cls->file ? cls->interface_count : 0,
        .hash = key.hash,
    };
    if (saved.form == FORM_IN_IMAGE)
        saved.resource = image_find_class(cls->module, cls->name).index;
    if (saved.form == FORM_BYTES)
        add_file(manifest, cls, &saved);
    out_bytes_add(out, &saved, sizeof saved);
    for (uint32_t i = 0; i < saved.interface_count; i++)
        out_bytes_number(out, manifest->numbers[cls->interfaces[i]->id]);
    if (saved.traits & CLASS_HIDDEN)
        out_bytes_text(out, cls->name);

    manifest->numbers[cls->id] = ++manifest->count;
}

/* One that cls is made from and that has no number yet; or NULL. */
static const Class *missing_foundation(const Manifest *manifest, const Class *cls)
{
    const Class *base = cls->component ? cls->component : cls->super;
    if (base && !manifest->numbers[base->id])
        return base;
    for (uint32_t i = 0; i < cls->interface_count; i++)
        if (!manifest->numbers[cls->interfaces[i]->id])
            return cls->interfaces[i];
    return NULL;
}

/* Does not recurse, since a program chooses how deep its hierarchy is. */
uint32_t manifest_number(Manifest *manifest, const Class *cls)
{
    if (!manifest->numbers || manifest->numbers[cls->id])
        return manifest_peek(manifest, cls->id);
    const Class **waiting = NULL;
    uint32_t capacity = 0;
    uint32_t depth = 0;
    for (const Class *each = cls; each;) {
        const Class *missing = missing_foundation(manifest, each);
        if (!missing) {
            add(manifest, each);
            each = depth ? waiting[--depth] : NULL;
        } else if (VECTOR_RESERVE(waiting, capacity, depth + 1)) {
            waiting[depth++] = each;
            each = missing;
        } else {
            manifest->out->has_failed = true;
            each = NULL;
        }
    }
    free(waiting);
    return manifest->numbers[cls->id];
}
