/* choice.h: which JDK a program gets. Any thread may call. */
#ifndef ADMIN_JDKS_CHOICE_H
#define ADMIN_JDKS_CHOICE_H

#include "admin/jdks/needs.h"

/* The releases that a program may be given, the default first. */
typedef struct {
    int releases[ATOLL_RELEASE_COUNT];
    size_t count;
} JdkMenu;

JdkMenu menu_of(const AtollJdks *jdks);
bool menu_has(const JdkMenu *menu, int release);

/* Does nothing if the menu has it. */
void menu_add(JdkMenu *menu, int release);

/* Such as "17 and 25". */
typedef struct {
    char text[ATOLL_RELEASE_COUNT * sizeof " and -2147483648"];
} MenuText;

MenuText menu_text(const JdkMenu *menu);

/* The default if that suits the program, or else the oldest that does. Otherwise 0, with an error
 * that names the release that it needs. `holder` and the menu end that sentence, as in "the server
 * has only". */
int choose_release(const JdkMenu *menu, const ProgramNeeds *needs, const char *holder,
                   AtollError *error);

#endif
