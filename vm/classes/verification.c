#include "classes/verification.h"

#include <string.h>

#include "base/vector.h"
#include "classes/loader.h"
#include "classes/metaspace.h"
#include "classes/resolve.h"
#include "runtime/exception.h"
#include "runtime/resources/working_memory.h"
#include "verify/verify.h"

/* How often a class's Verification may be replaced. The old ones stay in the class's space. */
enum { MAX_REPLACEMENTS = 8 };

/* The record that a class passed verification. `loads` lists the classes that the verifier loaded,
 * in order: for each its serial, and then the name that was asked for. The verdict holds in any
 * isolate where those names give the same classes. */
struct Verification {
    uint32_t replacements;
    uint32_t size;
    char loads[];
};

/* The classes of one isolate, as the verifier sees them. Each class that the verifier loads stays
 * loaded, because the loader of the class being verified records it. */
typedef struct {
    Hierarchy hierarchy;
    Thread *thread;
    char *loads; /* As in a Verification. */
    uint32_t size;
    uint32_t capacity;
    size_t held_bytes; /* The most working memory that the verifier has held. */
    bool is_incomplete;
} IsolateHierarchy;

static ClassRef load(Hierarchy *hierarchy, const char *name)
{
    IsolateHierarchy *classes = (IsolateHierarchy *)hierarchy;
    HANDLE_SCOPE(classes->thread);
    const Class *cls = loader_load_for(classes->thread, hierarchy->self, name);
    size_t size = classes->size + sizeof cls->serial + strlen(name) + 1;
    if (cls && VECTOR_RESERVE(classes->loads, classes->capacity, size)) {
        stpcpy(mempcpy(classes->loads + classes->size, &cls->serial, sizeof cls->serial), name);
        classes->size = (uint32_t)size;
    } else {
        classes->is_incomplete = true;
    }
    return cls;
}

static const ClassFile *file_of(ClassRef cls)
{
    return ((const Class *)cls)->file;
}

static ClassRef superclass_of(ClassRef cls)
{
    return ((const Class *)cls)->super;
}

static bool is_protected(Hierarchy *hierarchy, ClassRef owner, MemberRef member)
{
    if (*member.descriptor != '(') {
        const Field *field = resolve_lookup_field(owner, member.name, member.descriptor);
        return field && (field->flags & ACC_PROTECTED) &&
               !class_same_package(field->holder, hierarchy->self);
    }
    for (const Class *cls = owner; cls; cls = cls->super) {
        const Method *method = class_declared_method(cls, member.name, member.descriptor);
        if (method)
            return (method->flags & ACC_PROTECTED) && !class_same_package(cls, hierarchy->self);
    }
    return false;
}

static bool may_hold(Hierarchy *hierarchy, size_t bytes)
{
    IsolateHierarchy *classes = (IsolateHierarchy *)hierarchy;
    if (bytes > classes->held_bytes &&
        working_memory_take(classes->thread, bytes - classes->held_bytes))
        classes->held_bytes = bytes;
    return bytes <= classes->held_bytes;
}

/* Repeats the loads of an earlier verification, and says whether each gave the same class. Stops at
 * the first that differs, so that the loader is asked only for what the verifier would ask for. */
static bool replay(Thread *t, const Class *cls, const Verification *earlier)
{
    for (const char *at = earlier->loads; at < earlier->loads + earlier->size;) {
        HANDLE_SCOPE(t);
        const char *name = at + sizeof cls->serial;
        const Class *loaded = loader_load_for(t, cls, name);
        if (!loaded || memcmp(at, &loaded->serial, sizeof loaded->serial) != 0)
            return false;
        at = name + strlen(name) + 1;
    }
    return true;
}

static void publish(const Class *cls, const IsolateHierarchy *classes, const Verification *earlier)
{
    uint32_t replacements = earlier ? earlier->replacements + 1 : 0;
    if ((cls->owner_id && !cls->shared) || classes->is_incomplete ||
        replacements > MAX_REPLACEMENTS ||
        !metaspace_overdraw_for(classes->thread, cls, sizeof(Verification) + classes->size))
        return;
    const Verification *result = space_alloc_cold(cls->space, sizeof *result + classes->size);
    if (!result)
        return;
    *WRITABLE(result) = (Verification){replacements, classes->size};
    if (classes->size)
        memcpy(WRITABLE(result)->loads, classes->loads, classes->size);
    __atomic_store_n(&WRITABLE(cls)->verification, result, __ATOMIC_RELEASE);
}

bool verification_run(Thread *t, const Class *cls)
{
    const Verification *earlier = __atomic_load_n(&cls->verification, __ATOMIC_ACQUIRE);
    if (earlier && (replay(t, cls, earlier) || exception_pending(t)))
        return !exception_pending(t);

    IsolateHierarchy classes = {
        .hierarchy = {.self = class_identity(cls),
                      .is_hidden = (cls->traits & CLASS_HIDDEN) != 0,
                      .load = load,
                      .file = file_of,
                      .superclass = superclass_of,
                      .is_protected = is_protected,
                      .may_hold = may_hold},
        .thread = t,
    };
    VerifyMessage message;
    Verdict verdict = verify_class(cls->file, &classes.hierarchy, &message);
    if (verdict == VERIFY_OK)
        publish(cls, &classes, earlier);
    free(classes.loads);
    working_memory_give_back(t, classes.held_bytes);
    if (verdict == VERIFY_REJECTED)
        exception_throw(t, JDK_VERIFY_ERROR, "%s", message.text);
    else if (verdict == VERIFY_MALFORMED)
        exception_throw(t, JDK_CLASS_FORMAT_ERROR, "%s", message.text);
    else if (verdict == VERIFY_UNLINKABLE)
        exception_throw(t, JDK_LINKAGE_ERROR, "%s", message.text);
    else if (verdict == VERIFY_OUT_OF_MEMORY)
        exception_throw_out_of_memory(t, "No memory to verify a class");
    return verdict == VERIFY_OK;
}
