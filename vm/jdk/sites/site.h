/* site.h: linking the call sites that compilers emit for lambdas and string concatenation.
 *
 * The class library would build method handles for these in every isolate. The VM instead writes
 * one small hidden class for the site, which is the same in every run and so is shared, and the
 * site calls a static method of it. Whatever is unusual or wrong is left to the class library.
 *
 * All of these may run Java code and collect. They fail with an exception pending, or with none
 * to decline the site. */
#ifndef VM_JDK_SITES_SITE_H
#define VM_JDK_SITES_SITE_H

#include "classes/define.h"
#include "classfile/writer.h"

/* The linker: the generated method that a site calls, with the site's arguments and then an Object.
 * It is the last method of its class, and its name hides it from reflection. */
#define SITE_LINKER "<link>"

/* Leaves room in a frame for what a linker adds. */
enum { SITE_MAX_SLOTS = 200 };

typedef struct {
    const Class **parameters; /* Scratch memory. */
    unsigned count;
    const Class *result;
} Signature;

typedef struct {
    const Class *from;
    unsigned number; /* Distinguishes the site from the others in its class. */
    const char *name;
    const char *descriptor;
    Signature type;
    const uint8_t *arguments; /* The bootstrap method's, as pool indices. */
    unsigned argument_count;
} Site;

/* Loads the classes of a method descriptor, as resolving its method type would. */
bool site_load_signature(Thread *t, const Class *from, const char *descriptor,
                         Signature *signature);

/* The pool index of a bootstrap argument; 0 unless there is one with that tag. */
unsigned site_argument(const Site *site, unsigned position, ConstantTag tag);

/* Defines and initialises the class in w, taking its loader and the rest from definition. Returns
 * the adapter that calls the class's linker. With with_instance, an instance of the class is passed
 * as the linker's last argument. */
Object *site_link(Thread *t, ClassWriter *w, Definition definition, bool with_instance);

/* Each returns an adapter; see library_link_call_site. */
Object *site_link_lambda(Thread *t, const Site *site, ClassWriter *w);
Object *site_link_concatenation(Thread *t, const Site *site, ClassWriter *w);

#endif
