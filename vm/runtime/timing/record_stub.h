/* record_stub.h: what is remembered of a class record once the host has drained it: its id, its
 * state and the times that add up. There is one for each class of each isolate, so it is small. */
#ifndef VM_RUNTIME_TIMING_RECORD_STUB_H
#define VM_RUNTIME_TIMING_RECORD_STUB_H

#include "atoll.h"

typedef struct WideStub WideStub;
typedef struct WaitingRecord WaitingRecord;

/* All zero is empty. While a stub is empty, its holder may use `waiting` or `next_free`. The other
 * members are private to record_stub.c. */
typedef struct {
    uint32_t form : 2;
    uint32_t state : 3;
    uint32_t has_init_wait : 1; /* It is 0, not ATOLL_NEVER. */
    uint32_t id : 26;
    union {
        uint32_t self_ns;
        uint32_t next_free;
    };
    union {
        struct {
            uint32_t link_ns;
            uint32_t resolve_ns;
        };
        WideStub *wide;
        WaitingRecord *waiting;
    };
} RecordStub;

static inline bool record_stub_is_empty(const RecordStub *stub)
{
    return !stub->form;
}

/* Empty when out of memory. */
RecordStub record_stub_of(const AtollClassRecord *record);

/* Sets the members of record that the stub remembers. It must not be empty. */
void record_stub_restore(const RecordStub *stub, AtollClassRecord *record);

/* Leaves it empty. */
void record_stub_free(RecordStub *stub);

#endif
