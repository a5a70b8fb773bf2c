/* Tables of attributes, and the structure of those that the VM reads (JVMS 4.7). */
#include <string.h>

#include "classfile/attribute_kind.h"
#include "classfile/names.h"
#include "classfile/parser.h"

/* Where an attribute table is, and how error messages name that place. */
typedef struct {
    AttributePlace place;
    const char *noun;
    const char *suffix; /* Ends the message for a repeated Signature or annotation attribute. */
    const char *bad_name;
} AttributeSite;

static const AttributeSite class_site = {IN_CLASS, "classfile", "",
                                         "Attribute name has bad constant pool index %u"};
static const AttributeSite field_site = {IN_FIELD, "field", " for field",
                                         "Invalid field attribute index %u"};
static const AttributeSite method_site = {IN_METHOD, "method", " for method",
                                          "Invalid method attribute name index %u"};
static const AttributeSite code_site = {IN_CODE, "code", "",
                                        "Invalid code attribute name index %u"};
static const AttributeSite component_site = {IN_COMPONENT, "Record component",
                                             " for Record component",
                                             "Invalid Record attribute name index %u"};

/* A table that is being read, and its current attribute. */
typedef struct {
    const AttributeSite *site;
    AttributeTable start;
    unsigned remaining;
    uint32_t seen; /* A bit for each AttributeKind. */
    AttributeKind kind;
    uint32_t length;
} Table;

static Table open_table(Parser *p, const AttributeSite *site)
{
    Table table = {.site = site, .start = p->at};
    table.remaining = parser_u16(p);
    return table;
}

static bool has_seen(const Table *table, AttributeKind kind)
{
    return table->seen >> kind & 1;
}

/* Moves to the body of the next attribute. False at the end of the table and after a failure. */
static bool next_attribute(Parser *p, Table *table)
{
    if (!table->remaining || p->failed)
        return false;
    table->remaining--;
    unsigned name = parser_index(p, CONSTANT_UTF8, table->site->bad_name);
    table->length = parser_u32(p);
    if (p->failed)
        return false;

    Utf8Facts *facts = &p->facts[name];
    if (!facts->attribute)
        facts->attribute = (uint8_t)(1 + attribute_kind(constant_utf8(&p->file, name)));
    table->kind = facts->attribute - 1U;
    const AttributeInfo *info = &attribute_info[table->kind];
    if (!(info->places & table->site->place) || p->file.major < info->since)
        table->kind = ATTR_UNKNOWN;
    else if (has_seen(table, table->kind) && !info->repeats && table->kind != ATTR_ConstantValue)
        return parser_reject(p, "Multiple %s attributes%s", info->name,
                             info->since == 49 ? table->site->suffix : "");
    table->seen |= 1U << table->kind;
    return true;
}

static void parse_signature(Parser *p, const Table *table)
{
    AttributePlace place = table->site->place;
    if (table->length == 2)
        parser_index(p, CONSTANT_UTF8,
                     place == IN_CLASS ? "Invalid constant pool index %u in Signature attribute"
                                       : "Invalid Signature attribute at constant pool index %u");
    else if (place == IN_CLASS)
        parser_reject(p, "Wrong Signature attribute length %u", table->length);
    else if (place == IN_FIELD)
        parser_reject(p, "Wrong size %u for field's Signature attribute", table->length);
    else
        parser_reject(p, "Invalid Signature attribute length %u%s", table->length,
                      place == IN_COMPONENT ? " in Record component" : "");
}

static void reject_length(Parser *p, const Table *table)
{
    parser_reject(p, "Invalid %s %s attribute length %u", attribute_info[table->kind].name,
                  table->site->noun, table->length);
}

/* Reads an attribute that several places share, or skips one that needs no checks. Returns the
 * access flags that it stands for. */
static uint16_t parse_shared(Parser *p, const Table *table)
{
    bool is_marker = table->kind == ATTR_Synthetic || table->kind == ATTR_Deprecated;
    if (table->kind == ATTR_Signature)
        parse_signature(p, table);
    else if (is_marker && table->length)
        reject_length(p, table);
    else
        parser_take(p, table->length);
    return table->kind == ATTR_Synthetic ? ACC_SYNTHETIC : 0;
}

