#include "classes/manifest_load.h"

#include "classes/array_class.h"
#include "classes/dispatch.h"
#include "classes/method_area.h"
#include "classes/saved_class.h"
#include "classes/sharing.h"
#include "classfile/flat.h"
#include "runtime/known.h"

#include <stdlib.h>
#include <sys/param.h>

typedef enum {
    STAGE_JDK,   /* It and all that it is made from are the JDK's, or were there before. */
    STAGE_FIRST, /* Likewise, and one of the next stage is made from it. */
    STAGE_FILES,
} LoadStage;

typedef struct {
    SavedClass saved;
    InBytes interfaces;

    const char *name;
    LoadStage stage;
} Recipe;

struct ManifestLoad {
    const Class **classes;
    Shelf *shelf;
    uint32_t count;
    _Atomic uint32_t next_of_jdk;

    /* The class whose block is being read. */
    uint32_t number;
    size_t filled;
    Space *space; /* Until the class has it. */
    char *block;

    Recipe recipes[]; /* By number. */
};

/* ---- One class ---- */

static const Class *take_from_image(const Recipe *recipe, Derivation *from)
{
    ImageResource resource = image_resource(recipe->saved.resource);
    bool was_parsed = false;
    from->file = resource.bytes.data ? method_area_file(&resource, &was_parsed) : NULL;
    const Class *cls = from->file ? method_area_class(&resource, from) : NULL;
    return cls && derive_would_give(from, cls) ? cls : NULL;
}

/* The file has passed every check before, and a checksum says that it is the same. */
static const Class *take_from_block(ManifestLoad *load, const Recipe *recipe, Derivation *from)
{
    const SavedClass *saved = &recipe->saved;
    SharingKey key = {.options = {.trusted = saved->is_trusted, .preview = saved->is_preview},
                      .derivation = from,
                      .is_lambda = saved->is_lambda,
                      .hash = saved->hash};
    if (!load->block)
        return NULL;
    from->space = load->space;
    from->file = flat_open(load->block);
    from->pool_slots = (const SlotGroup *)(load->block + saved->flat_size);
    from->whole_name = recipe->name;
    const Class *cls = saved->is_shared ? sharing_take(&key) : NULL;
    if (cls || !(cls = derive_class(from)))
        return cls;
    load->space = NULL;
    if (saved->is_shared)
        sharing_offer(&key, cls);
    return cls;
}

/* NULL also if a class that it is made from is missing. */
static const Class *take(ManifestLoad *load, const Recipe *recipe)
{
    const SavedClass *saved = &recipe->saved;
    if (saved->form == FORM_PRIMITIVE)
        return primitive_class((char)saved->base);
    if (saved->form == FORM_STATE)
        return known.class_state;
    const Class *base = load->classes[saved->base];
    if (saved->base && !base)
        return NULL;
    if (saved->form == FORM_ARRAY)
        return array_class_take(base);

    const Class **interfaces = malloc((saved->interface_count + 1UL) * sizeof *interfaces);
    InBytes numbers = recipe->interfaces;
    bool has_all = interfaces != NULL;
    for (uint32_t i = 0; has_all && i < saved->interface_count; i++)
        has_all = (interfaces[i] = load->classes[in_bytes_number(&numbers)]) != NULL;
    Derivation from = {.super = base,
                       .interfaces = interfaces,
                       .loader_key = saved->loader_key,
                       .traits = saved->traits};
    const Class *cls = !has_all                    ? NULL
                       : saved->form == FORM_BYTES ? take_from_block(load, recipe, &from)
                                                   : take_from_image(recipe, &from);
    free((void *)interfaces);
    return cls;
}

static void complete(ManifestLoad *load, uint32_t number)
{
    const Class **place = &load->classes[number];
    if (!*place)
        *place = take(load, &load->recipes[number]);
    if (*place && load->recipes[number].saved.is_prepared &&
        (!(*place)->super || (*place)->super->vtable))
        dispatch_prepare(*place);
}

/* ---- The stages ---- */

