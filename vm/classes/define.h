/* define.h: defining a class in one isolate (JVMS 5.3.5). */
#ifndef VM_CLASSES_DEFINE_H
#define VM_CLASSES_DEFINE_H

#include "classes/image.h"
#include "runtime/handle.h"

typedef struct {
    Handle loader;
    const char *name;   /* What the class must be called; NULL if anything will do. */
    Bytes bytes;        /* Outside the heap. They are copied unless they lie in the JDK image. */
    const char *source; /* For its record; may be NULL. */
    Handle domain;      /* These two have no slot if they do not apply. */
    Handle data;
    const Class *nest_host; /* For a hidden class that joins a nest. */
    bool is_hidden;         /* It takes the name given, whatever its class file says. */
    bool is_strong;         /* A hidden class that lives as long as its loader. */
    bool is_generated;      /* The VM wrote it, and so trusts it. */
} Definition;

/* These may run Java code and collect, and return NULL with an exception pending. The class is
 * unloaded unless its mirror, which define_class returns, is kept or its loader lists it. */
Object *define_class(Thread *t, const Definition *definition);

/* Defines a class of the image to the bootstrap loader, unless another thread has. */
const Class *define_boot_class(Thread *t, const char *name, const ImageResource *resource);

/* Throws ClassCircularityError if this thread is loading the supertypes of such a class. */
bool define_check_circularity(Thread *t, uint32_t loader_key, const char *name);

#endif
