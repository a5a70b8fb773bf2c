/* in_bytes.h: reading back what was put in an OutBytes. */
#ifndef BASE_IN_BYTES_H
#define BASE_IN_BYTES_H

#include "base/out_bytes.h"

#include <string.h>

/* Once a read has gone past the end, all others give nothing. */
typedef struct {
    const char *at;
    const char *end;
    bool has_failed;
} InBytes;

static inline InBytes in_bytes_of(const OutBytes *bytes)
{
    return (InBytes){bytes->data, bytes->size ? bytes->data + bytes->size : bytes->data, false};
}

static inline bool in_bytes_remain(const InBytes *in)
{
    return in->at != in->end;
}

/* In place; or NULL. */
static inline const char *in_bytes_take(InBytes *in, size_t size)
{
    const char *start = in->at;
    in->has_failed |= size > (size_t)(in->end - start);
    in->at = in->has_failed ? in->end : size ? start + size : start;
    return in->has_failed ? NULL : start;
}

static inline void in_bytes_copy(InBytes *in, void *to, size_t size)
{
    const char *from = in_bytes_take(in, size);
    if (from)
        memcpy(to, from, size);
    else
        memset(to, 0, size);
}

static inline uint64_t in_bytes_number(InBytes *in)
{
    uint64_t number = 0;
    const char *byte = NULL;
    for (unsigned shift = 0; shift < 64 && (byte = in_bytes_take(in, 1)); shift += 7) {
        number |= (uint64_t)(*byte & 0x7f) << shift;
        if (!(*byte & 0x80))
            break;
    }
    return number;
}

static inline const char *in_bytes_text(InBytes *in)
{
    size_t length = in_bytes_remain(in) ? strnlen(in->at, (size_t)(in->end - in->at)) : 0;
    const char *text = in_bytes_take(in, length + 1);
    return text ? text : "";
}

#endif
