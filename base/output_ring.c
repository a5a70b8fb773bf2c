#include "base/output_ring.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/param.h>

/* Each piece begins with its size, shifted left by one over is_error. It lies in one stretch, and
 * is padded so that the next head does too. */
typedef uint32_t PieceHead;

static uint32_t padded(size_t size)
{
    return (uint32_t)roundup(sizeof(PieceHead) + size, sizeof(PieceHead));
}

/* How far a piece that begins at position may reach, if it must stay within so many bytes. */
static uint32_t stretch(uint32_t position, uint32_t bytes)
{
    return MIN(bytes, OUTPUT_RING_BYTES - position % OUTPUT_RING_BYTES);
}

static size_t put_what_fits(OutputRing *ring, bool is_error, const char *data, size_t size)
{
    size_t done = 0;
    uint32_t put = ring->put;
    for (uint32_t held; done < size && (held = put - ring->taken) < OUTPUT_RING_BYTES;) {
        size_t count = MIN(size - done, stretch(put, OUTPUT_RING_BYTES - held) - sizeof(PieceHead));
        char *piece = ring->bytes + put % OUTPUT_RING_BYTES;
        memcpy(piece, &(PieceHead){(PieceHead)count << 1 | is_error}, sizeof(PieceHead));
        memcpy(piece + sizeof(PieceHead), data + done, count);
        done += count;
        put += padded(count);
        ring->put = put;
    }
    return done;
}

size_t output_ring_put(OutputRing *ring, bool is_error, const char *data, size_t size)
{
    size_t done = put_what_fits(ring, is_error, data, size);
    if (done == size)
        return done;
    ring->wants_room = true; /* The taker may have been and gone already. */
    return done + put_what_fits(ring, is_error, data + done, size - done);
}

/* A piece that meets the end of the ring becomes two. */
static size_t room_now(const OutputRing *ring)
{
    size_t used = ring->put - ring->taken + 2 * sizeof(PieceHead);
    return used < OUTPUT_RING_BYTES ? OUTPUT_RING_BYTES - used : 0;
}

size_t output_ring_room(OutputRing *ring)
{
    if (!room_now(ring))
        ring->wants_room = true;
    return room_now(ring);
}

bool output_ring_announce(OutputRing *ring)
{
    return !atomic_exchange(&ring->is_announced, true);
}

bool output_ring_take(OutputRing *ring, OutputRingVisitor *visit, void *context)
{
    ring->is_announced = false;
    uint32_t put = ring->put;
    uint32_t taken = ring->taken;
    for (uint32_t left = MIN(put - taken, OUTPUT_RING_BYTES); stretch(taken, left) >= padded(0);) {
        const char *piece = ring->bytes + taken % OUTPUT_RING_BYTES;
        PieceHead head;
        memcpy(&head, piece, sizeof head);
        uint32_t size = head >> 1;
        if (padded(size) > stretch(taken, left))
            break;
        if (size)
            visit(context, head & 1, piece + sizeof head, size);
        taken += padded(size);
        left -= padded(size);
    }
    ring->taken = put;
    return atomic_exchange(&ring->wants_room, false);
}
