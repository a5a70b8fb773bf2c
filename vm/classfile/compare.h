/* compare.h: how a class file differs from the one that it is to replace. */
#ifndef VM_CLASSFILE_COMPARE_H
#define VM_CLASSFILE_COMPARE_H

#include "classfile/classfile.h"

/* What a redefinition may not change, in the order in which HotSpot looks. */
typedef enum {
    SAME_SCHEMA,
    OTHER_NAME,
    OTHER_SUPERTYPES,
    OTHER_ATTRIBUTES, /* NestHost, NestMembers, Record or PermittedSubclasses. */
    OTHER_CLASS_FLAGS,
    OTHER_FIELDS,
    METHOD_ADDED,
    METHOD_DELETED,
    OTHER_METHOD_FLAGS, /* A method may become native, or cease to be. */
    SCHEMA_UNKNOWN,     /* Memory ran out. */
} SchemaChange;

/* If the schema is the same, also puts the method entries of fresh in the order of old's, so that
 * an index means the same method in both. Nobody else may be using fresh. */
SchemaChange compare_schemas(const ClassFile *old, const ClassFile *fresh);

/* Whether the method at index does the same in both files, and gives the same stack traces,
 * wherever its constants lie in the pools. It may say no when in doubt. */
bool compare_methods(const ClassFile *old, const ClassFile *fresh, unsigned index);

/* Whether fresh has the superclass and all the fields and methods of old. It may have more. */
bool compare_keeps_members(const ClassFile *old, const ClassFile *fresh);

#endif
