/* packing.h: the two ways in which jlink compresses the resources of an image. */
#ifndef VM_CLASSES_PACKING_H
#define VM_CLASSES_PACKING_H

#include "classfile/classfile.h"

/* Restores a class file of `size` bytes, in memory from malloc. strings is the image's string
 * table, whose last byte is zero. NULL if the resource is damaged, or if out of memory. */
uint8_t *packing_undo(Bytes packed, Bytes strings, uint32_t size);

#endif
