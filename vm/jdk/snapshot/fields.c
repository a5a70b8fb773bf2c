#include "jdk/snapshot/fields.h"

void *fields_find(Scribe *scribe, Object *object, const char *name)
{
    static _Thread_local uint64_t nowhere;
    for (const Class *cls = object_class(object); cls; cls = cls->super) {
        const Field *field =
            cls->traits & CLASS_IN_IMAGE ? class_declared_field(cls, name, NULL) : NULL;
        if (field && !(field->flags & ACC_STATIC))
            return (char *)object + field->offset;
    }
    scribe->obstacle = "this JDK's class library differs from what Atoll knows";
    nowhere = 0;
    return &nowhere;
}

void fields_renew(Scribe *scribe, Object *object, const char *name, size_t size, Renewal renewal)
{
    const void *place = object ? fields_find(scribe, object, name) : NULL;
    if (place && !scribe->obstacle)
        scribe->renew(scribe, place, size, renewal);
}

void fields_randomize(Scribe *scribe, const Object *array)
{
    if (array)
        scribe->renew(scribe, ARRAY_DATA(array, const char),
                      (size_t)array_length(array) << object_class(array)->element_shift,
                      RENEW_RANDOM);
}
