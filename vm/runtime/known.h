/* known.h: the JDK classes that the VM tests for or allocates, and the few fields that the
 * collector, the interpreter and compiled code reach without a call.
 *
 * jdk/shape.c finds them when the VM starts, and they never change afterwards. An isolate need not
 * have initialised the classes. All other fields are reached through library_objects.h. */
#ifndef VM_RUNTIME_KNOWN_H
#define VM_RUNTIME_KNOWN_H

#include "classfile/names.h"
#include "runtime/types.h"

typedef struct {
    const Class *object;
    const Class *cloneable;
    const Class *serializable;
    const Class *mirror;
    const Class *string;
    const Class *thread;
    const Class *soft_reference;

    /* Offsets of the fields that the VM adds for its own use. */
    uint32_t mirror_id;
    uint32_t mirror_state;
    uint32_t loader_record;
    uint32_t member_name_target;

    /* Offsets of the fields that lead from a method handle, through its lambda form, to the
     * MemberName that holds member_name_target. */
    uint32_t method_handle_form;
    uint32_t lambda_form_entry;

    /* Offsets for the collector. The clock is a static field. */
    uint32_t reference_referent;
    uint32_t reference_next;
    uint32_t reference_discovered;
    uint32_t soft_reference_timestamp;
    uint32_t soft_reference_clock;

    /* From 21 on: the class and fields of interp/chunk.h. */
    const Class *chunk;
    uint32_t chunk_words;
    uint32_t chunk_refs;
    uint32_t chunk_locks;
    uint32_t chunk_fresh;
    uint32_t chunk_link;
    uint32_t chunk_word_count;
    uint32_t chunk_ref_count;

    /* The classes that the VM makes itself; classes/array_class.c sets these. */
    const Class *class_state;
    const Class *object_array;
    uint32_t boolean_array_id;
    const Class *primitives['Z' - 'A' + 1];
} Known;

extern Known known;

/* By descriptor, V included; NULL for any other letter. */
static inline const Class *primitive_class(char kind)
{
    return kind >= 'A' && kind <= 'Z' ? known.primitives[kind - 'A'] : NULL;
}

#endif
