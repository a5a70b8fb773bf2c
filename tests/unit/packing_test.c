#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "classes/packing.h"

/* At 0, 11, 16 and 20. */
static const char strings[] = "compact-cp\0(L;)\0a/b\0C";

#define FILE_START "\xca\xfe\xba\xbe\0\0\0\x3d\0\x03"
static const char whole[] = FILE_START "\1\0\3a/b"
                                       "\1\0\x09(La/b/C;)"
                                       "rest";
static const char packed[] = "\xfa\xfa\xfe\xca"
                             "\0\0\0\0\0\0\0\0"
                             "\x20\0\0\0\0\0\0\0"
                             "\0\0\0\0"
                             "\xff\xff\xff\xff"
                             "\1" FILE_START "\x17\xb0"
                             "\x19\xab\xa2\xb0\xb4"
                             "rest";

static uint8_t *undo(const void *bytes, uint32_t length)
{
    return packing_undo((Bytes){bytes, length}, (Bytes){(const uint8_t *)strings, sizeof strings},
                        sizeof whole - 1);
}

Test(packing, shared_strings_are_put_back)
{
    uint8_t *file = undo(packed, sizeof packed - 1);
    cr_assert_not_null(file);
    cr_expect_arr_eq(file, whole, sizeof whole - 1);
    free(file);
}

/* Each copy has no byte to spare, so that the sanitizers see any read past it. */
Test(packing, a_resource_that_is_cut_short_is_refused)
{
    for (uint32_t length = 1; length < sizeof packed - 1; length++) {
        void *part = malloc(length);
        cr_assert_not_null(part);
        cr_expect_null(undo(memcpy(part, packed, length), length));
        free(part);
    }
}

Test(packing, a_string_outside_the_table_is_refused)
{
    char damaged[sizeof packed];
    memcpy(damaged, packed, sizeof packed);
    *(char *)memchr(damaged, '\xb4', sizeof damaged) = '\xbf';
    cr_expect_null(undo(damaged, sizeof damaged - 1));
}
