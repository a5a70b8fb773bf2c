#include "classes/define.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "classes/loader.h"
#include "classes/metaspace.h"
#include "classes/method_area.h"
#include "classes/registry.h"
#include "classes/sharing.h"
#include "classes/state.h"
#include "classes/supertypes.h"
#include "classes/versions.h"
#include "gc/heap.h"
#include "os/clock.h"
#include "runtime/describe.h"
#include "runtime/exception.h"
#include "runtime/isolate.h"
#include "runtime/known.h"
#include "runtime/library.h"
#include "runtime/library_agents.h"
#include "runtime/resources/stdio.h"
#include "runtime/timing/phases.h"
#include "runtime/variants.h"

/* A class from outside the image whose supertypes this thread is loading. */
struct Defining {
    const Defining *outer;
    uint32_t loader_key;
    const char *name;
};

/* A definition under way. */
typedef struct {
    const Definition *definition;
    Bytes bytes;            /* The definition's, or what agents have made of them. */
    ImageResource resource; /* resource.bytes.data is NULL unless they are the image's. */
    Transformation transformation;
    const ClassFile *model; /* The image's file, if agents have changed that. */
    Derivation derivation;  /* The draft must free derivation.space, until a class owns it. */
    SharingKey key;
    const Class *lender;    /* A shared class whose ClassFile is borrowed, to save parsing. */
    uint32_t counted_bytes; /* Metaspace taken so far, until the class's state takes it over. */
    bool may_share;
    bool was_parsed;
} Draft;

/* Takes more metaspace if need be, so that the draft has at least `bytes` of it. */
static bool cover(Thread *t, Draft *draft, size_t bytes)
{
    if (bytes <= draft->counted_bytes)
        return true;
    if (bytes > UINT32_MAX)
        return metaspace_throw(t);
    if (!metaspace_take(t, bytes - draft->counted_bytes))
        return false;
    draft->counted_bytes = (uint32_t)bytes;
    return true;
}

const ClassFile *define_parse(Thread *t, Space *space, Bytes bytes, ParseOptions options)
{
    static const char *const error_classes[] = {
        [CLASSFILE_MALFORMED] = JDK_CLASS_FORMAT_ERROR,
        [CLASSFILE_UNSUPPORTED_VERSION] = JDK_UNSUPPORTED_CLASS_VERSION_ERROR,
        [CLASSFILE_NOT_A_CLASS] = JDK_NO_CLASS_DEF_FOUND_ERROR,
    };
    ClassFileError error = {.fault = CLASSFILE_OUT_OF_MEMORY};
    const ClassFile *file = classfile_parse(space, bytes, options, &error);
    if (!file && error.fault == CLASSFILE_OUT_OF_MEMORY)
        metaspace_throw(t);
    else if (!file)
        exception_throw(t, error_classes[error.fault], "%s", error.message);
    return file;
}

static bool parse_privately(Thread *t, Draft *draft)
{
    Derivation *derivation = &draft->derivation;
    Bytes bytes = draft->bytes;
    if (!cover(t, draft, bytes.length))
        return false;
    derivation->space = metaspace_new_space(t->isolate);
    /* The program can change a direct buffer at any time, so the parser is given a copy. */
    uint8_t *copy = derivation->space ? malloc(bytes.length + 1UL) : NULL;
    if (!copy) {
        metaspace_throw(t);
        return false;
    }
    if (bytes.length)
        memcpy(copy, bytes.data, bytes.length);
    bytes.data = copy;
    derivation->file = define_parse(t, derivation->space, bytes, draft->key.options);
    free(copy);
    draft->was_parsed = true;
    return derivation->file && cover(t, draft, space_used(derivation->space));
}

/* Makes a class of the image one that only this isolate has. */
static void alter(Draft *draft)
{
    draft->derivation.module = draft->resource.module;
    draft->derivation.traits |= CLASS_ALTERED;
}

static bool transform(Thread *t, Draft *draft)
{
    const Definition *definition = draft->definition;
    if (LIKELY(!isolate_has_diverged(t->isolate)) || definition->is_hidden)
        return true;
    Transformation *x = &draft->transformation;
    *x = (Transformation){definition->loader, definition->domain, definition->name,
                          .bytes = draft->bytes};
    if (!library_transform(t, x))
        return false;
    if (!x->is_changed || (x->bytes.length == draft->bytes.length &&
                           memcmp(x->bytes.data, draft->bytes.data, x->bytes.length) == 0))
        return true;
    draft->bytes = x->bytes;
    if (!draft->resource.bytes.data)
        return true;
    draft->model = method_area_file(&draft->resource, &draft->was_parsed);
    draft->resource.bytes.data = NULL;
    alter(draft);
    return draft->model || metaspace_throw(t);
}

