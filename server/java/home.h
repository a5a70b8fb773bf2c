/* home.h: finds Atoll's JAVA_HOME, a folder with bin/java, bin/atoll, and links to all else in a
 * JDK. */
#ifndef SERVER_JAVA_HOME_H
#define SERVER_JAVA_HOME_H

#include <limits.h>
#include <stdbool.h>

typedef struct {
    char path[PATH_MAX]; /* Empty if there is none. */
    bool has_launcher;   /* This process is its bin/java, whose JDK is then the default. */
} JavaHome;

/* For bin/java, and for the atoll executable. */
void home_of_launcher(JavaHome *home);
void home_of_atoll(JavaHome *home);

#endif