/* Reads a count and as many indices of Class entries, and returns their size. */
static size_t parse_class_list(Parser *p, const char *complaint)
{
    size_t count = parser_u16(p);
    parser_expect(p, 2 * count);
    for (size_t i = 0; i < count && !p->failed; i++)
        parser_index(p, CONSTANT_CLASS, complaint);
    return 2 + 2 * count;
}

static bool parse_constant_value(Parser *p, FieldInfo *field, const Table *table)
{
    static const ConstantTag tags[UINT8_MAX + 1] = {
        ['Z'] = CONSTANT_INTEGER, ['B'] = CONSTANT_INTEGER, ['C'] = CONSTANT_INTEGER,
        ['S'] = CONSTANT_INTEGER, ['I'] = CONSTANT_INTEGER, ['F'] = CONSTANT_FLOAT,
        ['J'] = CONSTANT_LONG,    ['D'] = CONSTANT_DOUBLE,  ['L'] = CONSTANT_STRING,
    };
    if (field->constant_value)
        return parser_reject(p, "Duplicate ConstantValue attribute");
    if (table->length != 2) {
        reject_length(p, table);
        return false;
    }
    unsigned index = field->constant_value = parser_u16(p);
    ConstantTag tag = tags[(uint8_t)*field->descriptor];
    if (index == 0 || index >= p->file.constant_count)
        return parser_reject(p, "Bad initial value index %u in ConstantValue attribute", index);
    if (tag == CONSTANT_NONE)
        return parser_reject(p, "Unable to set initial value %u", index);
    if (tag != CONSTANT_STRING)
        return parser_has(p, index, tag) || parser_reject(p, "Inconsistent constant value type");
    return (parser_has(p, index, tag) && strcmp(field->descriptor, "L" JDK_STRING ";") == 0) ||
           parser_reject(p, "Bad string initial value");
}

bool parse_field_attributes(Parser *p, FieldInfo *field)
{
    Table table = open_table(p, &field_site);
    while (next_attribute(p, &table)) {
        if (table.kind == ATTR_ConstantValue && (field->flags & ACC_STATIC))
            parse_constant_value(p, field, &table);
        else
            field->flags |= parse_shared(p, &table);
    }
    field->attributes = table.start;
    return !p->failed;
}

static bool parse_handlers(Parser *p, MethodInfo *method)
{
    method->handler_count = parser_u16(p);
    method->handlers = parser_take(p, (size_t)method->handler_count * HANDLER_BYTES);
    for (size_t i = 0; i < method->handler_count && !p->failed; i++) {
        ExceptionHandler handler = method_info_handler(method, i);
        if (handler.start >= handler.end || handler.end > method->code_length)
            parser_reject(p, "Illegal exception table range");
        else if (handler.target >= method->code_length)
            parser_reject(p, "Illegal exception table handler");
        else if (handler.catch_type && !parser_has(p, handler.catch_type, CONSTANT_CLASS))
            parser_reject(p, "Catch type in exception table has bad constant type");
    }
    return !p->failed;
}

/* Returns whether there is a table of local variables to check. */
static bool parse_code_attributes(Parser *p, MethodInfo *method)
{
    Table table = open_table(p, &code_site);
    while (next_attribute(p, &table)) {
        AttributeKind kind = p->options.trusted ? ATTR_UNKNOWN : table.kind;
        if (kind == ATTR_LineNumberTable)
            parse_line_numbers(p, method, table.length);
        else if (kind == ATTR_LocalVariableTable || kind == ATTR_LocalVariableTypeTable)
            parse_local_variables(p, method, table.length, kind == ATTR_LocalVariableTypeTable);
        else
            parser_take(p, table.length);
    }
    method->code_attributes = table.start;
    return !p->options.trusted && has_seen(&table, ATTR_LocalVariableTable);
}

static bool parse_code(Parser *p, MethodInfo *method, uint32_t length)
{
    if (method->flags & (ACC_NATIVE | ACC_ABSTRACT))
        return parser_reject(p, "Code attribute in native or abstract methods");
    const uint8_t *start = p->at;
    method->max_stack = parser_u16(p);
    method->max_locals = parser_u16(p);
    uint32_t code_length = parser_u32(p);
    if (method->arg_slots > method->max_locals)
        return parser_reject(p, "Arguments can't fit into locals");
    if (code_length == 0 || code_length > UINT16_MAX)
        return parser_reject(p, "Invalid method Code length %u", code_length);
    method->code_length = (uint16_t)code_length;
    method->code = parser_take(p, code_length);
    if (!parse_handlers(p, method))
        return false;

    bool has_variables = parse_code_attributes(p, method);
    if (p->failed || p->at - start != length)
        return parser_reject(p, "Code segment has wrong length");
    return !has_variables || check_local_variables_agree(p, method);
}

