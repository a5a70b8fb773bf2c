/* Leaves for the loops under String. A string's bytes are Latin-1 or UTF-16: elements with a shift
 * of 0 or 1. */
#include "jdk/leaves/leaves.h"
#include "jdk/leaves/polynomial.h"
#include "os/arch.h"

#include ARCH_HEADER(scan.h)

enum { LATIN1, UTF16, BEYOND_LATIN1 = 0xff00, BEYOND_ASCII = 0xff80 };

/* As leaf_span, for elements that are kept in a byte array. */
static inline void *text_span(const Thread *t, Ref bytes, int64_t first, int64_t count,
                              unsigned shift)
{
    return leaf_span(t, bytes, first * (1 << shift), count * (1 << shift), 0);
}

static inline uint16_t element_at(const void *text, size_t index, unsigned shift)
{
    return shift ? ((const uint16_t *)text)[index] : ((const uint8_t *)text)[index];
}

/* ---- Comparing and hashing ---- */

static int64_t equals(Thread *t, Ref a, Ref b)
{
    if (UNLIKELY(!a || !b))
        return LEAF_DECLINED;
    size_t size = array_length(leaf_object(t, a));
    if (size != (size_t)array_length(leaf_object(t, b)))
        return false;
    if (UNLIKELY(size > LEAF_MAX_BYTES))
        return LEAF_DECLINED;
    return scan_equal(ARRAY_DATA(leaf_object(t, a), char), ARRAY_DATA(leaf_object(t, b), char),
                      size);
}

static inline int64_t compare(const Thread *t, Ref a, Ref b, unsigned shift)
{
    int32_t a_count = leaf_length(t, a) >> shift;
    int32_t b_count = leaf_length(t, b) >> shift;
    int32_t count = a_count < b_count ? a_count : b_count;
    if (UNLIKELY((uint32_t)count > LEAF_MAX_BYTES))
        return LEAF_DECLINED;
    const char *left = ARRAY_DATA(leaf_object(t, a), char);
    const char *right = ARRAY_DATA(leaf_object(t, b), char);
    size_t at = scan_mismatch(left, right, (size_t)count << shift) >> shift;
    return at < (size_t)count ? element_at(left, at, shift) - element_at(right, at, shift)
                              : a_count - b_count;
}

static int64_t compare_latin1(Thread *t, Ref a, Ref b)
{
    return compare(t, a, b, LATIN1);
}

static int64_t compare_utf16(Thread *t, Ref a, Ref b)
{
    return compare(t, a, b, UTF16);
}

static int64_t hash_latin1(Thread *t, Ref bytes)
{
    int32_t count = leaf_length(t, bytes);
    const uint8_t *text = text_span(t, bytes, 0, count, LATIN1);
    return text ? (int32_t)polynomial_of_latin1(0, text, count) : LEAF_DECLINED;
}

static int64_t hash_utf16(Thread *t, Ref bytes)
{
    int32_t count = leaf_length(t, bytes) >> UTF16;
    const uint16_t *text = text_span(t, bytes, 0, count, UTF16);
    return text ? (int32_t)polynomial_of_chars(0, text, count) : LEAF_DECLINED;
}

/* ---- Searching ---- */

static inline int64_t find_element(const Thread *t, Ref bytes, int32_t value, int32_t from,
                                   int32_t end, unsigned shift)
{
    int64_t count = (int64_t)end - from;
    const void *text = text_span(t, bytes, from, count, shift);
    if (!text || (uint32_t)value >> (8 << shift))
        return LEAF_DECLINED;
    int64_t at = (int64_t)scan_find(text, count, (uint16_t)value, shift);
    return at < count ? from + at : -1;
}

static int64_t find_byte(Thread *t, Ref bytes, int32_t value, int32_t from, int32_t end)
{
    return find_element(t, bytes, value, from, end, LATIN1);
}

static int64_t find_char(Thread *t, Ref bytes, int32_t value, int32_t from, int32_t end)
{
    return find_element(t, bytes, value, from, end, UTF16);
}

/* Only places where both the pattern's first and last element match are compared in full. Some
 * texts have many such places, so the leaf declines once it has compared LEAF_MAX_BYTES. */