static bool borrow_file(const Thread *t, Draft *draft)
{
    const Definition *definition = draft->definition;
    const Options *options = t->isolate->options;
    bool is_trusted = (draft->derivation.traits & CLASS_TRUSTED) && options->verify != VERIFY_ALL &&
                      !draft->transformation.is_changed;
    draft->key = (SharingKey){
        .thread = t,
        .bytes = draft->bytes,
        .options = {definition->name, is_trusted, options->enable_preview},
        .derivation = &draft->derivation,
        .is_lambda = definition->is_strong && definition->nest_host && definition->name &&
                     library_is_lambda_name(definition->name),
    };
    draft->may_share = !draft->model && sharing_prepare(&draft->key);
    draft->lender = draft->may_share ? sharing_take(&draft->key) : NULL;
    draft->derivation.file = draft->lender ? draft->lender->file : NULL;
    return draft->lender != NULL;
}

static bool parse(Thread *t, Draft *draft)
{
    const Definition *definition = draft->definition;
    Derivation *derivation = &draft->derivation;
    if (draft->resource.bytes.data) {
        derivation->file = method_area_file(&draft->resource, &draft->was_parsed);
        return derivation->file || metaspace_throw(t);
    }
    if (!borrow_file(t, draft) && !parse_privately(t, draft))
        return false;
    const char *name = definition->name;
    if (name && definition->is_hidden) {
        derivation->hidden_name = name;
    } else if (name && strcmp(name, derivation->file->name) != 0) {
        exception_throw(t, JDK_NO_CLASS_DEF_FOUND_ERROR, "%s (wrong name: %s)", name,
                        derivation->file->name);
        return false;
    }
    name = derivation->file->name;
    /* The VM's natives take the members of the JDK's classes for granted. */
    if (draft->model && !compare_keeps_members(draft->model, derivation->file)) {
        exception_throw(t, JDK_LINKAGE_ERROR,
                        "an agent has taken a member or the superclass from the JDK's %s", name);
        return false;
    }
    if (derivation->loader_key > LOADER_PLATFORM && library_is_reserved_name(name)) {
        exception_throw(
            t, JDK_SECURITY_EXCEPTION,
            "Class loader (instance of): %s tried to load prohibited package name: %.*s",
            describe_loader(t, handle_get(definition->loader)), (int)class_package_length(name),
            describe_name(t, name));
        return false;
    }
    return true;
}

bool define_check_circularity(Thread *t, uint32_t loader_key, const char *name)
{
    for (const Defining *other = t->loading.defining; other; other = other->outer) {
        if (other->loader_key == loader_key && strcmp(other->name, name) == 0) {
            exception_throw(t, JDK_CLASS_CIRCULARITY_ERROR, "%s", name);
            return false;
        }
    }
    return true;
}

static bool load_supertypes(Thread *t, Draft *draft)
{
    Derivation *derivation = &draft->derivation;
    const ClassFile *file = derivation->file;
    const char *name = derivation->hidden_name ? derivation->hidden_name : file->name;
    if (!draft->definition->is_hidden && !draft->resource.module &&
        !define_check_circularity(t, derivation->loader_key, name))
        return false;
    const Class **interfaces = scratch_alloc(t, file->interface_count * sizeof *interfaces);
    if (!interfaces || !exception_check_c_stack(t))
        return false;
    derivation->interfaces = interfaces;

    /* HotSpot loads the interfaces before the superclass. */
    Defining defining = {t->loading.defining, derivation->loader_key, name};
    if (!draft->resource.module)
        t->loading.defining = &defining;
    Handle loader = draft->definition->loader;
    for (unsigned i = 0; i < file->interface_count && !exception_pending(t); i++)
        if ((interfaces[i] = loader_require(t, loader, file->interface_names[i])))
            supertypes_check_interface(t, file, interfaces[i]);
    if (file->super_name && !exception_pending(t))
        derivation->super = loader_require(t, loader, file->super_name);
    t->loading.defining = defining.outer;
    return !exception_pending(t);
}

static bool has_only_image_supertypes(const Derivation *derivation)
{
    for (unsigned i = 0; i < derivation->file->interface_count; i++)
        if (!derivation->interfaces[i]->module)
            return false;
    return !derivation->super || derivation->super->module;
}

static bool has_altered_supertype(const Derivation *derivation)
{
    for (unsigned i = 0; i < derivation->file->interface_count; i++)
        if (derivation->interfaces[i]->traits & CLASS_ALTERED)
            return true;
    return derivation->super && (derivation->super->traits & CLASS_ALTERED);
}

/* Takes the class from the method area or from another isolate, or else derives it. The caller
 * becomes a user of the result; see class_retain. */