static void read_recipe(ManifestLoad *load, InBytes *in, uint32_t number)
{
    Recipe *recipe = &load->recipes[number];
    const SavedClass *saved = &recipe->saved;
    in_bytes_copy(in, &recipe->saved, sizeof recipe->saved);
    bool needs_file =
        saved->form == FORM_BYTES ||
        (saved->form != FORM_PRIMITIVE && load->recipes[saved->base].stage == STAGE_FILES);
    recipe->interfaces = *in;
    for (uint32_t i = 0; i < saved->interface_count; i++)
        needs_file |= load->recipes[in_bytes_number(in)].stage == STAGE_FILES;
    if (saved->traits & CLASS_HIDDEN)
        recipe->name = in_bytes_text(in);
    recipe->stage = needs_file && !load->classes[number] ? STAGE_FILES : STAGE_JDK;
}

static void bring_foundations_forward(ManifestLoad *load, const Recipe *recipe)
{
    InBytes numbers = recipe->interfaces;
    for (uint32_t i = 0; i <= recipe->saved.interface_count; i++) {
        Recipe *foundation = &load->recipes[i ? in_bytes_number(&numbers) : recipe->saved.base];
        if (foundation->stage == STAGE_JDK)
            foundation->stage = STAGE_FIRST;
    }
}

ManifestLoad *manifest_load_begin(InBytes in, const Class **classes, uint32_t count, Shelf *shelf)
{
    for (uint32_t number = 1; number <= count; number++)
        if (classes[number])
            sharing_retain(classes[number]);
    ManifestLoad *load = calloc(1, sizeof *load + (count + 1UL) * sizeof(Recipe));
    if (!load)
        return NULL;
    *load = (ManifestLoad){classes, shelf, count, .number = 1};
    for (uint32_t number = 1; number <= count; number++)
        read_recipe(load, &in, number);
    for (const Recipe *recipe = &load->recipes[count]; recipe > load->recipes; recipe--)
        if (recipe->stage != STAGE_JDK && recipe->saved.form != FORM_PRIMITIVE)
            bring_foundations_forward(load, recipe);
    for (uint32_t number = 1; number <= count; number++)
        if (load->recipes[number].stage == STAGE_FIRST)
            complete(load, number);
    return load;
}

void manifest_load_jdk(ManifestLoad *load)
{
    for (uint32_t number = 0; (number = ++load->next_of_jdk) <= load->count;)
        if (load->recipes[number].stage == STAGE_JDK)
            complete(load, number);
}

/* Parsing needs no other class, so this works from the end. */
void manifest_load_help(ManifestLoad *load)
{
    for (uint32_t number = load->count; number > load->next_of_jdk; number--) {
        const SavedClass *saved = &load->recipes[number].saved;
        ImageResource resource =
            saved->form == FORM_IN_IMAGE ? image_resource(saved->resource) : (ImageResource){0};
        if (resource.bytes.data)
            method_area_file(&resource, &(bool){false});
    }
}

/* A class is derived as soon as its block is there, while that is in the processor's cache. */
void manifest_load_files(ManifestLoad *load, const char *piece, size_t size)
{
    while (load->number <= load->count) {
        const Recipe *recipe = &load->recipes[load->number];
        size_t taken = MIN(size, recipe->saved.block_size - load->filled);
        if (taken && !load->filled && recipe->stage == STAGE_FILES &&
            (load->space = space_new_on(load->shelf)))
            load->block = (char *)space_alloc_cold(load->space, recipe->saved.block_size);
        if (load->block)
            memcpy(load->block + load->filled, piece, taken);
        piece += taken;
        size -= taken;
        if ((load->filled += taken) < recipe->saved.block_size)
            return;
        if (recipe->stage == STAGE_FILES)
            complete(load, load->number);
        space_free(load->space);
        load->number++;
        load->filled = 0;
        load->space = NULL;
        load->block = NULL;
    }
}

bool manifest_load_is_done(const ManifestLoad *load)
{
    for (uint32_t number = 1; number <= load->count; number++)
        if (!load->classes[number] ||
            (load->recipes[number].saved.is_prepared && !load->classes[number]->vtable))
            return false;
    return true;
}

void manifest_load_end(ManifestLoad *load)
{
    if (load)
        space_free(load->space);
    free(load);
}

void manifest_release(NumberedClasses numbered)
{
    for (uint32_t number = numbered.count; number > 0; number--)
        if (numbered.classes[number])
            sharing_release(numbered.classes[number], false);
}
