/* crc.h: the two CRCs of java.util.zip. */
#ifndef VM_JDK_LEAVES_CRC_H
#define VM_JDK_LEAVES_CRC_H

#include "runtime/types.h"

/* As zlib's crc32, on any processor. */
uint32_t crc_ieee(uint32_t sum, const uint8_t *data, size_t size);

/* Inverts the sum neither before nor after. Needs cpu_has_crc32c. */
uint32_t crc_castagnoli(uint32_t sum, const uint8_t *data, size_t size);

#endif
