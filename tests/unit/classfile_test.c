#include <criterion/criterion.h>

#include "classfile/attribute.h"
#include "classfile/opcode.h"

#define LENGTH_AT(bci, ...) \
    opcode_length((const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}), bci)

Test(opcode, lengths_stop_at_the_end_of_the_code)
{
    cr_expect_eq(LENGTH_AT(0, OP_sipush, 0, 0), 3);
    cr_expect_eq(LENGTH_AT(0, OP_sipush, 0), 0);
    cr_expect_eq(LENGTH_AT(1, OP_nop), 0);
    cr_expect_eq(LENGTH_AT(0, 0xca), 0);
    cr_expect_eq(LENGTH_AT(0, OP_wide), 0);
    cr_expect_eq(LENGTH_AT(0, OP_wide, OP_ret, 0, 0), 4);
    cr_expect_eq(LENGTH_AT(0, OP_wide, OP_iinc, 0, 0, 0, 0), 6);
    cr_expect_eq(LENGTH_AT(0, OP_wide, OP_bipush, 0, 0), 0);
}

Test(opcode, switch_sizes_do_not_wrap)
{
    cr_expect_eq(LENGTH_AT(3, 0, 0, 0, OP_lookupswitch, 0, 0, 0, 0, 0, 0, 0, 0), 9);
    cr_expect_eq(LENGTH_AT(3, 0, 0, 0, OP_lookupswitch, 0, 0, 0, 0, 0x20, 0, 0, 0), 0);
    cr_expect_eq(
        LENGTH_AT(3, 0, 0, 0, OP_tableswitch, 0, 0, 0, 0, 0x80, 0, 0, 0, 0x7f, 0xff, 0xff, 0xff),
        0);
}

enum { ANNOTATIONS = 1, LINES, OTHER, WANTED, POOL_SIZE };

static const uint8_t tags[POOL_SIZE] = {0, CONSTANT_UTF8, CONSTANT_UTF8, CONSTANT_UTF8,
                                        CONSTANT_UTF8};
static const char text[][32] = {
    [ANNOTATIONS] = "RuntimeVisibleAnnotations",
    [LINES] = "LineNumberTable",
    [OTHER] = "LOther;",
    [WANTED] = "LWanted;",
};
static const Constant constants[POOL_SIZE] = {{0}, {32}, {64}, {96}, {128}};
static const ClassFile file = {.major = 61,
                               .constant_count = POOL_SIZE,
                               .tags = tags,
                               .constants = constants,
                               .text = (const char *)text};

Test(attribute, an_annotation_is_found_past_nested_values)
{
    /* @Other(x = {@Wanted(y = E.F), 1}) @Wanted */
    uint8_t table[] = {0,   1, 0, ANNOTATIONS, 0, 0,   0,   30, 0,      2,      0, OTHER, 0,
                       1,   0, 1, '[',         0, 2,   '@', 0,  WANTED, 0,      1, 0,     1,
                       'e', 0, 1, 0,           1, 'I', 0,   1,  0,      WANTED, 0, 0};
    cr_expect(attribute_has_annotation(&file, table, "LOther;"));
    cr_expect(attribute_has_annotation(&file, table, "LWanted;"));
    cr_expect_not(attribute_has_annotation(&file, table, "LAbsent;"));

    ClassFile early = file;
    early.major = 48;
    cr_expect_not(attribute_has_annotation(&early, table, "LOther;"));

    /* Cut short anywhere before the last annotation's type, it shows only the nested one. */
    for (table[7] = 0; table[7] < 28; table[7]++)
        cr_expect_not(attribute_has_annotation(&file, table, "LWanted;"), "at %d", table[7]);
}

Test(attribute, lines_may_be_unsorted_and_in_several_tables)
{
    const uint8_t table[] = {0, 2, 0,  LINES, 0,     0, 0, 10, 0, 2, 0, 9, 0, 30, 0,
                             2, 0, 10, 0,     LINES, 0, 0, 0,  6, 0, 1, 0, 5, 0,  20};
    MethodInfo method = {.code_attributes = table};
    cr_expect_eq(attribute_line_number(&file, &method, 1), -1);
    cr_expect_eq(attribute_line_number(&file, &method, 4), 10);
    cr_expect_eq(attribute_line_number(&file, &method, 5), 20);
    cr_expect_eq(attribute_line_number(&file, &method, 100), 30);
    cr_expect_eq(attribute_line_number(&file, &(MethodInfo){0}, 0), -1);
}