static inline int64_t find_text(const Thread *t, Ref bytes, int32_t end, Ref wanted, int32_t length,
                                int32_t from, unsigned shift)
{
    int64_t count = (int64_t)end - from;
    const char *text = text_span(t, bytes, from, count, shift);
    const char *pattern = text_span(t, wanted, 0, length, shift);
    if (!text || !pattern || !length)
        return LEAF_DECLINED;
    uint16_t first = element_at(pattern, 0, shift);
    uint16_t last = element_at(pattern, length - 1, shift);
    size_t size = (size_t)length << shift;
    size_t last_offset = size - (1 << shift);
    size_t compared = 0;
    int64_t last_start = (count - length) * (1 << shift);
    for (int64_t at = 0; at <= last_start; at += BLOCK_BYTES) {
        unsigned places = scan_matches(text + at, first, shift) &
                          scan_matches(text + at + last_offset, last, shift);
        for (; places; places &= places - 1) {
            int64_t start = at + __builtin_ctz(places);
            if (start > last_start)
                return -1;
            size_t same = scan_mismatch(text + start, pattern, size);
            if (same == size)
                return from + (start >> shift);
            if ((compared += same) > LEAF_MAX_BYTES)
                return LEAF_DECLINED;
        }
    }
    return -1;
}

static int64_t find_latin1(Thread *t, Ref bytes, int32_t end, Ref wanted, int32_t length,
                           int32_t from)
{
    return find_text(t, bytes, end, wanted, length, from, LATIN1);
}

static int64_t find_utf16(Thread *t, Ref bytes, int32_t end, Ref wanted, int32_t length,
                          int32_t from)
{
    return find_text(t, bytes, end, wanted, length, from, UTF16);
}

static int64_t has_negatives(Thread *t, Ref bytes, int32_t from, int32_t count)
{
    const uint8_t *text = leaf_span(t, bytes, from, count, 0);
    return text ? scan_negative(text, count) < (size_t)count : LEAF_DECLINED;
}

static int64_t count_positives(Thread *t, Ref bytes, int32_t from, int32_t count)
{
    const uint8_t *text = leaf_span(t, bytes, from, count, 0);
    return text ? (int64_t)scan_negative(text, count) : LEAF_DECLINED;
}

/* ---- Converting ---- */

static inline int64_t inflate(uint16_t *out, const uint8_t *in, int32_t count)
{
    if (!in || !out)
        return LEAF_DECLINED;
    scan_widen(out, in, count);
    return 0;
}

static int64_t inflate_to_chars(Thread *t, Ref source, int32_t from, Ref target, int32_t to,
                                int32_t count)
{
    return inflate(leaf_span(t, target, to, count, 1), leaf_span(t, source, from, count, 0), count);
}

static int64_t inflate_to_utf16(Thread *t, Ref source, int32_t from, Ref target, int32_t to,
                                int32_t count)
{
    if (source == target)
        return LEAF_DECLINED;
    return inflate(text_span(t, target, to, count, UTF16), leaf_span(t, source, from, count, 0),
                   count);
}

static int64_t decode_ascii(Thread *t, Ref source, int32_t from, Ref target, int32_t to,
                            int32_t count)
{
    const uint8_t *in = leaf_span(t, source, from, count, 0);
    uint16_t *out = leaf_span(t, target, to, count, 1);
    if (!in || !out)
        return LEAF_DECLINED;
    size_t done = scan_negative(in, count);
    scan_widen(out, in, done);
    return (int64_t)done;
}

/* Stops at the first char with any of the bits in beyond, and returns how many came before it. */
static inline int64_t encode(uint8_t *out, const uint16_t *in, int32_t count, uint16_t beyond)
{
    if (!in || !out)
        return LEAF_DECLINED;
    size_t done = scan_bits(in, count, beyond);
    scan_narrow(out, in, done);
    return (int64_t)done;
}

static int64_t encode_ascii(Thread *t, Ref source, int32_t from, Ref target, int32_t to,
                            int32_t count)
{
    return encode(leaf_span(t, target, to, count, 0), leaf_span(t, source, from, count, 1), count,
                  BEYOND_ASCII);
}

