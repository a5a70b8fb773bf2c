/* inflation.h: class files that have been inflated before, found by their compressed bytes.
 *
 * The input is a whole raw deflate stream with no dictionary, perhaps followed by other bytes.
 * The functions are thread-safe, and none collects. */
#ifndef VM_CLASSES_INFLATION_H
#define VM_CLASSES_INFLATION_H

#include "classfile/classfile.h"
#include "runtime/types.h"

typedef struct {
    uint32_t consumed;
    uint32_t produced;
} Inflation;

/* Writes what the input inflates to, if the cache has that and it fits in capacity. If it only
 * does not fit, writes nothing but says how much there is. Otherwise the result is all zero. */
Inflation inflation_recall(Isolate *isolate, Bytes input, uint8_t *output, uint32_t capacity);

/* Keeps the result if it is a class file. */
void inflation_remember(Isolate *isolate, Bytes input, const uint8_t *output, Inflation result);

/* The same when only the start of the result has been inflated, for a reader that takes it in
 * pieces. */
void inflation_remember_whole(Isolate *isolate, Bytes input, Bytes start);

#endif
