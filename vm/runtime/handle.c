#include "runtime/handle.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/exception.h"

struct Scratch {
    Scratch *older;
    max_align_t data[];
};

void scratch_release(Thread *t, const Scratch *keep)
{
    while (t->scratch != keep) {
        Scratch *block = t->scratch;
        t->scratch = block->older;
        free(block);
    }
}

void *scratch_alloc(Thread *t, size_t size)
{
    Scratch *block = size < SIZE_MAX / 2 ? malloc(sizeof *block + size) : NULL;
    if (!block) {
        exception_throw_out_of_memory(t, "C heap space");
        return NULL;
    }
    block->older = t->scratch;
    t->scratch = block;
    return block->data;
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
