#include "jdk/foreign/moves.h"

#include <string.h>
#include <sys/param.h>

#include "jdk/foreign/access.h"
#include "jdk/jni/env.h"
#include "runtime/resources/ledger.h"

static uint16_t place_of(const Object *storage)
{
    return storage ? call_block_place(JDK_FIELD(storage, const int8_t, "type"),
                                      JDK_FIELD(storage, const int32_t, "indexOrOffset"))
                   : NO_PLACE;
}

static bool read_arguments(const Thread *t, CallMoves *moves, const Object *storages)
{
    if (array_length(storages) > MAX_MOVES)
        return false;
    moves->count = (uint16_t)array_length(storages);
    for (unsigned i = 0; i < moves->count; i++) {
        const Object *storage = array_get(t, storages, i);
        uint16_t place = moves->places[i] = place_of(storage);
        if (place == NO_PLACE && (storage || !i || moves->places[i - 1] == NO_PLACE))
            return false;
        if (storage && place >= PLACE_STACK)
            moves->stack_words = MAX(moves->stack_words, place - PLACE_STACK + 1);
    }
    return true;
}

static bool read_results(const Thread *t, ResultMoves *moves, const Object *storages)
{
    if (array_length(storages) > MAX_RESULT_PLACES)
        return false;
    moves->count = (uint16_t)array_length(storages);
    for (size_t i = 0, offset = 0; i < moves->count; i++) {
        if ((moves->places[i] = place_of(array_get(t, storages, i))) >= PLACE_TARGET)
            return false;
        moves->offsets[i] = (uint8_t)offset;
        offset += call_block_result_bytes(moves->places[i]);
    }
    return true;
}

void *moves_new(Thread *t, const char *what, size_t header_bytes, Handle arguments, Handle results)
{
    if (!foreign_require_permission(t, what) || !jni_prepare_process(t, what))
        return NULL;
    Ledger *ledger = t->isolate->resources.ledger;
    size_t size =
        header_bytes + sizeof(CallMoves) + array_length(handle_get(arguments)) * sizeof(uint16_t);
    native_memory_make_room(t, size);
    char *memory = exception_pending(t) ? NULL : ledger_malloc(ledger, size);
    if (!memory) {
        exception_throw_out_of_memory(t, "no native memory for a foreign function");
        return NULL;
    }
    memset(memory, 0, size);
    CallMoves *moves = (CallMoves *)(memory + header_bytes);
    if (read_arguments(t, moves, handle_get(arguments)) &&
        read_results(t, &moves->result, handle_get(results)))
        return memory;
    ledger_free(ledger, memory);
    exception_throw(t, "java/lang/UnsupportedOperationException",
                    "%s with another calling convention than this system's", what);
    return NULL;
}
