#include "classfile/parser.h"

#include <stdarg.h>
#include <stdio.h>

bool parser_fail(Parser *p, ClassFileFault fault, const char *format, ...)
{
    if (p->failed)
        return false;
    p->failed = true;
    p->error->fault = fault;
    va_list args;
    va_start(args, format);
    vsnprintf(p->error->message, sizeof p->error->message, format, args);
    va_end(args);
    return false;
}

bool parser_reject(Parser *p, const char *format, ...)
{
    char reason[sizeof p->error->message];
    va_list args;
    va_start(args, format);
    vsnprintf(reason, sizeof reason, format, args);
    va_end(args);
    return parser_fail(p, CLASSFILE_MALFORMED, "%s in class file %s", reason, p->file.name);
}

bool parser_out_of_memory(Parser *p)
{
    return parser_fail(p, CLASSFILE_OUT_OF_MEMORY, "No memory to parse class %s", p->file.name);
}

const void *parser_alloc(Parser *p, size_t count, size_t size)
{
    const void *memory = space_alloc_cold(p->space, count * size);
    if (!memory)
        parser_out_of_memory(p);
    return memory;
}
