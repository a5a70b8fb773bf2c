#include "jdk/core/locale.h"

#include <langinfo.h>
#include <locale.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

static const char *requested(const Options *options, const char *category)
{
    const char *const variables[] = {"LC_ALL", category, "LANG"};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const char *name = options_env(options, variables[i]);
        if (name && *name)
            return name;
    }
    return NULL;
}

/* Stores the encoding of an installed locale, and says whether it is one. */
static bool look_up(const char *name, char encoding[static LOCALE_PART_BYTES])
{
    locale_t locale = strchr(name, '/') ? NULL : newlocale(LC_CTYPE_MASK, name, NULL);
    if (!locale)
        return false;
    snprintf(encoding, LOCALE_PART_BYTES, "%s", nl_langinfo_l(CODESET, locale));
    /* While one copy is held, glibc does not read and map its file again for the next isolate. */
    static _Atomic(locale_t) held;
    locale = atomic_exchange(&held, locale);
    if (locale)
        freelocale(locale);
    return true;
}

void locale_encoding(const Options *options, char encoding[static LOCALE_PART_BYTES])
{
    const char *name = requested(options, "LC_CTYPE");
    if (!name && !options->spec.foreground)
        snprintf(encoding, LOCALE_PART_BYTES, "UTF-8");
    else if (!name || !look_up(name, encoding))
        look_up("C", encoding);
}

/* A name has the form language_COUNTRY.encoding@modifier. */
LocaleParts locale_parts(const Options *options, LocaleUse use)
{
    LocaleParts parts = {LOCALE_DEFAULT_LANGUAGE, "", ""};
    const char *name = requested(options, use == LOCALE_DISPLAY ? "LC_MESSAGES" : "LC_CTYPE");
    char encoding[LOCALE_PART_BYTES];
    if (!name || *name == 'C' || strcmp(name, "POSIX") == 0 || !look_up(name, encoding))
        return parts;
    int length = (int)strcspn(name, "_.@");
    snprintf(parts.language, sizeof parts.language, "%.*s", length, name);
    if (name[length] == '_')
        snprintf(parts.country, sizeof parts.country, "%.*s", (int)strcspn(name + length + 1, ".@"),
                 name + length + 1);
    snprintf(parts.script, sizeof parts.script, "%s",
             strstr(name, "@latin")      ? "Latn"
             : strstr(name, "@cyrillic") ? "Cyrl"
                                         : "");
    return parts;
}
