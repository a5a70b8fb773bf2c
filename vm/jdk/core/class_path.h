/* class_path.h: the value of java.class.path. */
#ifndef VM_JDK_CORE_CLASS_PATH_H
#define VM_JDK_CORE_CLASS_PATH_H

#include "atoll.h"
#include "runtime/types.h"

/* Joins the spec's entries in scratch memory, with a folder's jars for each that ends in a star.
 * May collect. NULL means an exception is pending. */
const char *class_path_expand(Thread *t, const AtollSpec *spec);

#endif
