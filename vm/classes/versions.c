#include "classes/versions.h"

#include "classes/define.h"
#include "classes/derive.h"
#include "classes/failure.h"
#include "classes/metaspace.h"
#include "classes/state.h"
#include "classes/verification.h"
#include "classfile/manners.h"
#include "gc/heap.h"
#include "runtime/exception.h"
#include "runtime/known.h"
#include "runtime/variants.h"

static Object *revision_of(const Thread *t, const Class *cls)
{
    const ClassState *state = cls->file ? class_state_peek(t, class_identity(cls)) : NULL;
    return state ? ref_load(t, &state->revision) : NULL;
}

Object *versions_revision(Thread *t, const Class *cls)
{
    Object *revision = revision_of(t, cls);
    if (revision)
        return revision;
    revision = heap_alloc_array(t, known.object_array, REVISION_LENGTH);
    return revision ? ref_publish(t, &class_state_peek(t, cls)->revision, revision) : NULL;
}

Object *versions_peek(const Thread *t, const Class *cls, unsigned element)
{
    const Object *revision = revision_of(t, cls);
    return revision ? array_get(t, revision, element) : NULL;
}

const Class *versions_newest(Thread *t, const Class *cls)
{
    Object *state = versions_peek(t, cls, REVISION_VERSION);
    if (!state)
        return class_identity(cls);
    handle_new(t, state);
    return class_table[((const ClassState *)state)->class_id];
}

/* A method that has not changed stays the original's, and so keeps its compiled code, its call
 * sites and any leaf or intrinsic. False if out of memory. */
static bool choose_methods(Version *version)
{
    const Class *cls = version->cls;
    const Class *original = cls->original;
    const Method *const *table = space_alloc(cls->space, cls->method_count * sizeof *table);
    for (uint32_t i = 0; table && i < cls->method_count; i++) {
        bool is_same = cls->methods[i].traits == original->methods[i].traits &&
                       compare_methods(original->file, cls->file, i);
        WRITABLE(table)[i] = &(is_same ? original : cls)->methods[i];
        version->methods = is_same ? version->methods : table;
    }
    return table != NULL;
}

/* Takes over the caller's use of the version, even if it fails. */
static bool give_state(Thread *t, const Class *cls)
{
    size_t bytes = space_used(cls->space);
    if (!class_mirror(t, cls->original) || !metaspace_take(t, bytes)) {
        class_release(cls);
        return false;
    }
    ClassState *state = class_state_new(t, cls);
    if (state) {
        const ClassState *original = class_state_peek(t, cls->original);
        state->status = STATUS_INITIALIZED;
        state->metaspace_bytes = (uint32_t)bytes;
        ref_store(t, &state->mirror, ref_load(t, &original->mirror));
        ref_store(t, &state->loader, ref_load(t, &original->loader));
        ref_store(t, &state->module, ref_load(t, &original->module));
    }
    if (state && class_state_install(t, state)) {
        shelves_use(t->isolate, space_shelf(cls->space), bytes);
        return true;
    }
    metaspace_give_back(t->isolate, bytes);
    class_release(cls);
    return false;
}

/* The result owns the space. */
static const Class *derive_from(Thread *t, Space *space, const Class *original, Bytes bytes,
                                SchemaChange *change)
{
    ParseOptions options = {original->name, .preview = t->isolate->options->enable_preview};
    const ClassFile *file = define_parse(t, space, bytes, options);
    if (!file)
        return NULL;
    *change = compare_schemas(original->file, file);
    if (*change != SAME_SCHEMA && *change != SCHEMA_UNKNOWN)
        return NULL;
    const Class *cls = *change == SAME_SCHEMA ? derive_version(space, original, file) : NULL;
    if (!cls)
        metaspace_throw(t);
    return cls;
}

Version versions_derive(Thread *t, const Class *cls, Bytes bytes, SchemaChange *change)
{
    *change = SAME_SCHEMA;
    if (classfile_has_bytes(cls->file, bytes, false))
        return (Version){.cls = cls};
    if (!metaspace_admit_class(t))
        return (Version){0};
    Space *space = space_new_on(shelves_own(t->isolate));
    Version version = {.cls = space ? derive_from(t, space, cls, bytes, change) : NULL};
    if (!version.cls) {
        space_free(space);
        if (!space)
            metaspace_throw(t);
        return version;
    }
    if (!choose_methods(&version)) {
        class_release(version.cls);
        metaspace_throw(t);
        return (Version){0};
    }
    if (!give_state(t, version.cls))
        return (Version){0};
    HANDLE_SCOPE(t);
    handle_new(t, &class_state_peek(t, version.cls)->header);
    bool is_exempt = t->isolate->options->verify == VERIFY_NONE || (cls->traits & CLASS_UNCHECKED);
    return is_exempt || verification_run(t, version.cls) ? version : (Version){0};
}

bool versions_install(const Thread *t, Version version, const Object *basis)
{
    const Class *original = class_identity(version.cls);
    const ClassState *state = version.cls->original ? class_state_peek(t, version.cls) : NULL;
    array_set(t, revision_of(t, original), REVISION_VERSION, (const Object *)state);
    if (java_manners[RENEWS_BASIS] || !versions_peek(t, original, REVISION_BASIS))
        array_set(t, revision_of(t, original), REVISION_BASIS, basis);
    /* On java every method gets a new pool, so those that stay the original's try again too. */
    failure_forget_links(t, original);
    Variant *variant = &t->isolate->classes.divergence.variants[original->id];
    bool is_change = variant->methods != version.methods;
    variant->methods = version.methods;
    return is_change;
}
