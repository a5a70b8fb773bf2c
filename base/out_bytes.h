/* out_bytes.h: an array of bytes on malloc that grows at its end, and numbers in as few bytes as
 * they need: seven bits to a byte, lowest first, as in LEB128 and Protocol Buffers. */
#ifndef BASE_OUT_BYTES_H
#define BASE_OUT_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* All zero is empty. Once memory has run out, nothing more is added. */
typedef struct {
    char *data;
    size_t size;
    size_t capacity;
    bool has_failed;
} OutBytes;

void out_bytes_add(OutBytes *out, const void *data, size_t size);
/* Adds so many zeros, and returns them; or NULL. They stay in place until more is added. */
void *out_bytes_claim(OutBytes *out, size_t size);

void out_bytes_number(OutBytes *out, uint64_t number);

/* With its terminating zero. */
void out_bytes_text(OutBytes *out, const char *text);

/* Leaves it empty. */
void out_bytes_free(OutBytes *out);

#endif