static const Class *derive(Thread *t, Draft *draft)
{
    Derivation *derivation = &draft->derivation;
    const Class *cls = NULL;
    if (draft->resource.bytes.data && has_altered_supertype(derivation))
        alter(draft);
    else if (draft->resource.bytes.data && has_only_image_supertypes(derivation))
        cls = method_area_class(&draft->resource, derivation);
    if (cls && derive_would_give(derivation, cls))
        return cls;

    if (!metaspace_admit_class(t))
        return NULL;
    cls = draft->lender ? sharing_take(&draft->key) : NULL;
    if (cls || (draft->lender && !parse_privately(t, draft)))
        return cls;
    if (!derivation->space)
        derivation->space = metaspace_new_space(t->isolate);
    cls = derivation->space ? derive_class(derivation) : NULL;
    if (cls)
        derivation->space = NULL;
    else
        metaspace_throw(t);
    return cls;
}

/* Installs the class's state and roots it in `rooted`. The state takes over the caller's use of the
 * class, which ends when the state is collected. Fails with nothing pending if another thread of
 * this isolate has just taken the same shared class. */
static bool install(Thread *t, Draft *draft, const Class *cls, Handle rooted)
{
    bool has_room = !cls->owner_id || cover(t, draft, space_used(cls->space));
    ClassState *own = has_room ? class_state_new(t, cls) : NULL;
    ClassState *state = NULL;
    if (own) {
        Object *loader = handle_get(draft->definition->loader);
        Object *module =
            registry_find_package(t, loader, cls->name, class_package_length(cls->name)).module;
        if (!module && loader)
            module = library_unnamed_module(t, loader);
        else if (!module && isolate_root(t, ROOT_BASE_MODULE))
            module = isolate_root(t, ROOT_BOOT_UNNAMED_MODULE);
        ref_store(t, &own->loader, loader);
        ref_store(t, &own->module, module);
        own->metaspace_bytes = draft->counted_bytes;
        state = class_state_install(t, own);
    }
    if (!state || (state != own && cls->owner_id)) {
        sharing_release(cls, true);
        return false;
    }
    shelves_use(t->isolate, space_shelf(cls->space), draft->counted_bytes);
    draft->counted_bytes = 0;
    handle_set(rooted, &state->header);
    return true;
}

static const Class *derive_and_install(Thread *t, Draft *draft, Handle state)
{
    while (!exception_pending(t)) {
        const Class *cls = derive(t, draft);
        if (cls && install(t, draft, cls, state))
            return cls;
    }
    return NULL;
}

static bool make_mirror(Thread *t, const Definition *definition, const Class *cls)
{
    Object *mirror = class_mirror(t, cls);
    if (!mirror)
        return false;
    if (definition->domain.slot)
        library_set_protection_domain(t, mirror, handle_get(definition->domain));
    if (definition->data.slot)
        library_set_class_data(t, mirror, handle_get(definition->data));
    if (definition->nest_host)
        ref_store(t, &class_state_peek(t, cls)->nest_host,
                  class_state_peek(t, definition->nest_host));
    return true;
}

static void throw_duplicate(Thread *t, Handle loader, const Class *existing)
{
    exception_throw(t, JDK_LINKAGE_ERROR,
                    "loader %s attempted duplicate %s definition for %s. (%s)",
                    describe_loader(t, handle_get(loader)), describe_class_kind(existing),
                    describe_class(t, existing), describe_location_and_parent(t, existing));
}

/* Threads may race to define a class of the image, and agents may give each other bytes. The one
 * that is listed first stands. */
static const Class *list_from_image(Thread *t, const Definition *definition, const Class *cls)
{
    const Class *listed = loader_find_loaded(t, NULL, cls->name);
    return listed ? listed : registry_add_class(t, definition->loader, cls);
}

static bool keep_basis(Thread *t, const Class *cls, Bytes basis)
{
    if (!basis.data)
        return true;
    Handle revision = handle_new(t, versions_revision(t, cls));
    const Object *bytes =
        handle_get(revision) ? heap_alloc_bytes(t, basis.data, basis.length) : NULL;
    if (bytes)
        array_set(t, handle_get(revision), REVISION_BASIS, bytes);
    return bytes != NULL;
}

static bool list(Thread *t, const Definition *definition, const Class *cls)
{
    if (definition->is_hidden && !definition->is_strong)
        return true;
    const Class *listed =
        handle_get(definition->loader) ? NULL : loader_find_in_image(t, cls->name);
    if (!listed && !exception_pending(t))
        listed = registry_add_class(t, definition->loader, cls);
    if (listed && listed != cls)
        throw_duplicate(t, definition->loader, listed);
    return !exception_pending(t);
}

