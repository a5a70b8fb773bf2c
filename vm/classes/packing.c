/* A packed resource is a header that names a compression method, and then data that expands to
 * either the resource or another such layer. "zip" is a zlib stream. "compact-cp" is a class file
 * whose constant pool refers to the image's strings. */
#include "classes/packing.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define PACKED_MAGIC UINT32_C(0xcafefafa)

typedef struct __attribute__((packed)) {
    uint32_t magic;
    uint64_t packed_size;
    uint64_t size;
    uint32_t method; /* The offset of the method's name in the image's strings. */
    uint32_t settings;
    uint8_t is_last;
} Header;

enum { MAX_LAYERS = 4, TAG_SHARED_TEXT = 23, TAG_SHARED_DESCRIPTOR = 25 };

/* Past the end of either buffer nothing is read or written, and is_damaged is set. */
typedef struct {
    Bytes in; /* What is left. */
    Bytes strings;
    uint8_t *out;
    uint8_t *out_end;
    bool is_damaged;
} Expansion;

static const uint8_t *take(Expansion *x, uint32_t count)
{
    x->is_damaged |= count > x->in.length;
    if (x->is_damaged)
        return NULL;
    x->in = (Bytes){x->in.data + count, x->in.length - count};
    return x->in.data - count;
}

static void put(Expansion *x, const void *data, size_t count)
{
    x->is_damaged |= count > (size_t)(x->out_end - x->out);
    if (data && !x->is_damaged)
        x->out = mempcpy(x->out, data, count);
}

static void copy(Expansion *x, uint32_t count)
{
    put(x, take(x, count), count);
}

static uint32_t take_byte(Expansion *x)
{
    const uint8_t *byte = take(x, 1);
    return byte ? *byte : 0;
}

static uint16_t copy_u16(Expansion *x)
{
    copy(x, 2);
    return x->is_damaged ? 0 : read_u16(x->out - 2);
}

/* A number takes four bytes, unless its top bit is set: then the next two bits give its length. */
static uint32_t take_number(Expansion *x)
{
    uint32_t first = take_byte(x);
    uint32_t number = first & 0x80 ? first & 0x1f : first;
    for (uint32_t length = first & 0x80 ? first >> 5 & 3 : 4; length > 1; length--)
        number = number << 8 | take_byte(x);
    return number;
}

static const char *string_at(Bytes strings, uint32_t offset)
{
    return offset < strings.length ? (const char *)strings.data + offset : NULL;
}

static const char *take_string(Expansion *x)
{
    const char *string = string_at(x->strings, take_number(x));
    x->is_damaged |= !string;
    return string ? string : "";
}

static void put_string(Expansion *x, const char *string)
{
    put(x, string, strlen(string));
}

/* A shared descriptor is stored without the names of its classes, followed by a package and a
 * simple name for each class. */
static void expand_descriptor(Expansion *x)
{
    const char *outline = take_string(x);
    take_number(x); /* Skips the size of the list of names. */
    for (; *outline; outline++) {
        put(x, outline, 1);
        if (*outline != 'L')
            continue;
        const char *package = take_string(x);
        put_string(x, package);
        put_string(x, *package ? "/" : "");
        put_string(x, take_string(x));
    }
}

static void expand_text(Expansion *x, uint8_t tag)
{
    put(x, (uint8_t[]){CONSTANT_UTF8, 0, 0}, 3);
    uint8_t *text = x->out;
    if (tag == TAG_SHARED_TEXT)
        put_string(x, take_string(x));
    else
        expand_descriptor(x);
    if (!x->is_damaged) {
        text[-2] = (uint8_t)((x->out - text) >> 8);
        text[-1] = (uint8_t)(x->out - text);
    }
}

/* JVMS 4.4. Returns how many pool indices the entry takes. */
static int expand_constant(Expansion *x)
{
    uint8_t tag = (uint8_t)take_byte(x);
    if (tag == TAG_SHARED_TEXT || tag == TAG_SHARED_DESCRIPTOR) {
        expand_text(x, tag);
        return 1;
    }
    put(x, &tag, 1);
    switch (tag) {
    case CONSTANT_UTF8:
        copy(x, copy_u16(x));
        return 1;
    case CONSTANT_LONG:
    case CONSTANT_DOUBLE:
        copy(x, 8);
        return 2;
    case CONSTANT_METHOD_HANDLE:
        copy(x, 3);
        return 1;
    case CONSTANT_CLASS:
    case CONSTANT_STRING:
    case CONSTANT_METHOD_TYPE:
        copy(x, 2);
        return 1;
    default:
        copy(x, 4);
        return 1;
    }
}

static bool expand_class(Expansion *x)
{
    copy(x, 8); /* The magic number and the version. */
    for (int i = 1, count = copy_u16(x); i < count && !x->is_damaged;)
        i += expand_constant(x);
    copy(x, x->in.length);
    return !x->is_damaged && x->out == x->out_end;
}

/* Replaces layer by what it holds, in memory from malloc. */
static uint8_t *undo_layer(Bytes *layer, Bytes strings)
{
    Header header;
    memcpy(&header, layer->data, sizeof header);
    Bytes in = {layer->data + sizeof header, layer->length - (uint32_t)sizeof header};
    const char *method = string_at(strings, header.method);
    uint8_t *out = method && header.size <= INT32_MAX ? malloc(header.size) : NULL;
    if (!out)
        return NULL;
    uLongf size = header.size;
    bool ok = strcmp(method, "zip") == 0
                  ? uncompress(out, &size, in.data, in.length) == Z_OK && size == header.size
                  : strcmp(method, "compact-cp") == 0 &&
                        expand_class(&(Expansion){in, strings, out, out + size, false});
    if (!ok) {
        free(out);
        return NULL;
    }
    *layer = (Bytes){out, (uint32_t)size};
    return out;
}

static bool is_packed(Bytes bytes)
{
    return bytes.length >= sizeof(Header) &&
           memcmp(bytes.data, &(uint32_t){PACKED_MAGIC}, sizeof(uint32_t)) == 0;
}

uint8_t *packing_undo(Bytes packed, Bytes strings, uint32_t size)
{
    uint8_t *result = NULL;
    for (int layers = 0; layers < MAX_LAYERS && is_packed(packed); layers++) {
        uint8_t *inner = undo_layer(&packed, strings);
        free(result);
        if (!(result = inner))
            return NULL;
    }
    if (packed.length == size)
        return result;
    free(result);
    return NULL;
}
