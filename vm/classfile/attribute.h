/* attribute.h: attributes that are read on demand from a parsed class file.
 *
 * The parser has checked the structure of every attribute that JVMS 4.7 makes it check, so code
 * that reads one needs no bounds checks. Annotations and stack maps are the exceptions. */
#ifndef VM_CLASSFILE_ATTRIBUTE_H
#define VM_CLASSFILE_ATTRIBUTE_H

#include "classfile/classfile.h"

/* The first attribute of that name in a table. An attribute that is newer than the file's version
 * counts as absent. */
Bytes attribute_find(const ClassFile *file, AttributeTable table, const char *name);

typedef struct {
    const ClassFile *file;
    const char *name;
    const uint8_t *next;
    unsigned remaining;
} AttributeWalk;

/* Finds each attribute of one name in a table in turn. After the last, data is NULL. */
AttributeWalk attribute_walk(const ClassFile *file, AttributeTable table, const char *name);
Bytes attribute_next(AttributeWalk *walk);

/* What follows a table. */
const uint8_t *attribute_table_end(AttributeTable table);

/* The source line of the instruction at bci, or -1. */
int attribute_line_number(const ClassFile *file, const MethodInfo *method, unsigned bci);

/* The name of a local variable at bci, or NULL. */
const char *attribute_local_name(const ClassFile *file, const MethodInfo *method, unsigned slot,
                                 unsigned bci);

/* Whether a table's RuntimeVisibleAnnotations include one of the type with this descriptor. */
bool attribute_has_annotation(const ClassFile *file, AttributeTable table, const char *descriptor);

#endif
