/* strings.h: conversion between Java strings and C text.
 *
 * A NULL result means that an exception is pending. Making a string may collect. Reading one
 * collects only if it fails, and its result is scratch memory (see handle.h). */
#ifndef VM_RUNTIME_STRINGS_H
#define VM_RUNTIME_STRINGS_H

#include "runtime/handle.h"
#include "runtime/library_objects.h"

/* Both standard and modified UTF-8 are read; a malformed byte becomes U+FFFD. */
Object *string_new(Thread *t, const char *utf8);
Object *string_from_utf8(Thread *t, const char *utf8, size_t size);
Object *string_from_utf16(Thread *t, const uint16_t *chars, size_t length);

/* Standard UTF-8, for the operating system and the host. size may be NULL. */
char *string_to_utf8(Thread *t, const Object *string, size_t *size);

/* Modified UTF-8, for comparison with names in class files. */
char *string_to_modified_utf8(Thread *t, const Object *string);

/* Whether the string, in modified UTF-8, is short enough to be a name in a class file (JVMS 4.4.7).
 * Never collects. */
enum { MAX_NAME_BYTES = UINT16_MAX };
bool string_fits_name(const Thread *t, const Object *string);

/* Like snprintf, in standard UTF-8, cut at a whole character. Never fails or collects. */
void string_copy_utf8(const Thread *t, const Object *string, char *buffer, size_t capacity);

static inline uint16_t string_char_at(StringChars chars, size_t index)
{
    return chars.is_latin1 ? ((const uint8_t *)chars.data)[index]
                           : ((const uint16_t *)chars.data)[index];
}

#endif