static void parse_parameters(Parser *p, uint32_t length)
{
    size_t size = (size_t)parser_u8(p) * 4;
    if (length != 1 + size)
        parser_fail(p, CLASSFILE_MALFORMED,
                    "Invalid MethodParameters method attribute length %u in class file", length);
    parser_take(p, size);
}

bool parse_method_attributes(Parser *p, MethodInfo *method)
{
    Table table = open_table(p, &method_site);
    while (next_attribute(p, &table)) {
        if (table.kind == ATTR_Code)
            parse_code(p, method, table.length);
        else if (table.kind == ATTR_MethodParameters)
            parse_parameters(p, table.length);
        else if (table.kind != ATTR_Exceptions)
            method->flags |= parse_shared(p, &table);
        else if (parse_class_list(p, "Exception name has bad type at constant pool %u") !=
                 table.length)
            parser_reject(p, "Exceptions attribute has wrong length");
    }
    method->attributes = table.start;
    if (!method->code && !(method->flags & (ACC_NATIVE | ACC_ABSTRACT)))
        parser_reject(p, "Absent Code attribute in method that is not native or abstract");
    return !p->failed;
}

static bool is_loadable(ConstantTag tag)
{
    return (tag >= CONSTANT_INTEGER && tag <= CONSTANT_STRING) ||
           (tag >= CONSTANT_METHOD_HANDLE && tag <= CONSTANT_DYNAMIC);
}

static void parse_bootstrap_method(Parser *p, const uint8_t *end)
{
    parser_expect(p, 4);
    parser_index(p, CONSTANT_METHOD_HANDLE, "bootstrap_method_index %u has bad constant type");
    ptrdiff_t count = parser_u16(p);
    if (2 * count > end - p->at)
        parser_reject(p, "Invalid BootstrapMethods num_bootstrap_methods or "
                         "num_bootstrap_arguments value");
    for (; count && !p->failed; count--) {
        unsigned argument = parser_u16(p);
        if (!is_loadable(constant_tag(&p->file, argument)))
            parser_reject(p, "argument_index %u has bad constant type", argument);
    }
}

static bool parse_bootstrap_methods(Parser *p, uint32_t length)
{
    ClassFile *file = &p->file;
    if (length < 2)
        return parser_reject(p, "Invalid BootstrapMethods attribute length %u", length);
    const uint8_t *start = parser_take(p, length);
    if (!start)
        return false;
    p->at = start;
    file->bootstrap_count = parser_u16(p);
    if (file->bootstrap_count < p->bootstraps_needed)
        return parser_reject(p, "Short length on BootstrapMethods");
    file->bootstrap_methods = parser_alloc(p, file->bootstrap_count, sizeof(const uint8_t *));
    if (p->failed)
        return false;

    const uint8_t **methods = space_writable(file->bootstrap_methods);
    for (size_t i = 0; i < file->bootstrap_count && !p->failed; i++) {
        methods[i] = p->at;
        parse_bootstrap_method(p, start + length);
    }
    return p->at == start + length || parser_reject(p, "Bad length on BootstrapMethods");
}

static bool parse_enclosing_method(Parser *p, uint32_t length)
{
    if (length != 4)
        return parser_reject(p, "Wrong EnclosingMethod attribute length %u", length);
    unsigned owner = parser_u16(p);
    unsigned method = parser_u16(p);
    if (!parser_has(p, owner, CONSTANT_CLASS))
        return parser_reject(p, "Invalid %sclass index in EnclosingMethod attribute",
                             owner ? "or out-of-bounds " : "");
    return method == 0 || parser_has(p, method, CONSTANT_NAME_AND_TYPE) ||
           parser_reject(p, "Invalid or out-of-bounds method index in EnclosingMethod attribute");
}

