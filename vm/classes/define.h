/* define.h: defining a class in one isolate (JVMS 5.3.5). */
#ifndef VM_CLASSES_DEFINE_H
#define VM_CLASSES_DEFINE_H

#include "classes/image.h"
#include "runtime/handle.h"

typedef struct {
    Handle loader;
    const char *name;   /* What the class must be called; NULL if anything will do. */
    Bytes bytes;        /* Outside the heap. They are copied unless they lie in the JDK image. */
    const char *source; /* Where the bytes came from, for its timing record; may be NULL. */
    /* The protection domain and the class data. A handle's slot is NULL if there is none. */
    Handle domain;
    Handle data;
    const Class *nest_host; /* For a hidden class that joins a nest. */
    bool is_hidden;         /* A hidden class takes `name`, whatever its class file says. */
    bool is_strong;         /* A hidden class that lives as long as its loader. */
    bool is_generated;      /* The VM wrote the class file, and so trusts it. */
} Definition;

/* These may run Java code and collect, and return NULL with an exception pending. define_class
 * returns the class's mirror. A class that its loader does not list is unloaded unless the caller
 * keeps the mirror reachable. */
Object *define_class(Thread *t, const Definition *definition);

/* Defines a class of the image to the bootstrap loader, unless another thread already has. */
const Class *define_boot_class(Thread *t, const char *name, const ImageResource *resource);

/* Parses bytes that will not change meanwhile, or throws the error that defining them would. */
const ClassFile *define_parse(Thread *t, Space *space, Bytes bytes, ParseOptions options);

/* Throws ClassCircularityError if this thread is loading the supertypes of a class with this loader
 * and name. */
bool define_check_circularity(Thread *t, uint32_t loader_key, const char *name);

#endif