static int64_t encode_chars(Thread *t, Ref source, int32_t from, Ref target, int32_t to,
                            int32_t count)
{
    return encode(leaf_span(t, target, to, count, 0), leaf_span(t, source, from, count, 1), count,
                  BEYOND_LATIN1);
}

static int64_t encode_utf16(Thread *t, Ref source, int32_t from, Ref target, int32_t to,
                            int32_t count)
{
    if (source == target)
        return LEAF_DECLINED;
    return encode(leaf_span(t, target, to, count, 0), text_span(t, source, from, count, UTF16),
                  count, BEYOND_LATIN1);
}

/* Compressing is the same as encoding, but what it returns unless every char fits differs between
 * updates. The method itself then copies the same chars again. */
static int64_t compress_chars(Thread *t, Ref source, int32_t from, Ref target, int32_t to,
                              int32_t count)
{
    int64_t done = encode_chars(t, source, from, target, to, count);
    return done == count ? done : LEAF_DECLINED;
}

static int64_t compress_utf16(Thread *t, Ref source, int32_t from, Ref target, int32_t to,
                              int32_t count)
{
    int64_t done = encode_utf16(t, source, from, target, to, count);
    return done == count ? done : LEAF_DECLINED;
}

static int64_t get_chars(Thread *t, Ref source, int32_t from, int32_t end, Ref target, int32_t to)
{
    int64_t count = (int64_t)end - from;
    const uint16_t *in = text_span(t, source, from, count, UTF16);
    uint16_t *out = leaf_span(t, target, to, count, 1);
    if (!in || !out)
        return LEAF_DECLINED;
    memcpy(out, in, count * sizeof *out);
    return 0;
}

static const LeafMethod latin1_methods[] = {
    LEAF("equals([B[B)Z", equals, LEAF_READS),
    LEAF("compareTo([B[B)I", compare_latin1, LEAF_READS),
    LEAF("hashCode([B)I", hash_latin1, LEAF_READS),
    LEAF("indexOfChar([BIII)I", find_byte, LEAF_READS),
    LEAF("indexOf([BI[BII)I", find_latin1, LEAF_READS),
    LEAF("inflate([BI[CII)V", inflate_to_chars, LEAF_WRITES),
    LEAF("inflate([BI[BII)V", inflate_to_utf16, LEAF_WRITES),
};

static const LeafMethod utf16_methods[] = {
    LEAF("compareTo([B[B)I", compare_utf16, LEAF_READS),
    LEAF("hashCode([B)I", hash_utf16, LEAF_READS),
    LEAF("indexOfChar([BIII)I", find_char, LEAF_READS),
    LEAF("indexOfUnsafe([BI[BII)I", find_utf16, LEAF_READS),
    LEAF("compress([CI[BII)I", compress_chars, LEAF_WRITES),
    LEAF("compress([BI[BII)I", compress_utf16, LEAF_WRITES),
    LEAF("getChars([BII[CI)V", get_chars, LEAF_WRITES),
};

static const LeafMethod coding_methods[] = {
    LEAF("hasNegatives([BII)Z", has_negatives, LEAF_READS),
    LEAF("countPositives([BII)I", count_positives, LEAF_READS),
    LEAF("implEncodeISOArray([BI[BII)I", encode_utf16, LEAF_WRITES),
    LEAF("implEncodeAsciiArray([CI[BII)I", encode_ascii, LEAF_WRITES),
};

static const LeafMethod string_methods[] = {
    LEAF("decodeASCII([BI[CII)I", decode_ascii, LEAF_WRITES),
};

static const LeafMethod encoder_methods[] = {
    LEAF("implEncodeISOArray([CI[BII)I", encode_chars, LEAF_WRITES),
};

const LeafClass string_leaves[] = {
    LEAF_CLASS("java/lang/StringLatin1", latin1_methods, NULL),
    LEAF_CLASS("java/lang/StringUTF16", utf16_methods, NULL),
    LEAF_CLASS("java/lang/StringCoding", coding_methods, NULL),
    LEAF_CLASS(JDK_STRING, string_methods, NULL),
    LEAF_CLASS("sun/nio/cs/ISO_8859_1$Encoder", encoder_methods, NULL),
    {0},
};