static void print_loaded(Thread *t, const Class *cls, const char *source)
{
    const char *line =
        scratch_printf(t, "[%.3fs][info][class,load] %s source: %s%s\n",
                       (double)(clock_now() - t->isolate->started_at) / NS_PER_SECOND,
                       describe_class(t, cls), cls->module ? "jrt:/" : "",
                       cls->module ? cls->module
                       : source    ? source
                                   : "unknown");
    if (line)
        stdio_write(t, STDOUT_FILENO, line, strlen(line));
}

static const Class *define(Thread *t, Draft *draft, Handle state)
{
    const Definition *definition = draft->definition;
    Phase phase = {0};
    phases_define_begin(t, &phase, definition->name);
    const Class *cls = NULL;
    if (transform(t, draft) && parse(t, draft)) {
        phase.name = draft->derivation.file->name;
        cls = load_supertypes(t, draft) ? derive_and_install(t, draft, state) : NULL;
    }
    bool ok = cls && keep_basis(t, cls, draft->transformation.basis);
    if (ok && cls->owner_id)
        ok = supertypes_check(t, cls);
    const Class *listed = cls;
    if (ok && draft->resource.module && cls->loader_key == LOADER_BOOT &&
        isolate_has_diverged(t->isolate))
        ok = (!cls->owner_id || class_mirror(t, cls)) &&
             (listed = list_from_image(t, definition, cls));
    else if (ok && (cls->owner_id || cls->loader_key != LOADER_BOOT))
        ok = make_mirror(t, definition, cls) && list(t, definition, cls);
    if (ok && draft->may_share && draft->was_parsed)
        sharing_offer(&draft->key, cls);

    /* Threads may race to define the same class of the image. Only the one that changes its status
     * counts as having loaded it. */
    uint32_t expected = STATUS_UNDEFINED;
    bool is_new = ok && listed == cls &&
                  atomic_compare_exchange_strong(&((ClassState *)handle_get(state))->status,
                                                 &expected, STATUS_LOADED);
    DefineAttempt attempt = {definition->loader, definition->name, definition->source,
                             draft->was_parsed};
    phases_define_end(t, &phase, is_new ? cls : NULL, &attempt);
    if (is_new && draft->transformation.spent_ns)
        phases_transformed(t, cls, draft->transformation.spent_ns);
    t->isolate->classes.loaded += is_new;
    if (is_new && t->isolate->classes.is_verbose)
        print_loaded(t, cls, definition->source);
    space_free(draft->derivation.space);
    metaspace_give_back(t->isolate, draft->counted_bytes);
    if (draft->lender)
        sharing_release(draft->lender, false);
    return ok && !exception_pending(t) ? listed : NULL;
}

/* The image's resource, if the platform or application loader is defining a class of the JDK. These
 * loaders pass bytes that lie in the VM's own mapping of the image or, if the image is compressed,
 * a copy that has to be compared. */
static ImageResource find_in_image(const Thread *t, const Definition *definition, uint32_t key)
{
    const char *name = definition->name;
    if (key == LOADER_BOOT || key >= LOADER_FIRST_CUSTOM || !name || definition->is_hidden)
        return (ImageResource){0};
    Package package =
        registry_find_package(t, handle_get(definition->loader), name, class_package_length(name));
    ImageResource resource =
        package.entry ? image_find_class(package.module_name, name) : (ImageResource){0};
    Bytes given = definition->bytes;
    bool is_same = resource.bytes.data && resource.bytes.length == given.length &&
                   (resource.bytes.data == given.data ||
                    memcmp(resource.bytes.data, given.data, given.length) == 0);
    return is_same ? resource : (ImageResource){0};
}

Object *define_class(Thread *t, const Definition *definition)
{
    HANDLE_SCOPE(t);
    if (!registry_open(t, definition->loader, definition->name ? definition->name : ""))
        return NULL;
    uint32_t key = registry_key(t, handle_get(definition->loader));
    Draft draft = {.definition = definition,
                   .bytes = definition->bytes,
                   .resource = find_in_image(t, definition, key),
                   .derivation.loader_key = key};
    if (key == LOADER_BOOT || draft.resource.bytes.data || definition->is_generated)
        draft.derivation.traits |= CLASS_TRUSTED;
    if (definition->is_hidden)
        draft.derivation.traits |= CLASS_HIDDEN;
    const Class *cls = define(t, &draft, handle_new(t, NULL));
    return cls ? class_mirror(t, cls) : NULL;
}

const Class *define_boot_class(Thread *t, const char *name, const ImageResource *resource)
{
    HANDLE_SCOPE(t);
    Definition definition = {.loader = handle_new(t, NULL), .name = name};
    Draft draft = {.definition = &definition,
                   .bytes = resource->bytes,
                   .resource = *resource,
                   .derivation.traits = CLASS_TRUSTED};
    return define(t, &draft, handle_new(t, NULL));
}
