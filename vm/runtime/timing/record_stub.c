/* Nearly every class has times of under four seconds and has kept no thread waiting, and so fits in
 * the stub itself. The others are kept on malloc. */
#include "runtime/timing/record_stub.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/types.h"

enum { FORM_EMPTY, FORM_PACKED, FORM_WIDE };

#define REMEMBERED(X) \
    X(id)             \
    X(state)          \
    X(self_ns)        \
    X(transform_ns)   \
    X(link_ns)        \
    X(resolve_ns)     \
    X(init_wait_ns)

#define AS_MEMBER(member) __typeof__(((AtollClassRecord *)NULL)->member) member;
struct WideStub {
    REMEMBERED(AS_MEMBER)
};
#undef AS_MEMBER

static const char *const states[] = {"loaded", "linked", "initializing", "initialized", "failed"};

static uint32_t pack_time(int64_t ns)
{
    return ns == ATOLL_NEVER ? UINT32_MAX : (uint32_t)ns;
}

static int64_t unpack_time(uint32_t packed)
{
    return packed == UINT32_MAX ? ATOLL_NEVER : (int64_t)packed;
}

/* Cuts short whatever does not fit. */
static RecordStub pack(const AtollClassRecord *record)
{
    uint32_t state = COUNT_OF(states) - 1;
    while (state > 0 && strcmp(states[state], record->state) != 0)
        state--;
    return (RecordStub){.form = FORM_PACKED,
                        .state = state,
                        .has_init_wait = record->init_wait_ns != ATOLL_NEVER,
                        .id = (uint32_t)record->id,
                        .self_ns = pack_time(record->self_ns),
                        .link_ns = pack_time(record->link_ns),
                        .resolve_ns = pack_time(record->resolve_ns)};
}

static WideStub unpack(const RecordStub *stub)
{
    return (WideStub){.id = stub->id,
                      .state = states[stub->state],
                      .self_ns = unpack_time(stub->self_ns),
                      .transform_ns = ATOLL_NEVER,
                      .link_ns = unpack_time(stub->link_ns),
                      .resolve_ns = unpack_time(stub->resolve_ns),
                      .init_wait_ns = stub->has_init_wait ? 0 : ATOLL_NEVER};
}

RecordStub record_stub_of(const AtollClassRecord *record)
{
#define KEEP(member) .member = record->member,
    WideStub whole = {REMEMBERED(KEEP)};
#undef KEEP
    RecordStub packed = pack(record);
    WideStub kept = unpack(&packed);
    if (strcmp(kept.state, whole.state) == 0)
        kept.state = whole.state;
    if (memcmp(&kept, &whole, sizeof whole) == 0)
        return packed;
    WideStub *wide = malloc(sizeof *wide);
    if (!wide)
        return (RecordStub){0};
    *wide = whole;
    return (RecordStub){.form = FORM_WIDE, .wide = wide};
}

void record_stub_restore(const RecordStub *stub, AtollClassRecord *record)
{
    WideStub whole = stub->form == FORM_WIDE ? *stub->wide : unpack(stub);
#define RESTORE(member) record->member = whole.member;
    REMEMBERED(RESTORE)
#undef RESTORE
}

void record_stub_free(RecordStub *stub)
{
    if (stub->form == FORM_WIDE)
        free(stub->wide);
    *stub = (RecordStub){0};
}
