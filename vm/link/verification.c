#include "link/verification.h"

#include "link/resolve.h"
#include "loader/loader.h"
#include "runtime/exception.h"
#include "verify/verify.h"

/* The classes of one isolate, as the verifier sees them. Each that it loads stays loaded, because
 * the loader of the class being verified records it. */
typedef struct {
    Hierarchy hierarchy;
    Thread *thread;
} IsolateHierarchy;

static ClassRef load(Hierarchy *hierarchy, const char *name)
{
    Thread *t = ((IsolateHierarchy *)hierarchy)->thread;
    HANDLE_SCOPE(t);
    return loader_load_for(t, hierarchy->self, name);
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

bool verification_run(Thread *t, const Class *cls)
{
    IsolateHierarchy classes = {
        .hierarchy = {.self = cls,
                      .is_hidden = (cls->traits & CLASS_HIDDEN) != 0,
                      .load = load,
                      .file = file_of,
                      .superclass = superclass_of,
                      .is_protected = is_protected},
        .thread = t,
    };
    VerifyMessage message;
    Verdict verdict = verify_class(cls->file, &classes.hierarchy, &message);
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
