/* symbols.h: text that many class files have in common, stored once.
 *
 * Most of the text in a JDK class's constant pool is in that of another too. A symbol
 * is a C string in the method area, named by its offset. One thread at a time may
 * use a table. */
#ifndef VM_CLASSFILE_SYMBOLS_H
#define VM_CLASSFILE_SYMBOLS_H

#include <stddef.h>
#include <stdint.h>

#include "os/space.h"

enum { SYMBOL_BUCKET_BITS = 16 };

/* Starts zeroed, but for its space. */
typedef struct {
    Space *space;     /* The method area, whose addresses rise and span less than 4 GiB. */
    const char *base; /* Set by the first call of symbols_intern that succeeds. */
    char *writable_base;
    uint32_t next; /* The offsets of what is left of the current block. */
    uint32_t end;
    uint32_t buckets[1 << SYMBOL_BUCKET_BITS];
} Symbols;

/* The offset from symbols->base of a C string with this text. 0 if out of memory. */
uint32_t symbols_intern(Symbols *symbols, const char *text, size_t length);

#endif
