#include "host/snapshot/renewal.h"

#include "host/snapshot/memory.h"

#include <sys/param.h>
#include <sys/random.h>

enum { RENEW_ADDRESS = RENEW_MILLIS + 1 };

typedef struct {
    uint64_t offset : 56;
    uint64_t kind : 8;
    uint64_t value; /* A size, or the address. */
} SavedRenewal;

static void add(const SnapshotDraft *draft, SavedRenewal renewal)
{
    out_bytes_add(draft_part(draft, PART_RENEWALS), &renewal, sizeof renewal);
}

void renewal_add(const SnapshotDraft *draft, size_t offset, size_t size, Renewal renewal)
{
    add(draft, (SavedRenewal){offset, renewal, size});
}

void renewal_add_address(const SnapshotDraft *draft, size_t offset, uint64_t address)
{
    add(draft, (SavedRenewal){offset, RENEW_ADDRESS, address});
}

/* Up to this much, getrandom(2) gives all that it is asked for. */
typedef struct {
    char bytes[256];
    size_t left;
} Entropy;

static bool randomize(Entropy *entropy, char *place, size_t size)
{
    for (size_t piece = 0; size; place += piece, size -= piece) {
        if (!entropy->left && getrandom(entropy->bytes, entropy->left = sizeof entropy->bytes, 0) !=
                                  sizeof entropy->bytes)
            return false;
        piece = MIN(size, entropy->left);
        memcpy(place, entropy->bytes + (entropy->left -= piece), piece);
    }
    return true;
}

bool renewal_apply(const Thread *t, InBytes part, const AddressRanges *ranges)
{
    Entropy entropy = {.left = 0};
    int64_t nanos = isolate_nano_time(t->isolate);
    int64_t millis = clock_read(CLOCK_REALTIME) / NS_PER_MS;
    while (in_bytes_remain(&part)) {
        SavedRenewal renewal;
        in_bytes_copy(&part, &renewal, sizeof renewal);
        char *place = t->heap_base + renewal.offset;
        int64_t now = renewal.kind == RENEW_NANOS       ? nanos
                      : renewal.kind == RENEW_LOW_NANOS ? INT64_MIN + nanos
                                                        : millis;
        if (renewal.kind == RENEW_RANDOM) {
            if (!randomize(&entropy, place, renewal.value))
                return false;
        } else if (renewal.kind == RENEW_ADDRESS) {
            uint64_t moved = memory_move(ranges, renewal.value);
            if (moved != renewal.value)
                memcpy(place, &moved, sizeof moved);
        } else if ((int64_t)(*(uint64_t *)place - (uint64_t)now) < 0) {
            *(int64_t *)place = now;
        }
    }
    return true;
}
