#include "jdk/instrument/redefine.h"

#include <stdlib.h>

#include "classes/link.h"
#include "classes/versions.h"
#include "host/heap/view.h"
#include "interp/compiled.h"
#include "jdk/instrument/diverge.h"
#include "jdk/io/system.h"
#include "jdk/lang/build.h"
#include "runtime/library_agents.h"
#include "runtime/timing/phases.h"

/* java refuses Continuation too. The code that numbers threads works only as the VM's leaf. */
bool redefine_accepts(const Class *cls)
{
    return cls->file && !(cls->traits & CLASS_HIDDEN) && cls != jdk.thread_ids &&
           !native_class_is(cls, "jdk/internal/vm/Continuation");
}

/* ---- Preparing versions ---- */

/* One call's work. For each class, `kept` has its version's state and then its basis. */
typedef struct {
    Handle mirrors;
    Handle files;
    Handle kept;
    size_t count;
    Version *versions;
    uint32_t *ids; /* Of the classes, in rising order. */
} Redefinition;

static const Class *class_at(const Thread *t, const Redefinition *job, size_t index)
{
    return mirror_class(array_get(t, handle_get(job->mirrors), index));
}

static void throw_for_change(Thread *t, SchemaChange change)
{
    static const char *const attempts[] = {
        [OTHER_SUPERTYPES] = "change superclass or interfaces",
        [OTHER_ATTRIBUTES] =
            "change the class NestHost, NestMembers, Record, or PermittedSubclasses attribute",
        [OTHER_CLASS_FLAGS] = "change the class modifiers",
        [OTHER_FIELDS] = "change the schema (add/remove fields)",
        [METHOD_ADDED] = "add a method",
        [METHOD_DELETED] = "delete a method",
        [OTHER_METHOD_FLAGS] = "change method modifiers",
    };
    if (change == OTHER_NAME)
        exception_throw(t, JDK_NO_CLASS_DEF_FOUND_ERROR, "class names don't match");
    else
        exception_throw(t, JDK_UNSUPPORTED_OPERATION_EXCEPTION,
                        "class redefinition failed: attempted to %s", attempts[change]);
}

static void throw_invalid(Thread *t)
{
    exception_throw(t, JDK_INTERNAL_ERROR, "class redefinition failed: invalid class");
}

/* As on java, the error has one of three classes and no message. The reason is its cause. */
static void throw_as_java_does(Thread *t)
{
    if (!exception_is(t, JDK_LINKAGE_ERROR))
        return;
    const char *name = exception_is(t, JDK_UNSUPPORTED_CLASS_VERSION_ERROR)
                           ? JDK_UNSUPPORTED_CLASS_VERSION_ERROR
                       : exception_is(t, JDK_CLASS_FORMAT_ERROR) ? JDK_CLASS_FORMAT_ERROR
                                                                 : JDK_VERIFY_ERROR;
    exception_throw_caused(t, name, handle_new(t, exception_catch(t)), NULL);
}

static Bytes first_bytes(Thread *t, const Redefinition *job, size_t index)
{
    const Class *cls = class_at(t, job, index);
    Handle array =
        handle_new(t, handle_get(job->files) ? array_get(t, handle_get(job->files), index)
                                             : versions_peek(t, cls, REVISION_BASIS));
    if (handle_get(array))
        return native_copy_bytes(t, array, 0, array_length(handle_get(array)));
    const ClassFile *file = versions_newest(t, cls)->file;
    uint8_t *bytes = scratch_alloc(t, file->size);
    if (bytes)
        classfile_write(file, bytes);
    return (Bytes){bytes, file->size};
}

static bool link_original(Thread *t, const Class *cls)
{
    if (class_link(t, cls) && class_state_peek(t, cls)->status != STATUS_ERRONEOUS)
        return true;
    if (exception_is(t, JDK_NO_CLASS_DEF_FOUND_ERROR))
        exception_catch(t);
    throw_as_java_does(t);
    throw_invalid(t);
    return false;
}

