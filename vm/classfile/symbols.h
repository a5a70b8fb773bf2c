/* symbols.h: the text of the method area's constant pools, stored once and only when it is read.
 *
 * Most text in a JDK class's pool is in another's too, and much is never read: it is named only by
 * debug tables, or by code that never runs. A symbol is a read-only C string, known by its
 * offset from symbols_base. All functions are thread-safe. */
#ifndef VM_CLASSFILE_SYMBOLS_H
#define VM_CLASSFILE_SYMBOLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "os/kept.h"

/* As for the method area in os/space.h, which must come first: symbols_open, and then one of the
 * other two. They set errno on failure. */
bool symbols_open(void);
bool symbols_start(void);
bool symbols_borrow(FilePages saved);

/* What is in use, and how much of that is the pages of a file. */
MemorySpan symbols_extent(void);
size_t symbols_borrowed(void);

/* Sets aside room for `count` symbols, with `length` bytes of text in all. The room
 * costs only addresses until it is used. False if the method area is full. */
bool symbols_reserve(size_t count, size_t length);

const char *symbols_base(void);

/* The symbol with this text, which is below 2^31. Room must have been reserved for it, unless it
 * has been interned before. */
uint32_t symbols_intern(const char *text, uint16_t length);

/* A symbol for a string in the executable, to which the method area should not point. If there is
 * no room, the string itself. */
const char *symbols_literal(const char *literal);

#endif
