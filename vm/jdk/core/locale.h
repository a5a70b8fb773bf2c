/* locale.h: the locale and encoding that an isolate's environment asks for, as java reads it. */
#ifndef VM_JDK_CORE_LOCALE_H
#define VM_JDK_CORE_LOCALE_H

#include "runtime/options.h"

#define LOCALE_DEFAULT_LANGUAGE "en"
enum { LOCALE_PART_BYTES = 32 };

/* A part that is not given is empty. */
typedef struct {
    char language[LOCALE_PART_BYTES];
    char country[LOCALE_PART_BYTES];
    char script[LOCALE_PART_BYTES];
    char variant[LOCALE_PART_BYTES];
} LocaleParts;

typedef struct {
    LocaleParts display;
    LocaleParts format;
    char encoding[LOCALE_PART_BYTES];
} Locale;

/* A hosted isolate whose environment names no locale for LC_CTYPE gets UTF-8. */
Locale locale_of(const Options *options);

#endif
