/* output_ring.h: a program's output on its way from one process to another, in memory that they
 * share. What has been put there outlives the writer.
 *
 * One thread at a time may put, and one may take. The taker trusts nothing that it finds. Nothing
 * here waits or wakes: each side is told when it should call on the other. */
#ifndef BASE_OUTPUT_RING_H
#define BASE_OUTPUT_RING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { OUTPUT_RING_BYTES = 64 * 1024 };

/* All zero is empty. */
typedef struct OutputRing {
    _Atomic uint32_t put; /* These two count bytes, and wrap around. */
    _Atomic uint32_t taken;
    _Atomic uint32_t is_announced;
    _Atomic uint32_t wants_room;
    char bytes[OUTPUT_RING_BYTES];
} OutputRing;

/* Returns how many of the bytes there was room for. */
size_t output_ring_put(OutputRing *ring, bool is_error, const char *data, size_t size);

/* How many bytes one put could take. After 0, the taker will say when there is room. */
size_t output_ring_room(OutputRing *ring);

/* Call after putting. True if the taker must be told, which is once until it next takes. */
bool output_ring_announce(OutputRing *ring);

typedef void OutputRingVisitor(void *context, bool is_error, const char *data, size_t size);

/* Empties the ring. True if the writer has run out of room, and must be told that there is some. */
bool output_ring_take(OutputRing *ring, OutputRingVisitor *visit, void *context);

#endif
