/* The block starts with a ClassFile whose pointers are offsets in the block, or NULL. */
#include "classfile/flat.h"

#include <string.h>
#include <sys/param.h>

/* The texts lie in the order of their entries. */
static size_t text_size(const ClassFile *file)
{
    unsigned last = file->constant_count - 1U;
    while (file->tags[last] != CONSTANT_UTF8)
        last--;
    return file->constants[last].text + strlen(constant_utf8(file, last)) + 1;
}

static size_t pool_size(const ClassFile *file)
{
    return file->constant_count * (sizeof *file->constants + sizeof *file->tags);
}

size_t flat_size(const ClassFile *file)
{
    return roundup(sizeof *file + (file->interface_count + file->bootstrap_count) * sizeof(char *) +
                       file->field_count * sizeof(FieldEntry) +
                       file->method_count * sizeof(MethodEntry) + pool_size(file) +
                       text_size(file) + file->body.length,
                   sizeof(uint64_t));
}

static const void *moved(const void *pointer, uintptr_t distance)
{
    return pointer ? (const void *)((uintptr_t)pointer + distance) : NULL;
}

/* Moves all that points into the text or the body. `lists` holds the names of the interfaces, and
 * then the bootstrap methods. */
static void move_contents(ClassFile *file, const void **lists, uintptr_t text, uintptr_t body)
{
    for (size_t i = 0; i < (size_t)file->interface_count + file->bootstrap_count; i++)
        lists[i] = moved(lists[i], i < file->interface_count ? text : body);
    file->text = moved(file->text, text);
    file->name = moved(file->name, text);
    file->super_name = moved(file->super_name, text);
    file->source_file = moved(file->source_file, text);
    file->body.data = moved(file->body.data, body);
    file->attributes = moved(file->attributes, body);
}

typedef struct {
    char *block;
    uintptr_t used;
} Filling;

/* Returns the copy's offset. */
static const void *append(Filling *filling, const void *data, size_t size)
{
    if (size)
        memcpy(filling->block + filling->used, data, size);
    filling->used += size;
    return (const void *)(filling->used - size);
}

void flat_write(const ClassFile *file, char *block)
{
    Filling filling = {block, 0};
    ClassFile *flat = (ClassFile *)block;
    append(&filling, file, sizeof *file);
    flat->interface_names =
        append(&filling, file->interface_names, file->interface_count * sizeof(char *));
    flat->bootstrap_methods =
        append(&filling, file->bootstrap_methods, file->bootstrap_count * sizeof(char *));
    flat->fields = append(&filling, file->fields, file->field_count * sizeof(FieldEntry));
    flat->methods = append(&filling, file->methods, file->method_count * sizeof(MethodEntry));
    flat->constants = append(&filling, file->constants, file->constant_count * sizeof(Constant));
    flat->tags = append(&filling, file->tags, file->constant_count);
    uintptr_t text = (uintptr_t)append(&filling, file->text, text_size(file));
    uintptr_t body = (uintptr_t)append(&filling, file->body.data, file->body.length);
    move_contents(flat, (const void **)(flat + 1), text - (uintptr_t)file->text,
                  body - (uintptr_t)file->body.data);
}

const ClassFile *flat_open(char *block)
{
    ClassFile *file = (ClassFile *)block;
    uintptr_t start = (uintptr_t)block;
    file->interface_names = moved(file->interface_names, start);
    file->bootstrap_methods = moved(file->bootstrap_methods, start);
    file->fields = moved(file->fields, start);
    file->methods = moved(file->methods, start);
    file->constants = moved(file->constants, start);
    file->tags = moved(file->tags, start);
    move_contents(file, (const void **)(file + 1), start, start);
    return file;
}

bool flat_files_are_same(const ClassFile *a, const ClassFile *b)
{
    return a->major == b->major && a->minor == b->minor && a->constant_count == b->constant_count &&
           a->body.length == b->body.length && text_size(a) == text_size(b) &&
           memcmp(a->constants, b->constants, pool_size(a)) == 0 &&
           memcmp(a->text, b->text, text_size(a)) == 0 &&
           memcmp(a->body.data, b->body.data, a->body.length) == 0;
}
