/* jar_index.h: reading the class files in a jar without running Java code.
 *
 * An index is a byte[] that holds the jar's open descriptor and its central directory. It never
 * changes, and the descriptor stays open until the isolate ends. Both functions may collect. */
#ifndef VM_JDK_IO_JAR_INDEX_H
#define VM_JDK_IO_JAR_INDEX_H

#include "classfile/classfile.h"
#include "runtime/handle.h"

/* Takes over the descriptor. NULL, perhaps with an exception pending, unless it is a zip file's. */
Object *jar_index_make(Thread *t, int fd);

/* An entry's bytes, in scratch memory. data is NULL, perhaps with an exception pending, if the
 * entry is missing or damaged. */
Bytes jar_index_read(Thread *t, Handle index, const char *name);

#endif
