#include "host/options/parser.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

bool option_fail(const OptionParser *p, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    (void)vsnprintf(p->error->message, sizeof p->error->message, format, args);
    va_end(args);
    return false;
}

void *option_allocate(const OptionParser *p, size_t size)
{
    const void *memory = space_alloc(p->options->space, size + 1);
    if (!memory)
        option_fail(p, "out of memory");
    return memory ? space_writable(memory) : NULL;
}

char *option_format(const OptionParser *p, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, args);
    va_end(args);
    char *text = option_allocate(p, length);
    if (text) {
        va_start(args, format);
        (void)vsnprintf(text, length + 1, format, args);
        va_end(args);
    }
    return text;
}

bool option_add_property(OptionParser *p, const char *key, const char *value)
{
    p->properties[p->options->properties.count++] = (AtollPair){key, value};
    return key && value;
}

/* The warning leaves out the option's value, which may be a secret. */
bool option_warn(OptionParser *p, const char *text)
{
    const char *line = option_format(p, "%.*s: %s", (int)strcspn(p->word, "="), p->word, text);
    p->warnings[p->options->warnings.count++] = line;
    return line != NULL;
}

bool option_read_size(const OptionParser *p, const char *text, uint64_t *size)
{
    static const char units[] = "kmgt";
    char *end = NULL;
    errno = 0;
    *size = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    const char *unit = *end && !end[1] ? strchr(units, tolower((unsigned char)*end)) : NULL;
    uint64_t scale = unit ? UINT64_C(1) << 10 * (unit - units + 1) : 1;
    if (!isdigit((unsigned char)*text) || errno || (*end && !unit) ||
        __builtin_mul_overflow(*size, scale, size))
        return option_fail(p, "%s: expected a size, such as 512k, 64m or 2g, or a plain number",
                           p->word);
    *size = MIN(*size, INT64_MAX);
    return true;
}
