/* manners.h: the releases whose `java` has each of the manners in classfile/manners.h. */
#ifndef VM_JDK_MANNERS_H
#define VM_JDK_MANNERS_H

/* Fills in java_manners, once the release is known. */
void manners_adopt(void);

#endif
