/* arch.h: chooses the code for this processor.
 *
 * That code lies in folders named after the processor. A portable header in the folder above
 * declares what those folders define. Where it needs their constants or inline functions, it says
 * #include ARCH_HEADER(name.h), which reads that file from the subfolder.
 *
 * Portable code assumes only what the usual 64-bit processors share: little-endian order, unaligned
 * loads and stores, and 4 KiB pages. */
#ifndef VM_OS_ARCH_H
#define VM_OS_ARCH_H

#define ARCH_QUOTE(path) #path

/* clang-format off */
#ifdef __x86_64__
#define ARCH_HEADER(name) ARCH_QUOTE(x86_64/name)
#else
#error "Atoll has no code for this processor"
#endif
/* clang-format on */

#endif
