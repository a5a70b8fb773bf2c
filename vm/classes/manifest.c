#include "classes/manifest.h"

#include "base/vector.h"
#include "classes/array_class.h"
#include "classes/derive.h"
#include "classes/dispatch.h"
#include "classes/image.h"
#include "classes/method_area.h"
#include "classes/sharing.h"
#include "runtime/known.h"

#include <stdlib.h>

typedef enum { FORM_PRIMITIVE, FORM_STATE, FORM_ARRAY, FORM_IN_IMAGE, FORM_BYTES } ClassForm;

/* After this come the numbers of its interfaces. Then for one in the image its module and name, and
 * for one with bytes its name if it is hidden, and its class file. */
typedef struct {
    uint8_t form;
    bool is_prepared;
    bool is_shared;
    bool is_lambda;
    bool is_trusted;
    bool is_preview;
    uint16_t traits;
    uint32_t base; /* The number of its superclass or component, or a primitive type's kind. */
    uint32_t loader_key;
    uint32_t interface_count;
    uint32_t hash;
    uint32_t size;
} SavedClass;

/* ---- Saving ---- */

void manifest_open(Manifest *manifest, OutBytes *out)
{
    uint32_t limit = class_id_limit();
    *manifest = (Manifest){out, calloc(limit, sizeof(uint32_t)), limit, 0};
    if (!manifest->numbers) {
        manifest->id_limit = 0;
        out->has_failed = true;
    }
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
        .size = cls->file ? cls->file->size : 0,
    };
    out_bytes_add(out, &saved, sizeof saved);
    for (uint32_t i = 0; i < saved.interface_count; i++)
        out_bytes_number(out, manifest->numbers[cls->interfaces[i]->id]);
    if (saved.form == FORM_IN_IMAGE)
        out_bytes_text(out, cls->module);
    if (saved.form == FORM_IN_IMAGE || (saved.traits & CLASS_HIDDEN))
        out_bytes_text(out, cls->name);
    uint8_t *bytes = saved.form == FORM_BYTES ? out_bytes_claim(out, saved.size) : NULL;
    if (bytes)
        classfile_write(cls->file, bytes);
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

/* ---- Loading ---- */

typedef struct {
    SavedClass saved;
    const char *module;
    const char *name;
    Bytes bytes;
    Derivation from;
} Recipe;

static const Class *take_from_image(Recipe *recipe)
{
    ImageResource resource = image_find_class(recipe->module, recipe->name);
    bool was_parsed = false;
    recipe->from.file = resource.bytes.data ? method_area_file(&resource, &was_parsed) : NULL;
    const Class *cls = recipe->from.file ? method_area_class(&resource, &recipe->from) : NULL;
    return cls && derive_would_give(&recipe->from, cls) ? cls : NULL;
}

/* The bytes have passed every check before, and the file's checksum says that they are the same. */
static const Class *take_from_bytes(Recipe *recipe, Shelf *shelf)
{
    const SavedClass *saved = &recipe->saved;
    Derivation *from = &recipe->from;
    SharingKey key = {.bytes = recipe->bytes,
                      .options = {.trusted = saved->is_trusted, .preview = saved->is_preview},
                      .derivation = from,
                      .is_lambda = saved->is_lambda,
                      .hash = saved->hash};
    from->whole_name = recipe->name;
    const Class *cls = saved->is_shared ? sharing_take(&key) : NULL;
    if (cls || !(from->space = space_new_on(shelf)))
        return cls;
    ClassFileError error;
    from->file = classfile_parse(from->space, recipe->bytes,
                                 (ParseOptions){.trusted = true, .preview = true}, &error);
    cls = from->file ? derive_class(from) : NULL;
    if (!cls)
        space_free(from->space);
    else if (saved->is_shared)
        sharing_offer(&key, cls);
    return cls;
}

static const Class *take(Recipe *recipe, const Class *const *classes, Shelf *shelf)
{
    switch (recipe->saved.form) {
    case FORM_PRIMITIVE:
        return primitive_class((char)recipe->saved.base);
    case FORM_STATE:
        return known.class_state;
    case FORM_ARRAY:
        return array_class_take(classes[recipe->saved.base]);
    case FORM_IN_IMAGE:
        return take_from_image(recipe);
    default:
        return take_from_bytes(recipe, shelf);
    }
}

static Recipe read_recipe(InBytes *in, const Class *const *classes, const Class **interfaces)
{
    Recipe recipe = {0};
    const SavedClass *saved = &recipe.saved;
    in_bytes_copy(in, &recipe.saved, sizeof recipe.saved);
    for (uint32_t i = 0; i < saved->interface_count; i++)
        interfaces[i] = classes[in_bytes_number(in)];
    if (saved->form == FORM_IN_IMAGE)
        recipe.module = in_bytes_text(in);
    if (saved->form == FORM_IN_IMAGE || (saved->traits & CLASS_HIDDEN))
        recipe.name = in_bytes_text(in);
    if (saved->form == FORM_BYTES)
        recipe.bytes = (Bytes){(const uint8_t *)in_bytes_take(in, saved->size), saved->size};
    recipe.from = (Derivation){.super = saved->form >= FORM_IN_IMAGE ? classes[saved->base] : NULL,
                               .interfaces = interfaces,
                               .loader_key = saved->loader_key,
                               .traits = saved->traits};
    return recipe;
}

uint32_t manifest_load(InBytes in, const Class **classes, uint32_t count, Shelf *shelf)
{
    const Class **interfaces = malloc(UINT16_MAX * sizeof *interfaces);
    uint32_t done = 0;
    while (interfaces && done < count) {
        Recipe recipe = read_recipe(&in, classes, interfaces);
        const Class **place = &classes[done + 1];
        if (*place)
            sharing_retain(*place);
        else if (!(*place = take(&recipe, classes, shelf)))
            break;
        if (recipe.saved.is_prepared && !dispatch_prepare(*place)) {
            sharing_release(*place, false);
            break;
        }
        done++;
    }
    free(interfaces);
    return done;
}

void manifest_release(const Class *const *classes, uint32_t count)
{
    for (uint32_t number = count; number > 0; number--)
        sharing_release(classes[number], false);
}
