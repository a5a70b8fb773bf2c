/* The leaves that need only arrays, against plain loops, at every length and alignment around the
 * sizes where they change their ways. tests/java/intrinsics covers the rest. */
#include <criterion/criterion.h>
#include <zlib.h>

#include "jdk/leaves/leaves.h"
#include "jdk/leaves/x86_64/scan.h"

enum { MAX_LENGTH = 150, MAX_OFFSET = 17, LONG_ENOUGH = MAX_LENGTH + MAX_OFFSET };

static _Alignas(OBJECT_ALIGNMENT) char heap[4096];
static Thread thread = {.heap_base = heap};

/* Arrays lie at fixed places, and what follows each is not zero. */
static Ref array_at(int place, int32_t length, size_t size)
{
    Ref ref = 1 + (Ref)place * 128;
    Object *array = leaf_object(&thread, ref);
    FIELD(array, int32_t, ARRAY_LENGTH_OFFSET) = length;
    for (size_t i = 0; i < size + 64; i++)
        ARRAY_DATA(array, uint8_t)[i] = i < size ? (uint8_t)(i % 127) : (uint8_t)(0xf0 + place);
    return ref;
}

static uint8_t *bytes_of(Ref array)
{
    return ARRAY_DATA(leaf_object(&thread, array), uint8_t);
}

/* Fills the upper halves of the arguments with rubbish, as compiled code may. */
static int64_t call(const char *class_name, const char *name, const char *descriptor,
                    const uint32_t *arguments)
{
    typedef int64_t Function(Thread *, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);
    const Leaf *leaf = leaf_find(class_name, name, descriptor);
    cr_assert(leaf, "no leaf for %s", name);
    const uint64_t rubbish = UINT64_C(0xbad) << 32;
    return ((Function *)leaf->function)(&thread, rubbish | arguments[0], rubbish | arguments[1],
                                        rubbish | arguments[2], rubbish | arguments[3],
                                        rubbish | arguments[4]);
}

#define CALL(class_name, name, descriptor, ...) \
    call(class_name, name, descriptor, (const uint32_t[5]){__VA_ARGS__})
#define LATIN1(...) CALL("java/lang/StringLatin1", __VA_ARGS__)

Test(leaves, short_moves_overlap_either_way)
{
    for (size_t size = 0; size <= SCAN_SHORT_BYTES; size++) {
        for (size_t to = 0; to < 2 * MAX_OFFSET; to++) {
            char *actual = (char *)bytes_of(array_at(0, 0, LONG_ENOUGH));
            char *expected = (char *)bytes_of(array_at(1, 0, LONG_ENOUGH));
            scan_move_short(actual + to, actual + MAX_OFFSET, size);
            memmove(expected + to, expected + MAX_OFFSET, size);
            cr_assert_arr_eq(actual, expected, LONG_ENOUGH, "%zu bytes to %zu", size, to);
        }
    }
}

Test(leaves, comparisons_see_every_byte_and_none_beyond)
{
    for (int32_t length = 0; length < MAX_LENGTH; length++) {
        Ref a = array_at(0, length, length);
        Ref b = array_at(1, length, length);
        cr_assert_eq(LATIN1("equals", "([B[B)Z", a, b), true);
        cr_assert_eq(LATIN1("compareTo", "([B[B)I", a, b), 0);
        cr_assert_eq(CALL("java/lang/StringCoding", "hasNegatives", "([BII)Z", a, 0, length),
                     false);
        cr_assert_eq(LATIN1("indexOfChar", "([BIII)I", a, 0xf0, 0, length), -1);
        for (int32_t at = 0; at < length; at++) {
            bytes_of(b)[at] += 128;
            cr_assert_eq(LATIN1("equals", "([B[B)Z", a, b), false);
            cr_assert_eq(LATIN1("compareTo", "([B[B)I", a, b), -128);
            cr_assert_eq(LATIN1("indexOfChar", "([BIII)I", b, bytes_of(b)[at], 0, length), at);
            bytes_of(b)[at] -= 128;
        }
    }
}

Test(leaves, hashes_and_checksums_match_plain_loops)
{
    for (int32_t length = 0; length < 5 * MAX_LENGTH; length++) {
        Ref array = array_at(0, length, length);
        int32_t hash = 0;
        for (int32_t i = 0; i < length; i++)
            hash = (int32_t)(31U * hash + (bytes_of(array)[i] *= 3));
        cr_assert_eq(LATIN1("hashCode", "([B)I", array), hash);
        cr_assert_eq(CALL("java/util/zip/CRC32", "updateBytes0", "(I[BII)I", 7, array, 0, length),
                     (int32_t)crc32(7, bytes_of(array), length));
    }
}

Test(leaves, fill_stays_in_its_range)
{
    for (int32_t from = 0; from < MAX_OFFSET; from++) {
        for (int32_t end = from; end < MAX_LENGTH; end++) {
            Ref array = array_at(0, MAX_LENGTH, 0);
            uint16_t *chars = memset(bytes_of(array), 0, 2 * LONG_ENOUGH);
            cr_assert_eq(CALL("java/util/Arrays", "fill", "([CIIC)V", array, from, end, 0xabcd), 0);
            int wrong = 0;
            for (int32_t i = 0; i < LONG_ENOUGH; i++)
                wrong += chars[i] != (i >= from && i < end ? 0xabcd : 0);
            cr_assert_eq(wrong, 0, "from %d to %d", from, end);
        }
    }
}

Test(leaves, bad_ranges_are_declined_untouched)
{
    const int32_t ranges[][3] = {
        {-1, 0, 1},       {0, -1, 1}, {0, 0, -1},        {0, 0, 41},
        {40, 0, 1},       {0, 33, 8}, {INT32_MAX, 0, 2}, {0, INT32_MAX, INT32_MAX},
        {0, 0, INT32_MIN}};
    Ref bytes = array_at(0, 40, 40);
    Ref chars = array_at(1, 40, 80);
    char before[sizeof heap];
    memcpy(before, heap, sizeof heap);
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        cr_expect_eq(
            LATIN1("inflate", "([BI[CII)V", bytes, ranges[i][0], chars, ranges[i][1], ranges[i][2]),
            LEAF_DECLINED, "range %zu", i);
    cr_expect_eq(LATIN1("inflate", "([BI[CII)V", 0, 0, chars, 0, 0), LEAF_DECLINED);
    cr_expect_eq(LATIN1("compareTo", "([B[B)I", bytes, 0), LEAF_DECLINED);
    cr_expect_eq(LATIN1("hashCode", "([B)I", 0), LEAF_DECLINED);
    cr_expect_arr_eq(heap, before, sizeof heap);
}

Test(leaves, work_too_long_to_go_without_a_poll_is_declined)
{
    Ref array = array_at(0, LEAF_MAX_BYTES + 1, 0);
    cr_expect_eq(LATIN1("hashCode", "([B)I", array), LEAF_DECLINED);
    cr_expect_eq(CALL("java/util/Arrays", "fill", "([BB)V", array, 1), LEAF_DECLINED);
}
