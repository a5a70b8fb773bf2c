#include "jdk/core/locale.h"

#include <langinfo.h>
#include <locale.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "runtime/types.h"

#define CATEGORY(name)     \
    {                      \
#name, name##_MASK \
    }

static const struct {
    const char *variable;
    int mask;
} categories[] = {
    CATEGORY(LC_CTYPE),     CATEGORY(LC_NUMERIC),     CATEGORY(LC_TIME),
    CATEGORY(LC_COLLATE),   CATEGORY(LC_MONETARY),    CATEGORY(LC_MESSAGES),
    CATEGORY(LC_PAPER),     CATEGORY(LC_NAME),        CATEGORY(LC_ADDRESS),
    CATEGORY(LC_TELEPHONE), CATEGORY(LC_MEASUREMENT), CATEGORY(LC_IDENTIFICATION),
};

/* Where Java's names differ from the C library's. Java ignores any @modifier that is not listed. */
static const AtollPair whole_names[] = {{"C", "en_US"}, {"POSIX", "en_US"}, {0}};
static const AtollPair languages[] = {{"C", "en"}, {"he", "iw"}, {"id", "in"}, {0}};
static const AtollPair encodings[] = {{"EUC-JP", "EUC-JP-LINUX"}, {0}};
static const AtollPair variants[] = {{"nynorsk", "NY"}, {0}};
static const AtollPair scripts[] = {{"arabic", "Arab"},     {"cyrillic", "Cyrl"},
                                    {"devanagari", "Deva"}, {"iqtelif", "Latn"},
                                    {"latin", "Latn"},      {0}};

static const char *translate(const AtollPair *names, const char *name, const char *otherwise)
{
    while (names->key && strcmp(names->key, name) != 0)
        names++;
    return names->key ? names->value : otherwise;
}

static const char *requested(const Options *options, const char *category)
{
    const char *const variables[] = {"LC_ALL", category, "LANG"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *name = options_env(options, variables[i]);
        if (name && *name)
            return name;
    }
    return NULL;
}

/* What setlocale(LC_ALL, "") would choose: the C locale, unless every requested locale is
 * installed. A name that is a path counts as not installed, since the C library trusts the locale
 * files that it maps. */
static locale_t open_locale(const Options *options)
{
    locale_t locale = newlocale(LC_ALL_MASK, "C", NULL);
    for (size_t i = 0; i < COUNT_OF(categories); i++) {
        const char *name = requested(options, categories[i].variable);
        if (!name)
            continue;
        locale_t wider = strchr(name, '/') ? NULL : newlocale(categories[i].mask, name, locale);
        if (!wider) {
            freelocale(locale);
            return newlocale(LC_ALL_MASK, "C", NULL);
        }
        locale = wider;
    }
    return locale;
}

static void set_part(char part[static LOCALE_PART_BYTES], const char *text)
{
    snprintf(part, LOCALE_PART_BYTES, "%.*s", (int)strcspn(text, "_.@"), text);
}

/* A name has the form language_COUNTRY.encoding@modifier. */
static LocaleParts split_name(const char *name)
{
    name = translate(whole_names, name, name);
    LocaleParts parts = {0};
    char language[LOCALE_PART_BYTES];
    set_part(language, name);
    set_part(parts.language, translate(languages, language, language));
    const char *rest = name + strcspn(name, "_.@");
    if (*rest == '_')
        set_part(parts.country, rest + 1);
    const char *modifier = strchr(rest, '@');
    if (modifier) {
        set_part(parts.script, translate(scripts, modifier + 1, ""));
        set_part(parts.variant, translate(variants, modifier + 1, ""));
    }
    return parts;
}

Locale locale_of(const Options *options)
{
    locale_t locale = open_locale(options);
    Locale result = {.display = split_name(nl_langinfo_l(NL_LOCALE_NAME(LC_MESSAGES), locale)),
                     .format = split_name(nl_langinfo_l(NL_LOCALE_NAME(LC_CTYPE), locale))};
    const char *encoding = options_have_launcher(options) || requested(options, "LC_CTYPE")
                               ? nl_langinfo_l(CODESET, locale)
                               : "UTF-8";
    snprintf(result.encoding, sizeof result.encoding, "%s",
             translate(encodings, encoding, encoding));

    /* Keeping the last locale open saves glibc from reading and mapping its files again for the
     * next isolate. */
    static _Atomic(locale_t) held;
    locale = atomic_exchange(&held, locale);
    if (locale)
        freelocale(locale);
    return result;
}
