#include "runtime/known.h"

#include <string.h>

#include "classes/method_area.h"
#include "runtime/library.h"

Known known;

size_t library_injected_fields(const char *class_name, FieldInfo *fields, size_t capacity)
{
#define AS_ROW(holder, name, descriptor) {holder, name, descriptor},
    static const struct {
        const char *holder;
        const char *name;
        const char *descriptor;
    } rows[] = {INJECTED_FIELDS(AS_ROW)};
#undef AS_ROW
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(rows) && count < capacity; i++)
        if (strcmp(rows[i].holder, class_name) == 0)
            fields[count++] = (FieldInfo){.name = rows[i].name, .descriptor = rows[i].descriptor};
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

const char *known_init(void)
{
#define AS_ROW(member, name) {&known.member, name},
    static const struct {
        const Class **cls;
        const char *name;
    } classes[] = {KNOWN_CLASSES(AS_ROW)};
#undef AS_ROW
#define AS_ROW(member, holder, name) {&known.member, &known.holder, name},
    static const struct {
        uint32_t *offset;
        const Class **holder;
        const char *name;
    } fields[] = {KNOWN_FIELDS(AS_ROW)};
#undef AS_ROW
    for (size_t i = 0; i < COUNT_OF(classes); i++)
        if (!(*classes[i].cls = method_area_base_class(classes[i].name)))
            return classes[i].name;
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (!(*fields[i].offset = offset_of(*fields[i].holder, fields[i].name)))
            return fields[i].name;
    return NULL;
}
