/* symbols.h: the text of the method area's constant pools, stored once and only when it is read.
 *
 * Most text in a JDK class's pool is in another's too, and much is never read: it is named only by
 * debug tables, or by code that never runs. A symbol is a C string in the method area, known by its
 * offset from symbols_base. All functions are thread-safe. */
#ifndef VM_CLASSFILE_SYMBOLS_H
#define VM_CLASSFILE_SYMBOLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Sets aside room for `count` symbols, with `length` bytes of text in all. The room
 * costs only addresses until it is used. False if the method area is full. */
bool symbols_reserve(size_t count, size_t length);

/* Valid once symbols_reserve has succeeded. */
const char *symbols_base(void);

/* The symbol with this text, which is below 2^31. Room must have been reserved for it, unless it
 * has been interned before. */
uint32_t symbols_intern(const char *text, uint16_t length);

/* The bytes that have been set aside and not used. */
size_t symbols_unused_bytes(void);

#endif
