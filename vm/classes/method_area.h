/* method_area.h: the classes of the JDK image, each parsed and derived once for the process.
 *
 * All functions are thread-safe, need no isolate, and return NULL only if the method area is full
 * or the image is damaged. */
#ifndef VM_CLASSES_METHOD_AREA_H
#define VM_CLASSES_METHOD_AREA_H

#include "classes/derive.h"
#include "classes/image.h"

/* The second makes an empty one, unless a cache file is to fill it. Both set errno on failure. */
bool method_area_reserve(void);
bool method_area_start(void);

/* was_parsed says whether this call did the work. */
const ClassFile *method_area_file(const ImageResource *resource, bool *was_parsed);

/* Derives a parsed resource's class on the first call, and returns that class ever after. So the
 * result may have other supertypes or another loader than `from` asks for; see derive_would_give.
 */
const Class *method_area_class(const ImageResource *resource, const Derivation *from);

/* The resource's class if it has been derived. */
const Class *method_area_peek(const ImageResource *resource);

/* A class of java.base, with its supertypes. */
const Class *method_area_base_class(const char *name);

uint64_t method_area_class_count(void);
size_t method_area_used_bytes(void);

/* The part of that which is the pages of a cache file. */
size_t method_area_borrowed_bytes(void);

#endif
