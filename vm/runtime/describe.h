/* describe.h: classes and members in the words of Java's error messages.
 *
 * Results are scratch memory (see handle.h). When that runs out they are "?", with
 * OutOfMemoryError pending, so they can always be passed on to exception_throw. */
#ifndef VM_RUNTIME_DESCRIBE_H
#define VM_RUNTIME_DESCRIBE_H

#include "runtime/types.h"

/* As Class.getName has it: "java.lang.String", "[I", "Foo$$Lambda$1/0x0000000000000321". */
const char *describe_class(Thread *t, const Class *cls);
void describe_class_into(const Class *cls, char *buffer, size_t capacity);

/* The name of the thread that t runs, which must have its object. A virtual thread that has no name
 * is "VirtualThread[#21]". Never collects. */
void describe_thread_into(const Thread *t, char *buffer, size_t size);

/* "java.base@17.0.9", or nothing for a class in an unnamed module. Never collects. */
void describe_module_into(const Thread *t, const Class *cls, char *buffer, size_t capacity);

/* An internal name with its slashes turned into dots. */
const char *describe_name(Thread *t, const char *name);

/* "java.lang.String[]", from the field descriptor that starts at type. */
const char *describe_type(Thread *t, const char *type);

/* "void Foo.bar(int, java.lang.String)"; without the class if holder is NULL. */
const char *describe_signature(Thread *t, const Class *holder, const char *name,
                               const char *descriptor);
const char *describe_method(Thread *t, const Method *method);

/* "'app'", "'bootstrap'" or "com.example.Loader @1b6d3586". */
const char *describe_loader(Thread *t, Object *loader);

/* "Foo is in unnamed module of loader 'app'", and the same for two classes together. */
const char *describe_location(Thread *t, const Class *cls);
const char *describe_locations(Thread *t, const Class *a, const Class *b);

/* describe_location, and then ", parent loader 'app'" unless the loader is a built-in one. */
const char *describe_location_and_parent(Thread *t, const Class *cls);

/* "class", "abstract class" or "interface". */
const char *describe_class_kind(const Class *cls);

#endif
