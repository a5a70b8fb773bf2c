#include "jdk/shape.h"

#include <string.h>

#include "classes/loader.h"
#include "classes/method_area.h"
#include "classfile/symbols.h"
#include "jdk/release.h"
#include "jdk/snapshot/generators.h"
#include "runtime/exception.h"
#include "runtime/library.h"

#define REFERENCE "java/lang/ref/Reference"
#define SOFT_REFERENCE "java/lang/ref/SoftReference"
#define LAMBDA_FORM "java/lang/invoke/LambdaForm"
#define MEMBER_NAME "java/lang/invoke/MemberName"
#define THREAD_HOLDER JDK_THREAD "$FieldHolder"
#define ANY_OBJECT "L" JDK_OBJECT ";"

KEPT JdkShape jdk;

/* Fields that the VM adds to JDK classes. Java code cannot see them. */
static const struct {
    const char *holder;
    const char *name;
    const char *descriptor;
    Releases releases;
} injected[] = {
    {JDK_CLASS, "vm:id", "I", IN_ALL},
    {JDK_CLASS, "vm:state", ANY_OBJECT, IN_ALL},
    {JDK_CLASS, "vm:domain", ANY_OBJECT, UP_TO_21},
    {JDK_CLASS, "vm:natives", ANY_OBJECT, IN_ALL},
    {JDK_CLASS, "vm:signers", ANY_OBJECT, UP_TO_21},
    {JDK_LOADER, "vm:record", ANY_OBJECT, IN_ALL},
    {JDK_MODULE, "vm:version", ANY_OBJECT, IN_ALL},
    {JDK_MODULE, "vm:grants", ANY_OBJECT, IN_ALL},
    {MEMBER_NAME, "vm:target", "J", IN_ALL},
    {JDK_RESOLVED_METHOD, "vm:target", "J", IN_25},
    {JDK_RESOLVED_METHOD, "vm:keeper", ANY_OBJECT, IN_25},
    {STACK_CHUNK, "vm:words", ANY_OBJECT, FROM_21},
    {STACK_CHUNK, "vm:refs", ANY_OBJECT, FROM_21},
    {STACK_CHUNK, "vm:fresh", "J", FROM_21},
    {STACK_CHUNK, "vm:link", "I", FROM_21},
    {STACK_CHUNK, "vm:locks", ANY_OBJECT, FROM_21},
    {STACK_CHUNK, "vm:ticket", ANY_OBJECT, FROM_21},
    {STACK_CHUNK, "vm:left_at", "J", FROM_21},
    {STACK_CHUNK, "vm:left_from", "I", FROM_21},
};

static const struct {
    const Class **cls;
    const char *name;
    Releases releases;
} classes[] = {
    {&known.object, JDK_OBJECT, IN_ALL},
    {&known.cloneable, JDK_CLONEABLE, IN_ALL},
    {&known.serializable, JDK_SERIALIZABLE, IN_ALL},
    {&known.mirror, JDK_CLASS, IN_ALL},
    {&known.string, JDK_STRING, IN_ALL},
    {&known.thread, JDK_THREAD, IN_ALL},
    {&known.soft_reference, SOFT_REFERENCE, IN_ALL},
    {&jdk.system, JDK_SYSTEM, IN_ALL},
    {&jdk.loader, JDK_LOADER, IN_ALL},
    {&jdk.thread_ids, JDK_THREAD_IDS, FROM_21},
    {&known.chunk, STACK_CHUNK, FROM_21},
    {&jdk.ownable_lock, "java/util/concurrent/locks/AbstractOwnableSynchronizer", FROM_21},
};

