/* writer.h: making the class file of a small class whose code has no branches.
 *
 * Start from a zeroed ClassWriter. Nothing is checked, and running out of memory or past a limit of
 * the format shows only in writer_finish. */
#ifndef VM_CLASSFILE_WRITER_H
#define VM_CLASSFILE_WRITER_H

#include "classfile/opcode.h"

typedef struct {
    uint8_t *data;
    uint32_t size;
    uint32_t capacity;
    uint32_t count; /* How many entries the section has. */
} WriterSection;

typedef struct {
    WriterSection pool;
    WriterSection fields;
    WriterSection methods;
    WriterSection code; /* Of the method that is being written. */
    WriterSection file;
    uint16_t this_index; /* The caller sets these three. interface_index may stay 0. */
    uint16_t super_index;
    uint16_t interface_index;
    bool failed;
} ClassWriter;

/* Each adds an entry to the constant pool, and returns its index. */
uint16_t writer_utf8(ClassWriter *w, const char *text);
uint16_t writer_class(ClassWriter *w, const char *name);
uint16_t writer_string(ClassWriter *w, const char *text, size_t length);
uint16_t writer_long(ClassWriter *w, uint64_t value);
uint16_t writer_member(ClassWriter *w, ConstantTag tag, MemberRef member);

void writer_field(ClassWriter *w, uint16_t flags, const char *name, const char *descriptor);

/* These add an instruction to the next method. */
void writer_op(ClassWriter *w, Opcode op);
void writer_pool_op(ClassWriter *w, Opcode op, uint16_t index);
void writer_load(ClassWriter *w, char kind, unsigned local);
void writer_store(ClassWriter *w, char kind, unsigned local);
void writer_invoke(ClassWriter *w, Opcode op, bool of_interface, MemberRef method);

/* Adds a load of each parameter in a method descriptor. The first is in `local`. */
void writer_load_parameters(ClassWriter *w, const char *descriptor, unsigned local);

/* Makes a method of the instructions added since the previous method, followed by the return that
 * its descriptor needs. Of info, this reads the name, descriptor, flags, max_stack and
 * max_locals. */
void writer_method(ClassWriter *w, const MethodInfo *info);

/* The class file, which lasts until writer_destroy. Its data is NULL if anything has failed. */
Bytes writer_finish(ClassWriter *w, uint16_t flags);
void writer_destroy(ClassWriter *w);

#endif
