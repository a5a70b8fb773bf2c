#include "jdk/lang/box.h"

#include "classfile/descriptor.h"
#include "jdk/native.h"
#include "runtime/library.h"

static const struct {
    char kind;
    const char *name;
    const char *widens_to;
} wrappers[] = {
    {'I', "java/lang/Integer", "JFD"},    {'J', "java/lang/Long", "FD"},
    {'Z', "java/lang/Boolean", ""},       {'D', "java/lang/Double", ""},
    {'C', "java/lang/Character", "IJFD"}, {'B', "java/lang/Byte", "SIJFD"},
    {'S', "java/lang/Short", "IJFD"},     {'F', "java/lang/Float", "D"},
};

static size_t wrapper_index(char kind)
{
    size_t i = 0;
    while (i < COUNT_OF(wrappers) - 1 && wrappers[i].kind != kind)
        i++;
    return i;
}

char box_kind(const Object *object)
{
    for (size_t i = 0; i < COUNT_OF(wrappers); i++)
        if (native_class_is(object_class(object), wrappers[i].name))
            return wrappers[i].kind;
    return 'L';
}

bool value_widen(Value *value, char from, char to)
{
    if (from == 'L' || to == 'L')
        return false;
    if (from == to)
        return true;
    if (!strchr(wrappers[wrapper_index(from)].widens_to, to))
        return false;
    int64_t integer = from == 'J' ? value->j : value->i;
    if (to == 'J')
        value->j = integer;
    else if (to == 'F')
        value->f = (float)integer;
    else if (to == 'D')
        value->d = from == 'F' ? value->f : (double)integer;
    return true;
}

Value value_load(const void *address, char kind)
{
    switch (kind) {
    case 'Z':
        return (Value){.j = *(const uint8_t *)address};
    case 'B':
        return (Value){.j = *(const int8_t *)address};
    case 'C':
        return (Value){.j = *(const uint16_t *)address};
    case 'S':
        return (Value){.j = *(const int16_t *)address};
    case 'J':
    case 'D':
        return (Value){.j = *(const int64_t *)address};
    default:
        return (Value){.j = *(const int32_t *)address};
    }
}

void value_store(void *address, char kind, Value value)
{
    switch (kind_size(kind)) {
    case 1:
        *(int8_t *)address = (int8_t)(kind == 'Z' ? value.i & 1 : value.i);
        break;
    case 2:
        *(int16_t *)address = (int16_t)value.i;
        break;
    case 4:
        *(int32_t *)address = value.i;
        break;
    default:
        *(int64_t *)address = value.j;
    }
}

/* A wrapper has one instance field, which follows the header. */
enum { VALUE_OFFSET = sizeof(Object) };

Object *library_box(Thread *t, char kind, Value value)
{
    static const Class *_Atomic classes[COUNT_OF(wrappers)];
    if (kind == 'L' || kind == 'V')
        return kind == 'L' ? value.l : NULL;
    size_t index = wrapper_index(kind);
    const Class *wrapper = native_class_cached(t, wrappers[index].name, &classes[index]);
    Object *box = wrapper ? heap_alloc(t, wrapper) : NULL;
    if (box)
        value_store((char *)box + VALUE_OFFSET, kind, value);
    return box;
}

Value library_unbox(char kind, const Object *box)
{
    return value_load((const char *)box + VALUE_OFFSET, kind);
}
