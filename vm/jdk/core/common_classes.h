/* common_classes.h: the classes of java.base that many programs use, and a warm template holds.
 *
 * They are the classes behind the launcher, jars, files, sockets, collections, streams, regular
 * expressions, formatting and time. A name that this JDK lacks is skipped. */
#ifndef VM_JDK_CORE_COMMON_CLASSES_H
#define VM_JDK_CORE_COMMON_CLASSES_H

typedef struct {
    const char *package; /* NULL ends a list. */
    /* Separated by spaces. A star after a name adds the rest of that class's nest. */
    const char *names;
} ClassNames;

/* Initialised in the template: their initialisers read no property, no locale and nothing outside
 * the heap. */
extern const ClassNames classes_to_initialize[];
extern const ClassNames classes_to_initialize_up_to_21[];
extern const ClassNames classes_to_initialize_from_21[];

/* Only linked in the template. Each isolate runs their initialisers, if they have any. */
extern const ClassNames classes_to_link[];

#endif