#define AS_ROW(member, holder, name, releases) {&jdk.member, holder, name, releases},
static const struct {
    uint32_t *offset;
    const char *holder;
    const char *name;
    Releases releases;
} offsets[] = {{&known.mirror_id, JDK_CLASS, "vm:id", IN_ALL},
               {&known.mirror_state, JDK_CLASS, "vm:state", IN_ALL},
               {&known.loader_record, JDK_LOADER, "vm:record", IN_ALL},
               {&known.member_name_target, MEMBER_NAME, "vm:target", IN_ALL},
               {&known.method_handle_form, JDK_METHOD_HANDLE, "form", IN_ALL},
               {&known.lambda_form_entry, LAMBDA_FORM, "vmentry", IN_ALL},
               {&known.reference_referent, REFERENCE, "referent", IN_ALL},
               {&known.reference_next, REFERENCE, "next", IN_ALL},
               {&known.reference_discovered, REFERENCE, "discovered", IN_ALL},
               {&known.soft_reference_timestamp, SOFT_REFERENCE, "timestamp", IN_ALL},
               {&known.soft_reference_clock, SOFT_REFERENCE, "clock", IN_ALL},
               {&known.chunk_words, STACK_CHUNK, "vm:words", FROM_21},
               {&known.chunk_refs, STACK_CHUNK, "vm:refs", FROM_21},
               {&known.chunk_fresh, STACK_CHUNK, "vm:fresh", FROM_21},
               {&known.chunk_link, STACK_CHUNK, "vm:link", FROM_21},
               {&known.chunk_locks, STACK_CHUNK, "vm:locks", FROM_21},
               {&known.chunk_word_count, STACK_CHUNK, "sp", FROM_21},
               {&known.chunk_ref_count, STACK_CHUNK, "size", FROM_21},

               /* Fields that have moved. */
               {&jdk.mirror_domain, JDK_CLASS, "protectionDomain", IN_25},
               {&jdk.thread_priority, THREAD_HOLDER, "priority", FROM_21},
               {&jdk.thread_status, THREAD_HOLDER, "threadStatus", FROM_21},
               {&jdk.thread_daemon, THREAD_HOLDER, "daemon", FROM_21},
               {&jdk.thread_stack_size, THREAD_HOLDER, "stackSize", FROM_21},

               JDK_OFFSETS(AS_ROW)};
#undef AS_ROW

size_t library_injected_fields(const char *class_name, FieldInfo *fields, size_t capacity)
{
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(injected) && count < capacity; i++)
        if (release_is(injected[i].releases) && strcmp(injected[i].holder, class_name) == 0)
            fields[count++] = (FieldInfo){.name = symbols_literal(injected[i].name),
                                          .descriptor = symbols_literal(injected[i].descriptor)};
    const char *origin = generators_added_field(class_name);
    if (origin && count < capacity)
        fields[count++] =
            (FieldInfo){.name = symbols_literal(origin), .descriptor = symbols_literal("I")};
    return count;
}

/* 0 if there is no such field. */
static uint32_t offset_of(const Class *cls, const char *name)
{
    for (uint32_t i = 0; i < cls->field_count + cls->injected_count; i++)
        if (strcmp(cls->fields[i].name, name) == 0)
            return cls->fields[i].offset;
    return 0;
}

const char *library_find_known(void)
{
    for (size_t i = 0; i < COUNT_OF(classes); i++)
        if (release_is(classes[i].releases) &&
            !(*classes[i].cls = method_area_base_class(classes[i].name)))
            return classes[i].name;
    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
        if (!release_is(offsets[i].releases))
            continue;
        const Class *holder = method_area_base_class(offsets[i].holder);
        if (!holder)
            return offsets[i].holder;
        if (!(*offsets[i].offset = offset_of(holder, offsets[i].name)))
            return offsets[i].name;
    }
    return NULL;
}

bool shape_load_classes(Thread *t)
{
    for (size_t i = 0; i < COUNT_OF(classes) && !exception_pending(t); i++)
        if (release_is(classes[i].releases))
            loader_load_boot(t, classes[i].name);
    for (size_t i = 0; i < COUNT_OF(offsets) && !exception_pending(t); i++)
        if (release_is(offsets[i].releases))
            loader_load_boot(t, offsets[i].holder);
    for (const char *kind = "ZBCSIJFD"; *kind && !exception_pending(t); kind++)
        library_box(t, *kind, (Value){0});
    return !exception_pending(t);
}
