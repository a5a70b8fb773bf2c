#include "runtime/handle.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/exception.h"
#include "runtime/resources/working_memory.h"

struct Scratch {
    Scratch *older;
    size_t size;
    max_align_t data[];
};

void scratch_release(Thread *t, const Scratch *keep)
{
    while (t->stack.scratch != keep) {
        Scratch *block = t->stack.scratch;
        t->stack.scratch = block->older;
        working_memory_give_back(t, block->size);
        free(block);
    }
}

/* NULL with nothing pending. */
static void *try_alloc(Thread *t, size_t size)
{
    if (!working_memory_take(t, size))
        return NULL;
    Scratch *block = malloc(sizeof *block + size);
    if (!block) {
        working_memory_give_back(t, size);
        return NULL;
    }
    block->older = t->stack.scratch;
    block->size = size;
    t->stack.scratch = block;
    return block->data;
}

void *scratch_alloc(Thread *t, size_t size)
{
    void *memory = try_alloc(t, size);
    if (!memory)
        exception_throw_out_of_memory(t, "C heap space");
    return memory;
}

void *scratch_alloc_buffer(Thread *t, size_t *size)
{
    enum { SMALL_BYTES = UNCOUNTED_WORKING_BYTES / 2 };
    void *memory = *size > SMALL_BYTES ? try_alloc(t, *size) : NULL;
    if (!memory && *size > SMALL_BYTES)
        *size = SMALL_BYTES;
    return memory ? memory : scratch_alloc(t, *size);
}

char *scratch_vprintf(Thread *t, const char *format, va_list args)
{
    va_list again;
    va_copy(again, args);
    size_t size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
    char *text = scratch_alloc(t, size);
    if (text)
        vsnprintf(text, size, format, again);
    va_end(again);
    return text;
}

char *scratch_printf(Thread *t, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = scratch_vprintf(t, format, args);
    va_end(args);
    return text;
}
