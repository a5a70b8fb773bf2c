#include "jdk/shape.h"

#include <string.h>

#include "classes/loader.h"
#include "classes/method_area.h"
#include "classfile/symbols.h"
#include "runtime/exception.h"
#include "runtime/library.h"

#define REFERENCE "java/lang/ref/Reference"
#define SOFT_REFERENCE "java/lang/ref/SoftReference"
#define LAMBDA_FORM "java/lang/invoke/LambdaForm"
#define MEMBER_NAME "java/lang/invoke/MemberName"

KEPT JdkShape jdk;

/* Fields that the VM adds to JDK classes. Java code cannot see them. */
static const struct {
    const char *holder;
    const char *name;
    const char *descriptor;
} injected[] = {
    {JDK_CLASS, "vm:id", "I"},
    {JDK_CLASS, "vm:state", "L" JDK_OBJECT ";"},
    {JDK_CLASS, "vm:domain", "L" JDK_OBJECT ";"},
    {JDK_CLASS, "vm:natives", "L" JDK_OBJECT ";"},
    {JDK_CLASS, "vm:signers", "L" JDK_OBJECT ";"},
    {JDK_LOADER, "vm:record", "L" JDK_OBJECT ";"},
    {JDK_MODULE, "vm:version", "L" JDK_OBJECT ";"},
    {JDK_MODULE, "vm:grants", "L" JDK_OBJECT ";"},
    {MEMBER_NAME, "vm:target", "J"},
};

static const struct {
    const Class **cls;
    const char *name;
} classes[] = {
    {&known.object, JDK_OBJECT},
    {&known.cloneable, JDK_CLONEABLE},
    {&known.serializable, JDK_SERIALIZABLE},
    {&known.mirror, JDK_CLASS},
    {&known.string, JDK_STRING},
    {&known.thread, JDK_THREAD},
    {&known.soft_reference, SOFT_REFERENCE},
    {&jdk.system, JDK_SYSTEM},
    {&jdk.loader, JDK_LOADER},
};

#define AS_ROW(member, holder, name) {&jdk.member, holder, name},
static const struct {
    uint32_t *offset;
    const char *holder;
    const char *name;
} offsets[] = {{&known.mirror_id, JDK_CLASS, "vm:id"},
               {&known.mirror_state, JDK_CLASS, "vm:state"},
               {&known.loader_record, JDK_LOADER, "vm:record"},
               {&known.member_name_target, MEMBER_NAME, "vm:target"},
               {&known.method_handle_form, JDK_METHOD_HANDLE, "form"},
               {&known.lambda_form_entry, LAMBDA_FORM, "vmentry"},
               {&known.reference_referent, REFERENCE, "referent"},
               {&known.reference_next, REFERENCE, "next"},
               {&known.reference_discovered, REFERENCE, "discovered"},
               {&known.soft_reference_timestamp, SOFT_REFERENCE, "timestamp"},
               {&known.soft_reference_clock, SOFT_REFERENCE, "clock"},
               JDK_OFFSETS(AS_ROW)};
#undef AS_ROW

size_t library_injected_fields(const char *class_name, FieldInfo *fields, size_t capacity)
{
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(injected) && count < capacity; i++)
        if (strcmp(injected[i].holder, class_name) == 0)
            fields[count++] = (FieldInfo){.name = symbols_literal(injected[i].name),
                                          .descriptor = symbols_literal(injected[i].descriptor)};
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
        if (!(*classes[i].cls = method_area_base_class(classes[i].name)))
            return classes[i].name;
    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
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
        loader_load_boot(t, classes[i].name);
    for (size_t i = 0; i < COUNT_OF(offsets) && !exception_pending(t); i++)
        loader_load_boot(t, offsets[i].holder);
    for (const char *kind = "ZBCSIJFD"; *kind && !exception_pending(t); kind++)
        library_box(t, *kind, (Value){0});
    return !exception_pending(t);
}
