/* StringConcatFactory.makeConcatWithConstants. The site's linker method (see site.h) calls the same
 * helpers as the class library's method handles would: it measures the parts, then fills one array
 * from its end. */
#include "classfile/descriptor.h"
#include "jdk/native.h"
#include "jdk/release.h"
#include "jdk/sites/site.h"

#define STRING "L" JDK_STRING ";"
#define OBJECT "L" JDK_OBJECT ";"

/* In a recipe, these stand for the next argument and the next constant. */
#define ARGUMENT_MARK "\1"
#define CONSTANT_MARK "\2"

/* StringConcatHelper's methods pass on a long with the length so far in its lower half, and with
 * this bit set if the result needs UTF-16. */
#define NEEDS_UTF16 (UINT64_C(1) << 32)

enum { LINKER_STACK = 6 };

/* An argument and the text before it. The last part has text only. */
typedef struct {
    const char *text;
    size_t length;
    char kind;
    unsigned local;
} Part;

typedef struct {
    Thread *thread;
    ClassWriter *writer;
    uint16_t helper_class;
    Part *parts;
    unsigned count; /* Of the arguments. */
    unsigned free_local;
} Concatenation;

static const char *type_of(char kind)
{
    static const char kinds[] = "ZCIJFDL";
    static const char *const types[] = {"Z", "C", "I", "J", "F", "D", (STRING)};
    return types[strchr(kinds, kind) - kinds];
}

static void call_helper(const Concatenation *c, const char *name, const char *descriptor)
{
    if (descriptor)
        writer_invoke(c->writer, OP_invokestatic, false,
                      (MemberRef){c->helper_class, name, descriptor});
}

static void call_value_of(const Concatenation *c, char kind)
{
    MemberRef method = {writer_class(c->writer, JDK_STRING), "valueOf",
                        scratch_printf(c->thread, "(%s)" STRING, type_of(kind))};
    if (method.descriptor)
        writer_invoke(c->writer, OP_invokestatic, false, method);
}

/* Where the helpers take null for no text, that is faster. */
static void load_text(const Concatenation *c, const Part *part)
{
    if (part->length || release_is(IN_25))
        writer_pool_op(c->writer, OP_ldc_w, writer_string(c->writer, part->text, part->length));
    else
        writer_op(c->writer, OP_aconst_null);
}

/* That long (see NEEDS_UTF16) for all the constant text, which is in modified UTF-8. */
static uint64_t measure_text(const Concatenation *c)
{
    enum { CONTINUATION = 0x80, FIRST_LEAD = 0xc0, FIRST_LEAD_PAST_LATIN1 = 0xc4 };
    uint64_t measure = 0;
    for (const Part *part = c->parts; part <= c->parts + c->count; part++) {
        for (size_t i = 0; i < part->length; i++) {
            uint8_t byte = (uint8_t)part->text[i];
            measure += byte < CONTINUATION || byte >= FIRST_LEAD;
            measure |= byte >= FIRST_LEAD_PAST_LATIN1 ? NEEDS_UTF16 : 0;
        }
    }
    return measure;
}

static void write_general(const Concatenation *c)
{
    ClassWriter *w = c->writer;
    Part *last = c->parts + c->count;
    writer_pool_op(w, OP_ldc2_w, writer_long(w, measure_text(c)));
    for (Part *part = c->parts; part < last; part++) {
        if (strchr("LFD", part->kind)) {
            writer_load(w, part->kind, part->local);
            if (part->kind == 'L')
                call_helper(c, "stringOf", "(" OBJECT ")" STRING);
            else
                call_value_of(c, part->kind);
            writer_store(w, part->kind = 'L', part->local);
        }
    }
    for (const Part *part = c->parts; part < last; part++) {
        writer_load(w, part->kind, part->local);
        call_helper(c, "mix", scratch_printf(c->thread, "(J%s)J", type_of(part->kind)));
    }

    unsigned array = c->free_local;
    writer_op(w, OP_dup2);
    call_helper(c, "newArray", "(J)[B");
    writer_store(w, 'L', array);
    if (last->length) {
        writer_load(w, 'L', array);
        load_text(c, last);
        load_text(c, &(Part){.text = ""});
        call_helper(c, "prepend", "(J[B" STRING STRING ")J");
    }
    for (const Part *part = last; part-- > c->parts;) {
        writer_load(w, 'L', array);
        writer_load(w, part->kind, part->local);
        load_text(c, part);
        call_helper(c, "prepend",
                    scratch_printf(c->thread, "(J[B%s" STRING ")J", type_of(part->kind)));
    }
    writer_store(w, 'J', array + 1);
    writer_load(w, 'L', array);
    writer_load(w, 'J', array + 1);
    call_helper(c, "newString", "([BJ)" STRING);
}

