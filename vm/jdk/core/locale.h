/* locale.h: the locale and encoding that an isolate's environment asks for, as java reads it. */
#ifndef VM_JDK_CORE_LOCALE_H
#define VM_JDK_CORE_LOCALE_H

#include "isolate/options.h"

#define LOCALE_DEFAULT_LANGUAGE "en"
enum { LOCALE_PART_BYTES = 32 };

typedef enum { LOCALE_DISPLAY, LOCALE_FORMAT } LocaleUse;

/* A part that is not given is empty. */
typedef struct {
    char language[LOCALE_PART_BYTES];
    char country[LOCALE_PART_BYTES];
    char script[LOCALE_PART_BYTES];
} LocaleParts;

LocaleParts locale_parts(const Options *options, LocaleUse use);

/* A served isolate whose environment names no locale gets UTF-8. */
void locale_encoding(const Options *options, char encoding[static LOCALE_PART_BYTES]);

#endif
