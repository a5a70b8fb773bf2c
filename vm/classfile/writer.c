#include "classfile/writer.h"

#include "base/vector.h"
#include "classfile/descriptor.h"

enum { FIRST_SECTION_BYTES = 512, CODE_ATTRIBUTE_OVERHEAD = 12 };

static void put_bytes(ClassWriter *w, WriterSection *to, const void *data, size_t size)
{
    size_t needed = to->size + size;
    w->failed |= !VECTOR_RESERVE(to->data, to->capacity,
                                 needed < FIRST_SECTION_BYTES ? FIRST_SECTION_BYTES : needed);
    if (w->failed || !size)
        return;
    memcpy(to->data + to->size, data, size);
    to->size += (uint32_t)size;
}

static void put(ClassWriter *w, WriterSection *to, uint64_t value, size_t size)
{
    uint8_t bytes[sizeof value];
    for (size_t i = size; i-- > 0; value >>= 8)
        bytes[i] = (uint8_t)value;
    w->failed |= value != 0;
    put_bytes(w, to, bytes, size);
}

static uint16_t add_constant(ClassWriter *w, ConstantTag tag, uint64_t operands, size_t size)
{
    put(w, &w->pool, tag, 1);
    put(w, &w->pool, operands, size);
    return (uint16_t)++w->pool.count;
}

static uint16_t add_text(ClassWriter *w, const char *text, size_t length)
{
    uint16_t index = add_constant(w, CONSTANT_UTF8, length, 2);
    put_bytes(w, &w->pool, text, length);
    return index;
}

uint16_t writer_utf8(ClassWriter *w, const char *text)
{
    return add_text(w, text, strlen(text));
}

uint16_t writer_class(ClassWriter *w, const char *name)
{
    return add_constant(w, CONSTANT_CLASS, writer_utf8(w, name), 2);
}

uint16_t writer_string(ClassWriter *w, const char *text, size_t length)
{
    return add_constant(w, CONSTANT_STRING, add_text(w, text, length), 2);
}

uint16_t writer_long(ClassWriter *w, uint64_t value)
{
    uint16_t index = add_constant(w, CONSTANT_LONG, value, 8);
    w->pool.count++;
    return index;
}

uint16_t writer_member(ClassWriter *w, ConstantTag tag, MemberRef member)
{
    uint32_t name = writer_utf8(w, member.name);
    uint16_t pair =
        add_constant(w, CONSTANT_NAME_AND_TYPE, name << 16 | writer_utf8(w, member.descriptor), 4);
    return add_constant(w, tag, (uint32_t)member.owner << 16 | pair, 4);
}

static void begin_member(ClassWriter *w, WriterSection *to, uint16_t flags, const char *name,
                         const char *descriptor)
{
    to->count++;
    put(w, to, flags, 2);
    put(w, to, writer_utf8(w, name), 2);
    put(w, to, writer_utf8(w, descriptor), 2);
}

void writer_field(ClassWriter *w, uint16_t flags, const char *name, const char *descriptor)
{
    begin_member(w, &w->fields, flags, name, descriptor);
    put(w, &w->fields, 0, 2);
}

void writer_op(ClassWriter *w, Opcode op)
{
    put(w, &w->code, op, 1);
}

void writer_pool_op(ClassWriter *w, Opcode op, uint16_t index)
{
    writer_op(w, op);
    put(w, &w->code, index, 2);
}

/* Loads, stores and returns each come in the order int, long, float, double, reference. */
static Opcode typed(Opcode for_int, char kind)
{
    static const char others[] = "JFDL";
    const char *found = strchr(others, kind);
    return (Opcode)(for_int + (found ? found - others + 1 : 0));
}

/* Uses the short forms, so that bytecode indices match those in a class that the JDK would
 * write. */
void writer_load(ClassWriter *w, char kind, unsigned local)
{
    enum { SHORT_FORMS = 4 };
    Opcode op = typed(OP_iload, kind);
    if (local < SHORT_FORMS) {
        writer_op(w, OP_iload_0 + (op - OP_iload) * SHORT_FORMS + local);
    } else {
        writer_op(w, op);
        put(w, &w->code, local, 1);
    }
}

void writer_store(ClassWriter *w, char kind, unsigned local)
{
    writer_op(w, typed(OP_istore, kind));
    put(w, &w->code, local, 1);
}

void writer_invoke(ClassWriter *w, Opcode op, bool of_interface, MemberRef method)
{
    ConstantTag tag = of_interface ? CONSTANT_INTERFACE_METHODREF : CONSTANT_METHODREF;
    writer_pool_op(w, op, writer_member(w, tag, method));
    if (op == OP_invokeinterface)
        put(w, &w->code, (1 + descriptor_arg_slots(method.descriptor)) << 8, 2);
}

void writer_load_parameters(ClassWriter *w, const char *descriptor, unsigned local)
{
    for (const char *p = descriptor + 1; *p != ')'; local += kind_slots(*p), p = descriptor_next(p))
        writer_load(w, descriptor_kind(p), local);
}

void writer_method(ClassWriter *w, const MethodInfo *info)
{
    char result = descriptor_kind(descriptor_return(info->descriptor));
    writer_op(w, result == 'V' ? OP_return : typed(OP_ireturn, result));

    WriterSection *to = &w->methods;
    begin_member(w, to, info->flags, info->name, info->descriptor);
    put(w, to, 1, 2);
    put(w, to, writer_utf8(w, "Code"), 2);
    put(w, to, CODE_ATTRIBUTE_OVERHEAD + w->code.size, 4);
    put(w, to, info->max_stack, 2);
    put(w, to, info->max_locals, 2);
    put(w, to, w->code.size, 4);
    put_bytes(w, to, w->code.data, w->code.size);
    put(w, to, 0, 4); /* No handlers, and no attributes. */
    w->code.size = 0;
}

static void put_section(ClassWriter *w, const WriterSection *section, uint32_t count)
{
    put(w, &w->file, count, 2);
    put_bytes(w, &w->file, section->data, section->size);
}

Bytes writer_finish(ClassWriter *w, uint16_t flags)
{
    WriterSection *to = &w->file;
    put(w, to, CLASSFILE_MAGIC, 4);
    put(w, to, CLASSFILE_MAJOR_17, 4);
    put_section(w, &w->pool, w->pool.count + 1);
    put(w, to, flags, 2);
    put(w, to, w->this_index, 2);
    put(w, to, w->super_index, 2);
    put(w, to, w->interface_index != 0, 2);
    if (w->interface_index)
        put(w, to, w->interface_index, 2);
    put_section(w, &w->fields, w->fields.count);
    put_section(w, &w->methods, w->methods.count);
    put(w, to, 0, 2);
    return w->failed ? (Bytes){0} : (Bytes){to->data, to->size};
}

void writer_destroy(ClassWriter *w)
{
    free(w->pool.data);
    free(w->fields.data);
    free(w->methods.data);
    free(w->code.data);
    free(w->file.data);
}
