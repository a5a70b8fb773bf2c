/* processor.h: the little that portable code needs to know about the processor.
 *
 *   PROCESSOR_JAVA_NAME     os.arch
 *   PROCESSOR_DEBIAN_NAME   as in the names of Debian's packages and JDK folders
 *   PROCESSOR_TRIPLET       as in the names of library folders
 *   PROCESSOR_ELF_MACHINE   as in the headers of libraries; needs elf.h
 *   processor_relax()       for each turn of a loop that waits for another thread
 *   processor_ticks()       a counter that is quick to read, and runs at a rate of its own
 *   processor_acquire()     makes the volatile load before it one that acquires
 *   processor_release()     makes the store after it one that releases
 *
 * The last two hold back only the processor, so the caller must keep the C compiler from moving
 * accesses past them. They are for the interpreter and Unsafe, where every access is in a step of
 * its own. Other code uses C's atomics. */
#ifndef VM_OS_PROCESSOR_H
#define VM_OS_PROCESSOR_H

#include "os/arch.h"

#include ARCH_HEADER(processor.h)

#endif