static bool prepare_version(Thread *t, const Redefinition *job, size_t index)
{
    HANDLE_SCOPE(t);
    const Class *cls = class_at(t, job, index);
    const Object *mirror = array_get(t, handle_get(job->mirrors), index);
    Transformation x = {.loader = handle_new(t, class_loader(t, cls)),
                        .domain = handle_new(t, object_get_ref(t, mirror, jdk.mirror_domain)),
                        .name = cls->name,
                        .redefined = cls,
                        .is_retransformation = !handle_get(job->files)};
    x.bytes = first_bytes(t, job, index);
    if (!x.bytes.data || !library_transform(t, &x))
        return false;
    phases_transformed(t, cls, x.spent_ns);
    if (!link_original(t, cls))
        return false;

    SchemaChange change = SAME_SCHEMA;
    Version version = job->versions[index] = versions_derive(t, cls, x.bytes, &change);
    if (!version.cls) {
        if (exception_pending(t))
            throw_as_java_does(t);
        else
            throw_for_change(t, change);
        return false;
    }
    array_set(t, handle_get(job->kept), 2 * index, &class_state_peek(t, version.cls)->header);
    return !x.basis.data || build_element(t, job->kept, 2 * index + 1,
                                          heap_alloc_bytes(t, x.basis.data, x.basis.length));
}

/* ---- Putting them in force ---- */

static int compare_ids(const void *a, const void *b)
{
    return (int)*(const uint32_t *)a - (int)*(const uint32_t *)b;
}

typedef struct {
    const Thread *t;
    const Redefinition *job;
} Recount;

/* The class library drops what it has cached of a class's members when this count changes. */
static void count_redefinition(void *context, const Class *cls)
{
    const Recount *recount = context;
    const Redefinition *job = recount->job;
    Object *mirror = ref_load(recount->t, &class_state_peek(recount->t, cls)->mirror);
    while (mirror && cls && !bsearch(&cls->id, job->ids, job->count, sizeof cls->id, compare_ids))
        cls = cls->super;
    if (mirror && cls)
        JDK_FIELD(mirror, int32_t, "classRedefinedCount")++;
}

static void install(Thread *t, const Redefinition *job)
{
    if (!diverge_pause(t))
        return;
    bool replaces_methods = false;
    for (size_t i = 0; i < job->count; i++)
        replaces_methods |=
            versions_install(t, job->versions[i], array_get(t, handle_get(job->kept), 2 * i + 1));
    view_visit_classes(t, count_redefinition, &(Recount){t, job});
    if (replaces_methods)
        compiled_methods_replaced(t->isolate);
    safepoint_end(t);
}

static bool check_classes(Thread *t, const Redefinition *job)
{
    for (size_t i = 0; i < job->count && !exception_pending(t); i++) {
        if (!array_get(t, handle_get(job->mirrors), i))
            exception_throw_plain(t, JDK_NULL_POINTER_EXCEPTION);
        else if (!redefine_accepts(class_at(t, job, i)))
            exception_throw_plain(t, "java/lang/instrument/UnmodifiableClassException");
        else if (class_state_peek(t, class_at(t, job, i))->status == STATUS_ERRONEOUS &&
                 !handle_get(job->files))
            throw_invalid(t);
        else
            job->ids[i] = class_at(t, job, i)->id;
    }
    return !exception_pending(t);
}

/* A class's revision stays locked from the reading of its bytes to their replacement, so that of
 * two threads the later builds on the earlier. */
static bool lock_classes(Thread *t, const Redefinition *job)
{
    qsort(job->ids, job->count, sizeof *job->ids, compare_ids);
    for (size_t i = 0; i < job->count; i++) {
        Object *revision = versions_revision(t, class_table[job->ids[i]]);
        if (!revision || !monitor_enter(t, revision))
            return false;
    }
    return true;
}

void redefine_classes(Thread *t, Handle mirrors, Handle files)
{
    Redefinition job = {mirrors, files, .count = (size_t)array_length(handle_get(mirrors))};
    job.kept = build_array(t, known.object, 2 * (int64_t)job.count);
    if (!handle_get(job.kept) ||
        !(job.versions = scratch_alloc(t, job.count * sizeof *job.versions)) ||
        !(job.ids = scratch_alloc(t, job.count * sizeof *job.ids)) || !check_classes(t, &job) ||
        !diverge_isolate(t))
        return;
    uint32_t lock_count = t->stack.lock_count;
    bool ok = lock_classes(t, &job);
    for (size_t i = 0; ok && i < job.count; i++)
        ok = prepare_version(t, &job, i);
    if (ok)
        install(t, &job);
    if (!exception_is_death(t))
        monitor_release_to(t, lock_count);
}
