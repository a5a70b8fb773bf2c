/* The syntax of text in a class file: its encoding, names and descriptors (JVMS 4.2, 4.3, 4.4.7).
 */
#include <string.h>

#include "classfile/manners.h"
#include "classfile/parser.h"

enum { MAX_DIMENSIONS = 255, FIRST_MAJOR_WITH_FREE_NAMES = 49 };

typedef enum {
    ROLE_CLASS_NAME = 1,
    ROLE_FIELD_NAME = 2,
    ROLE_METHOD_NAME = 4,
    ROLE_FIELD_DESCRIPTOR = 8,
    ROLE_METHOD_DESCRIPTOR = 16,
    ROLE_VOID_DESCRIPTOR = 32,
} Role;

static bool is_continuation(const uint8_t *bytes, size_t length, size_t at)
{
    return at < length && (bytes[at] & 0xc0) == 0x80;
}

bool is_modified_utf8(const uint8_t *bytes, size_t length, unsigned major)
{
    bool overlong_allowed = major < 48;
    for (size_t i = 0; i < length; i++) {
        unsigned lead = bytes[i];
        if (lead - 1 < 0x7f)
            continue;
        if (lead < 0xc0 || lead >= 0xf0 || !is_continuation(bytes, length, ++i))
            return false;
        unsigned high = (lead & 0x1f) << 6 | (bytes[i] & 0x3fU);
        bool overlong = lead < 0xe0 ? high != 0 && high < 0x80 : high < 0x20;
        if ((overlong && !overlong_allowed) ||
            (lead >= 0xe0 && !is_continuation(bytes, length, ++i)))
            return false;
    }
    return true;
}

/* Before version 49, names must be Java identifiers. Every character beyond ASCII counts as a
 * letter. */
static const char *skip_identifier(const char *name, Role role)
{
    const char *at = name;
    for (;; at++) {
        uint8_t c = (uint8_t)*at;
        bool is_letter = (uint8_t)((c | 0x20) - 'a') < 26 || c == '_' || c == '$' || c >= 0x80;
        bool is_digit = c >= '0' && c <= '9';
        bool is_separator = c == '/' && role == ROLE_CLASS_NAME;
        if (is_separator && at[1] == '/')
            return NULL;
        if (!is_letter && !is_separator && !(is_digit && at != name))
            return at == name ? NULL : at;
    }
}

/* The end of the longest name that starts here, or NULL if there is none. */
static const char *skip_name(const Parser *p, const char *name, Role role)
{
    if (p->file.major < FIRST_MAJOR_WITH_FREE_NAMES)
        return skip_identifier(name, role);
    for (;;) {
        size_t length = strcspn(name, role == ROLE_METHOD_NAME ? ".;[/<>" : ".;[/");
        if (length == 0)
            return NULL;
        name += length;
        if (*name != '/' || role != ROLE_CLASS_NAME)
            return name;
        name++;
    }
}

/* The end of the field type that starts here, or NULL. Some faults have their own message. */
static const char *skip_type(Parser *p, const char *type)
{
    for (unsigned dimensions = 0; *type == '['; type++) {
        if (++dimensions > MAX_DIMENSIONS) {
            parser_reject(p, "Array type descriptor has more than 255 dimensions");
            return NULL;
        }
    }
    if (*type != 'L')
        return *type && strchr("ZBCSIFJD", *type) ? type + 1 : NULL;

    const char *end = skip_name(p, type + 1, ROLE_CLASS_NAME);
    if (end && *end == ';')
        return end + 1;
    if (p->file.major >= FIRST_MAJOR_WITH_FREE_NAMES && strchr(type, ';'))
        parser_reject(p, "Class name is empty or contains illegal character in descriptor");
    return NULL;
}

static const char *skip_method_descriptor(Parser *p, const char *at, Role role)
{
    if (*at++ != '(')
        return NULL;
    while (at && *at != ')')
        at = skip_type(p, at);
    if (!at)
        return NULL;
    if (at[1] == 'V')
        return at + 2;
    return role == ROLE_VOID_DESCRIPTOR ? NULL : skip_type(p, at + 1);
}

static const char *skip_role(Parser *p, const char *text, Role role)
{
    switch (role) {
    case ROLE_CLASS_NAME:
        if (java_manners[REFUSES_TRAILING_SLASH] && *text && *text != '[' &&
            text[strlen(text) - 1] == '/')
            return NULL;
        return *text == '[' ? skip_type(p, text) : skip_name(p, text, role);
    case ROLE_FIELD_NAME:
        return skip_name(p, text, role);
    case ROLE_METHOD_NAME:
        if (strcmp(text, "<init>") == 0 || strcmp(text, "<clinit>") == 0)
            return "";
        return skip_name(p, text, role);
    case ROLE_FIELD_DESCRIPTOR:
        return skip_type(p, text);
    default:
        return skip_method_descriptor(p, text, role);
    }
}

static bool fits_role(Parser *p, unsigned index, Role role)
{
    if (p->options.trusted || (p->facts[index].roles & role))
        return true;
    const char *end = skip_role(p, constant_utf8(&p->file, index), role);
    if (!end || *end)
        return false;
    p->facts[index].roles |= role;
    return true;
}

bool check_class_name(Parser *p, unsigned name)
{
    return fits_role(p, name, ROLE_CLASS_NAME) ||
           parser_reject(p, "Illegal class name \"%s\"", constant_utf8(&p->file, name));
}

static bool reject_name(Parser *p, const char *kind, unsigned name)
{
    return parser_fail(p, CLASSFILE_MALFORMED, "Illegal %s name \"%s\" in class %s", kind,
                       constant_utf8(&p->file, name), p->file.name);
}

bool check_field_name(Parser *p, unsigned name)
{
    return fits_role(p, name, ROLE_FIELD_NAME) || reject_name(p, "field", name);
}

bool check_method_name(Parser *p, unsigned name)
{
    return fits_role(p, name, ROLE_METHOD_NAME) || reject_name(p, "method", name);
}

bool reject_descriptor(Parser *p, const char *kind, const char *name, unsigned descriptor)
{
    return parser_fail(p, CLASSFILE_MALFORMED, "%s \"%s\" in class %s has illegal signature \"%s\"",
                       kind, name, p->file.name, constant_utf8(&p->file, descriptor));
}

bool check_field_descriptor(Parser *p, const char *name, unsigned descriptor)
{
    return fits_role(p, descriptor, ROLE_FIELD_DESCRIPTOR) ||
           reject_descriptor(p, "Field", name, descriptor);
}

bool check_any_method_descriptor(Parser *p, const char *name, unsigned descriptor)
{
    return fits_role(p, descriptor, ROLE_METHOD_DESCRIPTOR) ||
           reject_descriptor(p, "Method", name, descriptor);
}

bool check_method_descriptor(Parser *p, const char *name, unsigned descriptor)
{
    bool is_initializer = *name == '<';
    if (is_initializer && p->file.major >= 51 && strcmp(name, "<clinit>") == 0 &&
        strcmp(constant_utf8(&p->file, descriptor), "()V") != 0)
        return reject_descriptor(p, "Method", name, descriptor);
    return fits_role(p, descriptor,
                     is_initializer ? ROLE_VOID_DESCRIPTOR : ROLE_METHOD_DESCRIPTOR) ||
           reject_descriptor(p, "Method", name, descriptor);
}