/* StringConcatHelper has shortcuts for one operand, and for two that are references. */
static void write_body(const Concatenation *c)
{
    unsigned operands = c->count;
    char primitive = 0;
    for (unsigned i = 0; i <= c->count; i++) {
        operands += c->parts[i].length != 0;
        if (i < c->count && c->parts[i].kind != 'L')
            primitive = c->parts[i].kind;
    }
    if (operands != 1 && (operands != 2 || primitive)) {
        write_general(c);
        return;
    }
    for (unsigned i = 0; i <= c->count; i++) {
        if (c->parts[i].length)
            load_text(c, &c->parts[i]);
        if (i < c->count)
            writer_load(c->writer, c->parts[i].kind, c->parts[i].local);
    }
    if (primitive)
        call_value_of(c, primitive);
    else if (operands == 1)
        call_helper(c, "newStringOf", "(" OBJECT ")" STRING);
    else
        call_helper(c, "simpleConcat", "(" OBJECT OBJECT ")" STRING);
}

/* False unless the recipe has a mark for each argument, and no others. */
static bool split_recipe(Concatenation *c, const char *recipe, const Signature *type)
{
    for (unsigned i = 0; i < c->count; i++) {
        size_t length = strcspn(recipe, ARGUMENT_MARK CONSTANT_MARK);
        if (recipe[length] != *ARGUMENT_MARK)
            return false;
        char kind = type->parameters[i]->kind;
        c->parts[i] =
            (Part){recipe, length, (char)(strchr("BS", kind) ? 'I' : kind), c->free_local};
        c->free_local += kind_slots(kind);
        recipe += length + 1;
    }
    c->parts[c->count] = (Part){.text = recipe, .length = strlen(recipe)};
    return !strpbrk(recipe, ARGUMENT_MARK CONSTANT_MARK);
}

/* The descriptor with Object for every reference type. The linker's class belongs to the bootstrap
 * loader, which cannot see the site's classes. */
static const char *erased_descriptor(Thread *t, const Signature *type)
{
    char *descriptor =
        scratch_alloc(t, type->count * strlen(OBJECT) + sizeof "(" OBJECT ")" STRING);
    char *end = descriptor ? stpcpy(descriptor, "(") : NULL;
    for (unsigned i = 0; end && i < type->count; i++)
        end = class_is_primitive(type->parameters[i]) ? mempcpy(end, &type->parameters[i]->kind, 1)
                                                      : stpcpy(end, OBJECT);
    if (end)
        stpcpy(end, OBJECT ")" STRING);
    return descriptor;
}

Object *site_link_concatenation(Thread *t, const Site *site, ClassWriter *w)
{
    unsigned recipe = site_argument(site, 0, CONSTANT_STRING);
    if (!recipe || site->argument_count != 1 || site->type.result != known.string)
        return NULL;
    Concatenation c = {.thread = t, .writer = w, .count = site->type.count};
    c.parts = scratch_alloc(t, (c.count + 1) * sizeof *c.parts);
    if (!c.parts || !split_recipe(&c, constant_text(site->from->file, recipe), &site->type))
        return NULL;
    const char *descriptor = erased_descriptor(t, &site->type);
    const char *place = scratch_printf(t, "%s:%u", site->from->file->name, site->number);
    if (!descriptor || !place)
        return NULL;

    w->this_index = writer_class(w, JDK_STRING "$$Concat");
    w->super_index = writer_class(w, JDK_OBJECT);
    /* Naming the site in the class gives the site the same class in every run. */
    writer_utf8(w, place);
    c.helper_class = writer_class(w, "java/lang/StringConcatHelper");
    c.free_local++;
    write_body(&c);
    writer_method(w, &(MethodInfo){.name = SITE_LINKER,
                                   .descriptor = descriptor,
                                   .flags = ACC_PRIVATE | ACC_STATIC,
                                   .max_stack = LINKER_STACK,
                                   .max_locals = (uint16_t)(c.free_local + 3)});
    return site_link(t, w, (Definition){.loader = handle_new(t, NULL), .source = place}, false);
}
