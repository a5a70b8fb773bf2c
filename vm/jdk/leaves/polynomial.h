/* polynomial.h: the hash of strings and arrays, h = 31 * h + element. */
#ifndef VM_JDK_LEAVES_POLYNOMIAL_H
#define VM_JDK_LEAVES_POLYNOMIAL_H

#include "runtime/types.h"

uint32_t polynomial_of_latin1(uint32_t hash, const uint8_t *elements, size_t count);
uint32_t polynomial_of_bytes(uint32_t hash, const int8_t *elements, size_t count);
uint32_t polynomial_of_chars(uint32_t hash, const uint16_t *elements, size_t count);
uint32_t polynomial_of_ints(uint32_t hash, const int32_t *elements, size_t count);

#endif
