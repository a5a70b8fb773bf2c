/* image.h: the JDK's lib/modules file, which is mapped once for the whole process. */
#ifndef VM_CLASSES_IMAGE_H
#define VM_CLASSES_IMAGE_H

#include <sys/stat.h>

#include "atoll.h"
#include "classfile/classfile.h"

/* Maps the image of the JDK in jdk_dir. The string jdk_dir must last as long as the process. */
bool image_open(const char *jdk_dir, AtollError *error);

const char *image_jdk_dir(void);
Bytes image_bytes(void);
const struct stat *image_status(void); /* As it was when it was mapped. */

/* Takes the image's pages out of the process. They come back from the page cache when touched. */
void image_give_back_pages(void);

/* Resources are numbered from 0 to below this. */
uint32_t image_resource_count(void);

typedef struct {
    uint32_t index;
    const char *module; /* Lives as long as the process. */
    Bytes bytes;        /* data is NULL if there is no such resource. */
} ImageResource;

/* In a compressed image, the first call for a class unpacks it for the life of the process. */
ImageResource image_find_class(const char *module, const char *name);

/* By an index that this image has given, in any process. */
ImageResource image_resource(uint32_t index);

#endif
