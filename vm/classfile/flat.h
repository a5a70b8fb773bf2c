/* flat.h: a parsed class file in one block that holds no address, so that a later process of the
 * same build need not parse it again. Not for those in the method area. */
#ifndef VM_CLASSFILE_FLAT_H
#define VM_CLASSFILE_FLAT_H

#include "classfile/classfile.h"

/* A multiple of 8. */
size_t flat_size(const ClassFile *file);

/* The block must be zeroed, and aligned to 8 bytes. */
void flat_write(const ClassFile *file, char *block);

/* Makes a ClassFile of such a block, where it lies. */
const ClassFile *flat_open(char *block);

/* Whether both were parsed from the same bytes. */
bool flat_files_are_same(const ClassFile *a, const ClassFile *b);

#endif
