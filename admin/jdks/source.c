#include "admin/jdks/source.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/param.h>

/* Rows of tokens. In them, N is any name, and Q is names with dots between. */
typedef struct {
    const char *pattern;
    int release;
} SourceSign;

static const SourceSign syntax[] = {
    {"case Q N", 21},  {"case Q (", 21},       {"case Q [", 21},        {"case Q < ?", 21},
    {"case null", 21}, {"instanceof Q (", 21}, {"import module N", 25}, {"_", 22},
};

static const SourceSign names[] = {
    {". ofVirtual (", 21},
    {". ofPlatform (", 21},
    {". startVirtualThread (", 21},
    {". isVirtual (", 21},
    {"newVirtualThreadPerTaskExecutor", 21},
    {"SequencedCollection", 21},
    {"SequencedMap", 21},
    {"SequencedSet", 21},
    {"java . lang . foreign", 22},
    {"java . lang . classfile", 24},
    {"Gatherers .", 24},
    {"ScopedValue", 25},
    {"IO . println (", 25},
};

enum { NEW_FORMS_OF_MAIN = 25 };

/* ---- Tokens: a name or number, a literal, or one other character ---- */

typedef struct {
    const char *start;
    size_t length; /* 0 at the end of the text. */
} SourceToken;

static bool is_name_part(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || !isascii(c);
}

static const char *skip_space(const char *at)
{
    for (;;) {
        at += strspn(at, " \t\r\n\f");
        const char *end = starts_with(at, "/*") ? strstr(at + 2, "*/") : NULL;
        if (end)
            at = end + 2;
        else if (starts_with(at, "//"))
            at += strcspn(at, "\r\n");
        else
            return starts_with(at, "/*") ? strchr(at, '\0') : at;
    }
}

static const char *skip_literal(const char *start)
{
    size_t quotes = starts_with(start, "\"\"\"") ? 3 : 1;
    const char *at = start + quotes;
    while (*at && strncmp(at, start, quotes) != 0)
        at += *at == '\\' && at[1] ? 2 : 1;
    return *at ? at + quotes : at;
}

static SourceToken after(SourceToken token)
{
    const char *start = skip_space(token.start + token.length);
    const char *end = *start == '"' || *start == '\'' ? skip_literal(start) : start + !!*start;
    while (is_name_part(*start) && is_name_part(*end))
        end++;
    return (SourceToken){start, (size_t)(end - start)};
}

static bool is(SourceToken token, const char *text)
{
    return token.length == strlen(text) && !memcmp(token.start, text, token.length);
}

static bool is_name(SourceToken token)
{
    return is_name_part(*token.start) && !isdigit((unsigned char)*token.start);
}

static bool matches(SourceToken token, const char *pattern)
{
    for (SourceToken wanted = {pattern, 0}; (wanted = after(wanted)).length; token = after(token)) {
        while (is(wanted, "Q") && is_name(token) && is(after(token), "."))
            token = after(after(token));
        if (is(wanted, "Q") || is(wanted, "N")
                ? !is_name(token)
                : token.length != wanted.length ||
                      memcmp(token.start, wanted.start, token.length) != 0)
            return false;
    }
    return true;
}

/* ---- The whole ---- */

static int latest_sign(SourceToken token, const SourceSign *signs, size_t count, int latest)
{
    for (size_t i = 0; i < count; i++) {
        if (*signs[i].pattern == *token.start && matches(token, signs[i].pattern))
            latest = MAX(latest, signs[i].release);
    }
    return latest;
}

SourceNeeds source_needs(const char *text)
{
    SourceNeeds needs = {0};
    int depth = 0;
    int parentheses = 0;    /* An annotation among the modifiers may have braces in these. */
    bool is_public = false; /* These two are of the declaration that is being read. */
    bool is_static = false;
    bool has_interface = false; /* Whose methods are public without saying so. */
    bool has_old_main = false;
    bool has_new_main = false;
    if (starts_with(text, "#!"))
        text += strcspn(text, "\r\n");
    for (SourceToken token = {text, 0}; (token = after(token)).length;) {
        needs.by_syntax =
            latest_sign(token, syntax, sizeof syntax / sizeof *syntax, needs.by_syntax);
        needs.by_names = latest_sign(token, names, sizeof names / sizeof *names, needs.by_names);
        if (is(token, "void") && matches(token, "void main (")) {
            bool is_old = depth > 0 && (is_public || has_interface) && is_static &&
                          !matches(token, "void main ( )");
            *(is_old ? &has_old_main : &has_new_main) = true;
        }
        has_interface |= is(token, "interface");
        bool ends = parentheses == 0 && (is(token, ";") || is(token, "}") || is(token, "{"));
        is_public = is(token, "public") || (is_public && !ends);
        is_static = is(token, "static") || (is_static && !ends);
        parentheses += is(token, "(") - is(token, ")");
        depth += is(token, "{") - is(token, "}");
    }
    if (has_new_main && !has_old_main)
        needs.by_syntax = MAX(needs.by_syntax, NEW_FORMS_OF_MAIN);
    return needs;
}
