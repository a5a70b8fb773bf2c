#include "base/out_bytes.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 256, LONGEST_NUMBER = 10 };

static bool reserve(OutBytes *out, size_t size)
{
    if (!out->has_failed && (!out->data || out->capacity - out->size < size)) {
        size_t capacity = 2 * out->size + size + FIRST_CAPACITY;
        char *data = realloc(out->data, capacity);
        if (data)
            *out = (OutBytes){data, out->size, capacity, false};
        else
            out->has_failed = true;
    }
    return !out->has_failed;
}

void out_bytes_add(OutBytes *out, const void *data, size_t size)
{
    if (size && reserve(out, size)) {
        memcpy(out->data + out->size, data, size);
        out->size += size;
    }
}

void *out_bytes_claim(OutBytes *out, size_t size)
{
    if (!reserve(out, size))
        return NULL;
    out->size += size;
    return memset(out->data + out->size - size, 0, size);
}

void out_bytes_number(OutBytes *out, uint64_t number)
{
    if (!reserve(out, LONGEST_NUMBER))
        return;
    char *at = out->data + out->size;
    for (; number >= 0x80; number >>= 7)
        *at++ = (char)(number | 0x80);
    *at++ = (char)number;
    out->size = (size_t)(at - out->data);
}

void out_bytes_text(OutBytes *out, const char *text)
{
    out_bytes_add(out, text, strlen(text) + 1);
}

void out_bytes_free(OutBytes *out)
{
    free(out->data);
    *out = (OutBytes){0};
}