static void parse_record_component(Parser *p)
{
    parser_expect(p, 6);
    unsigned name = parser_index(p, CONSTANT_UTF8,
                                 "Invalid constant pool index %u for name in Record attribute");
    if (p->failed || !check_field_name(p, name))
        return;
    unsigned descriptor = parser_index(
        p, CONSTANT_UTF8, "Invalid constant pool index %u for descriptor in Record attribute");
    if (p->failed || !check_field_descriptor(p, constant_utf8(&p->file, name), descriptor))
        return;
    Table table = open_table(p, &component_site);
    while (next_attribute(p, &table))
        parse_shared(p, &table);
}

/* Reads an attribute that lists other classes or the record's components. */
static void parse_relatives(Parser *p, AttributeKind kind, Bytes body)
{
    p->at = body.data;
    if (kind == ATTR_InnerClasses)
        parse_inner_classes(p);
    else if (kind == ATTR_NestMembers)
        parse_class_list(p, "Nest member class_info_index %u has bad constant type");
    else if (kind == ATTR_PermittedSubclasses)
        parse_class_list(p, "Permitted subclass class_info_index %u has bad constant type");
    else
        for (unsigned count = parser_u16(p); count && !p->failed; count--)
            parse_record_component(p);

    if (p->at == body.data + body.length)
        return;
    if (kind == ATTR_Record)
        parser_reject(p, "Record attribute has wrong length");
    else if (p->file.major >= 49)
        parser_reject(p, "Wrong %s attribute length", attribute_info[kind].name);
    else if (p->at > body.data + body.length)
        p->file.inner_classes_ambiguous = true;
}

/* Reads an attribute that is one pool index. */
static unsigned parse_lone_index(Parser *p, const Table *table, ConstantTag tag,
                                 const char *complaint)
{
    if (table->length != 2)
        parser_reject(p, "Wrong %s attribute length", attribute_info[table->kind].name);
    return parser_index(p, tag, complaint);
}

static void parse_class_attribute(Parser *p, const Table *table)
{
    ClassFile *file = &p->file;
    if (has_seen(table, ATTR_NestHost) && has_seen(table, ATTR_NestMembers))
        parser_reject(p, "Conflicting %s attributes",
                      table->kind == ATTR_NestHost ? "NestMembers and NestHost"
                                                   : "NestHost and NestMembers");
    else if (table->kind == ATTR_PermittedSubclasses && (file->flags & ACC_FINAL))
        parser_fail(p, CLASSFILE_MALFORMED, "PermittedSubclasses attribute in final class file %s",
                    file->name);
    else if (table->kind == ATTR_SourceFile)
        file->source_file = constant_utf8(
            file, parse_lone_index(p, table, CONSTANT_UTF8,
                                   "Invalid SourceFile attribute at constant pool index %u"));
    else if (table->kind == ATTR_NestHost)
        parse_lone_index(p, table, CONSTANT_CLASS,
                         "Nest-host class_info_index %u has bad constant type");
    else if (table->kind == ATTR_EnclosingMethod)
        parse_enclosing_method(p, table->length);
    else if (table->kind == ATTR_BootstrapMethods)
        parse_bootstrap_methods(p, table->length);
    else
        file->flags |= parse_shared(p, table);
}

bool parse_class_attributes(Parser *p)
{
    Bytes bodies[ATTR_UNKNOWN + 1] = {0};
    Table table = open_table(p, &class_site);
    while (next_attribute(p, &table)) {
        bodies[table.kind] = (Bytes){p->at, table.length};
        parse_class_attribute(p, &table);
    }
    p->file.attributes = table.start;

    /* These come last so that a file with several faults gets the error that HotSpot gives. */
    static const AttributeKind relatives[] = {ATTR_InnerClasses, ATTR_NestMembers, ATTR_Record,
                                              ATTR_PermittedSubclasses};
    const uint8_t *end = p->at;
    for (size_t i = 0; i < sizeof relatives / sizeof *relatives; i++)
        if (bodies[relatives[i]].data && !p->failed && !p->options.trusted)
            parse_relatives(p, relatives[i], bodies[relatives[i]]);
    p->at = end;

    if (p->bootstraps_needed && !has_seen(&table, ATTR_BootstrapMethods))
        parser_reject(p, "Missing BootstrapMethods attribute");
    return !p->failed;
}
