/* Leaves for the checksums of java.util.zip, over arrays. */
#include <zlib.h>

#include "jdk/leaves/cpu.h"
#include "jdk/leaves/crc.h"
#include "jdk/leaves/leaves.h"

static int64_t crc_of_byte(UNUSED Thread *t, int32_t sum, int32_t byte)
{
    return (int32_t)crc_ieee(sum, &(uint8_t){(uint8_t)byte}, 1);
}

static int64_t crc_of_array(Thread *t, int32_t sum, Ref array, int32_t from, int32_t size)
{
    const uint8_t *data = leaf_span(t, array, from, size, 0);
    return data ? (int32_t)crc_ieee(sum, data, size) : LEAF_DECLINED;
}

static int64_t castagnoli_of_array(Thread *t, int32_t sum, Ref array, int32_t from, int32_t end)
{
    const uint8_t *data = leaf_span(t, array, from, (int64_t)end - from, 0);
    return data ? (int32_t)crc_castagnoli(sum, data, end - from) : LEAF_DECLINED;
}

static int64_t adler_of_array(Thread *t, int32_t sum, Ref array, int32_t from, int32_t size)
{
    const uint8_t *data = leaf_span(t, array, from, size, 0);
    return data ? (int32_t)adler32((uint32_t)sum, data, size) : LEAF_DECLINED;
}

static const LeafMethod crc_methods[] = {
    LEAF("update(II)I", crc_of_byte, LEAF_TOTAL),
    LEAF("updateBytes0(I[BII)I", crc_of_array, LEAF_READS),
};

static const LeafMethod castagnoli_methods[] = {
    LEAF("updateBytes(I[BII)I", castagnoli_of_array, LEAF_READS),
};

static const LeafMethod adler_methods[] = {
    LEAF("updateBytes(I[BII)I", adler_of_array, LEAF_READS),
};

const LeafClass checksum_leaves[] = {
    LEAF_CLASS("java/util/zip/CRC32", crc_methods, NULL),
    LEAF_CLASS("java/util/zip/CRC32C", castagnoli_methods, cpu_has_crc32c),
    LEAF_CLASS("java/util/zip/Adler32", adler_methods, NULL),
    {0},
};
