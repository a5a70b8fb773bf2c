/* class_path.h: the value of java.class.path. */
#ifndef VM_JDK_CORE_CLASS_PATH_H
#define VM_JDK_CORE_CLASS_PATH_H

#include "atoll.h"
#include "runtime/types.h"

/* Joins the spec's class path entries in scratch memory. An entry that ends in a star is replaced
 * by the jars in its folder. May collect. NULL means an exception is pending. */
const char *class_path_expand(Thread *t, const AtollSpec *spec);

#endif
