/* common_classes.h: the classes of java.base that many programs use, and a warm template holds.
 *
 * They are those of the launcher, jars, files, sockets, collections, streams, regular expressions,
 * formatting and time. A name that this JDK lacks is passed over. */
#ifndef VM_JDK_CORE_COMMON_CLASSES_H
#define VM_JDK_CORE_COMMON_CLASSES_H

typedef struct {
    const char *package; /* NULL ends a list. */
    const char *names;   /* With spaces between. A star after a name adds the rest of its nest. */
} ClassNames;

/* Their initialisers read no property, no locale and nothing outside the heap. */
extern const ClassNames classes_to_initialize[];

/* Each isolate runs their initialisers, if they have any. */
extern const ClassNames classes_to_link[];

#endif
