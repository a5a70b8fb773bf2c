/* The combinations of flags that a class, field or method may have (JVMS 4.1, 4.5, 4.6). */
#include <string.h>

#include "classfile/parser.h"

enum {
    VISIBILITY = ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED,
    CLASS_FLAGS = ACC_PUBLIC | ACC_FINAL | ACC_SUPER | ACC_INTERFACE | ACC_ABSTRACT |
                  ACC_SYNTHETIC | ACC_ANNOTATION | ACC_ENUM,
    INNER_CLASS_FLAGS = CLASS_FLAGS | VISIBILITY | ACC_STATIC,
    FIELD_FLAGS = VISIBILITY | ACC_STATIC | ACC_FINAL | ACC_VOLATILE | ACC_TRANSIENT |
                  ACC_SYNTHETIC | ACC_ENUM,
    METHOD_FLAGS = VISIBILITY | ACC_STATIC | ACC_FINAL | ACC_SYNCHRONIZED | ACC_BRIDGE |
                   ACC_VARARGS | ACC_NATIVE | ACC_ABSTRACT | ACC_STRICT | ACC_SYNTHETIC,
};

static bool has_all(unsigned flags, unsigned wanted)
{
    return (flags & wanted) == wanted;
}

static bool has_several(unsigned flags)
{
    return (flags & (flags - 1)) != 0;
}

/* since gives `flags` if the file's version is at least major, and before if it is lower. Otherwise
 * they give 0. */
static unsigned since(const Parser *p, unsigned major, unsigned flags)
{
    return p->file.major >= major ? flags : 0;
}

static unsigned before(const Parser *p, unsigned major, unsigned flags)
{
    return p->file.major < major ? flags : 0;
}

static bool legal_for_class(const Parser *p, unsigned flags)
{
    if (has_all(flags, ACC_ABSTRACT | ACC_FINAL))
        return false;
    if (flags & ACC_INTERFACE)
        return (flags & ACC_ABSTRACT) && !(flags & since(p, 49, ACC_SUPER | ACC_ENUM));
    return !(flags & since(p, 49, ACC_ANNOTATION));
}

bool parse_class_flags(Parser *p, bool is_inner, uint16_t *flags)
{
    unsigned given = parser_u16(p);
    if (given & since(p, 53, ACC_MODULE))
        return parser_fail(p, CLASSFILE_NOT_A_CLASS,
                           "%s is not a class because access_flag ACC_MODULE is set", p->file.name);
    given &= is_inner ? INNER_CLASS_FLAGS : CLASS_FLAGS;
    if (given & ACC_INTERFACE)
        given |= before(p, 50, ACC_ABSTRACT); /* Early compilers left this flag out. */
    *flags = (uint16_t)given;
    if (p->options.trusted || legal_for_class(p, given))
        return !p->failed;
    return parser_fail(p, CLASSFILE_MALFORMED, "Illegal class modifiers in class %s: 0x%X",
                       p->file.name, given);
}

static bool legal_for_field(const Parser *p, unsigned flags)
{
    if (has_several(flags & VISIBILITY) || has_all(flags, ACC_FINAL | ACC_VOLATILE))
        return false;
    return !(p->file.flags & ACC_INTERFACE) ||
           (has_all(flags, ACC_PUBLIC | ACC_STATIC | ACC_FINAL) &&
            !(flags & (ACC_TRANSIENT | since(p, 49, ACC_ENUM))));
}

bool parse_field_flags(Parser *p, FieldInfo *field)
{
    field->flags = parser_u16(p) & FIELD_FLAGS;
    if (p->options.trusted || legal_for_field(p, field->flags))
        return !p->failed;
    return parser_fail(p, CLASSFILE_MALFORMED, "Illegal field modifiers in class %s: 0x%X",
                       p->file.name, field->flags);
}

static bool legal_for_interface_method(const Parser *p, unsigned flags)
{
    if (p->file.major < 52) {
        unsigned later = since(p, 49, ACC_PRIVATE | ACC_PROTECTED | ACC_SYNCHRONIZED | ACC_STRICT);
        return has_all(flags, ACC_PUBLIC | ACC_ABSTRACT) &&
               !(flags & (ACC_STATIC | ACC_FINAL | ACC_NATIVE | later));
    }
    unsigned banned = ACC_PROTECTED | ACC_FINAL | ACC_NATIVE | ACC_SYNCHRONIZED;
    if (flags & ACC_ABSTRACT)
        banned |= ACC_PRIVATE | ACC_STATIC | before(p, 61, ACC_STRICT);
    return (flags & VISIBILITY) && !has_several(flags & VISIBILITY) && !(flags & banned);
}

static bool legal_for_method(const Parser *p, unsigned flags, bool is_constructor)
{
    if (p->file.flags & ACC_INTERFACE)
        return legal_for_interface_method(p, flags);
    unsigned banned = 0;
    if (is_constructor)
        banned = ACC_STATIC | ACC_FINAL | ACC_SYNCHRONIZED | ACC_NATIVE | ACC_ABSTRACT |
                 since(p, 49, ACC_BRIDGE);
    else if (flags & ACC_ABSTRACT)
        banned = ACC_FINAL | ACC_NATIVE | ACC_PRIVATE | ACC_STATIC |
                 since(p, 49, ACC_SYNCHRONIZED | before(p, 61, ACC_STRICT));
    return !has_several(flags & VISIBILITY) && !(flags & banned);
}

bool check_method_flags(Parser *p, MethodInfo *method)
{
    unsigned flags = method->flags;
    bool is_initializer = method->name[0] == '<';
    if (is_initializer && strcmp(method->name, "<clinit>") == 0) {
        method->flags = (uint16_t)(ACC_STATIC | (flags & since(p, 51, before(p, 61, ACC_STRICT))));
        return (flags & ACC_STATIC) || p->file.major < 51 ||
               parser_reject(p, "Method <clinit> is not static");
    }
    if (!p->options.trusted && !legal_for_method(p, flags, is_initializer))
        return parser_fail(p, CLASSFILE_MALFORMED,
                           "Method %s in class %s has illegal modifiers: 0x%X", method->name,
                           p->file.name, flags);
    if (is_initializer && (p->file.flags & ACC_INTERFACE))
        return parser_fail(p, CLASSFILE_MALFORMED,
                           "Interface cannot have a method named <init>, class file %s",
                           p->file.name);
    method->flags &= METHOD_FLAGS;
    return true;
}
