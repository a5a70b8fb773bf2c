/* saved_class.h: a class in a manifest. Private to manifest.c and manifest_load.c. */
#ifndef VM_CLASSES_SAVED_CLASS_H
#define VM_CLASSES_SAVED_CLASS_H

#include <stdbool.h>
#include <stdint.h>

typedef enum { FORM_PRIMITIVE, FORM_STATE, FORM_ARRAY, FORM_IN_IMAGE, FORM_BYTES } ClassForm;

/* After this come the numbers of its interfaces, and for a hidden class its name. */
typedef struct {
    uint8_t form;
    bool is_prepared;
    bool is_shared;
    bool is_lambda;
    bool is_trusted;
    bool is_preview;
    uint16_t traits;
    uint32_t base; /* The number of its superclass or component, or a primitive type's kind. */
    uint32_t loader_key;
    uint32_t interface_count;
    uint32_t hash;
    uint32_t resource;  /* In the image. */
    uint32_t flat_size; /* Its block among the files has its flat file, and then its pool slots. */
    uint32_t block_size;
} SavedClass;

#endif
