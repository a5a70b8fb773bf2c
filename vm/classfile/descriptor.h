/* descriptor.h: reading field and method descriptors that are known to be valid (JVMS 4.3). */
#ifndef VM_CLASSFILE_DESCRIPTOR_H
#define VM_CLASSFILE_DESCRIPTOR_H

#include <stdbool.h>
#include <string.h>

/* A type's kind is its descriptor's first letter, except that arrays too are 'L'. */
static inline char descriptor_kind(const char *type)
{
    return (char)(*type == '[' ? 'L' : *type);
}

static inline unsigned kind_slots(char kind)
{
    return kind == 'V' ? 0 : kind == 'J' || kind == 'D' ? 2 : 1;
}

/* Bytes that a field or array element of this kind takes. */
static inline unsigned kind_size(char kind)
{
    switch (kind) {
    case 'Z':
    case 'B':
        return 1;
    case 'C':
    case 'S':
        return 2;
    case 'J':
    case 'D':
        return 8;
    default:
        return 4;
    }
}

/* The Java keyword for a primitive kind or V. */
static inline const char *kind_name(char kind)
{
    static const char kinds[] = "ZBCSIJFDV";
    static const char *const names[] = {"boolean", "byte",  "char",   "short", "int",
                                        "long",    "float", "double", "void"};
    return names[strchr(kinds, kind) - kinds];
}

/* What follows the type that starts here. To walk a method's parameters:
 *     for (const char *p = descriptor + 1; *p != ')'; p = descriptor_next(p)) */
static inline const char *descriptor_next(const char *type)
{
    while (*type == '[')
        type++;
    return (*type == 'L' ? strchr(type, ';') : type) + 1;
}

static inline const char *descriptor_return(const char *descriptor)
{
    const char *p = descriptor + 1;
    while (*p != ')') /* A class name may hold a parenthesis. */
        p = descriptor_next(p);
    return p + 1;
}

/* Without the receiver. */
static inline unsigned descriptor_arg_slots(const char *descriptor)
{
    unsigned slots = 0;
    for (const char *p = descriptor + 1; *p != ')'; p = descriptor_next(p))
        slots += kind_slots(*p);
    return slots;
}

#endif
