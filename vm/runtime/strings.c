#include "runtime/strings.h"

#include <string.h>

enum { REPLACEMENT = 0xfffd, HIGH_SURROGATE = 0xd800, LOW_SURROGATE = 0xdc00, BMP_END = 0x10000 };

Object *string_from_utf16(Thread *t, const uint16_t *chars, size_t length)
{
    return library_new_string(t, (StringChars){chars, length, false});
}

/* The C library's decoders refuse the lone surrogates and the two-byte zero of modified UTF-8. */
static uint32_t decode(const uint8_t **cursor, const uint8_t *end)
{
    uint32_t point = *(*cursor)++;
    if (point < 0x80)
        return point;
    int more = point >= 0xf8 ? 0 : point >= 0xf0 ? 3 : point >= 0xe0 ? 2 : point >= 0xc0;
    if (!more)
        return REPLACEMENT;
    for (point &= 0x3fU >> more; more; more--) {
        if (*cursor == end || (**cursor & 0xc0) != 0x80)
            return REPLACEMENT;
        point = point << 6 | (*(*cursor)++ & 0x3fU);
    }
    return point <= 0x10ffff ? point : REPLACEMENT;
}

Object *string_from_utf8(Thread *t, const char *utf8, size_t size)
{
    const uint8_t *cursor = (const uint8_t *)utf8;
    unsigned all = 0;
    for (size_t i = 0; i < size; i++)
        all |= cursor[i];
    if (all < 0x80)
        return library_new_string(t, (StringChars){utf8, size, true});

    HANDLE_SCOPE(t);
    uint16_t *chars = scratch_alloc(t, size * sizeof *chars);
    if (!chars)
        return NULL;
    size_t length = 0;
    for (const uint8_t *end = cursor + size; cursor < end;) {
        uint32_t point = decode(&cursor, end);
        if (point >= BMP_END) {
            chars[length++] = (uint16_t)(HIGH_SURROGATE + ((point - BMP_END) >> 10));
            point = LOW_SURROGATE + (point & 0x3ff);
        }
        chars[length++] = (uint16_t)point;
    }
    return string_from_utf16(t, chars, length);
}

Object *string_new(Thread *t, const char *utf8)
{
    return string_from_utf8(t, utf8, strlen(utf8));
}

/* Writes as many whole characters as fit, and a terminator. Returns the bytes before that. With no
 * out, only counts them. */
static size_t encode(StringChars chars, bool modified, char *out, size_t capacity)
{
    static const uint8_t lead[] = {0, 0xc0, 0xe0, 0xf0};
    size_t size = 0;
    for (size_t i = 0; i < chars.length; i++) {
        uint32_t point = string_char_at(chars, i);
        if (!modified && (point & 0xf800) == HIGH_SURROGATE) {
            uint32_t low = i + 1 < chars.length ? string_char_at(chars, i + 1) : 0;
            bool paired = point < LOW_SURROGATE && (low & 0xfc00) == LOW_SURROGATE;
            point = paired ? BMP_END + ((point & 0x3ff) << 10) + (low & 0x3ff) : '?';
            i += paired;
        }
        unsigned more = point >= BMP_END ? 3 : point >= 0x800 ? 2 : point >= 0x80;
        if (modified && !point)
            more = 1;
        if (size + more + 1 >= capacity)
            break;
        if (!out) {
            size += more + 1;
            continue;
        }
        out[size++] = (char)(lead[more] | point >> 6 * more);
        while (more--)
            out[size++] = (char)(0x80 | (point >> 6 * more & 0x3f));
    }
    if (out)
        out[size] = '\0';
    return size;
}

static char *encode_in_scratch(Thread *t, const Object *string, bool modified, size_t *size)
{
    StringChars chars = library_string_chars(t, string);
    size_t capacity = chars.length * (chars.is_latin1 ? 2 : 3) + 1;
    if (capacity > MAX_NAME_BYTES) /* Worth a pass to ask for no more than it needs. */
        capacity = encode(chars, modified, NULL, capacity) + 1;
    char *text = scratch_alloc(t, capacity);
    size_t written = text ? encode(chars, modified, text, capacity) : 0;
    if (size)
        *size = written;
    return text;
}

char *string_to_utf8(Thread *t, const Object *string, size_t *size)
{
    return encode_in_scratch(t, string, false, size);
}

char *string_to_modified_utf8(Thread *t, const Object *string)
{
    return encode_in_scratch(t, string, true, NULL);
}

bool string_fits_name(const Thread *t, const Object *string)
{
    StringChars chars = library_string_chars(t, string);
    return chars.length <= MAX_NAME_BYTES / 3 ||
           (chars.length <= MAX_NAME_BYTES &&
            encode(chars, true, NULL, SIZE_MAX) <= MAX_NAME_BYTES);
}

void string_copy_utf8(const Thread *t, const Object *string, char *buffer, size_t capacity)
{
    encode(library_string_chars(t, string), false, buffer, capacity);
}
