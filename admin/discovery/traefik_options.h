/* traefik_options.h: the options of Traefik that labels may set.
 *
 * Traefik rejects a provider's whole configuration for one option that it does not know, or one
 * value of the wrong type. So only these get through, which every Traefik 3 has. */
#ifndef ADMIN_DISCOVERY_TRAEFIK_OPTIONS_H
#define ADMIN_DISCOVERY_TRAEFIK_OPTIONS_H

#include <stddef.h>

typedef enum {
    TRAEFIK_TEXT,
    TRAEFIK_LIST, /* With commas between. */
    TRAEFIK_FLAG,
    TRAEFIK_SECTION, /* A flag that stands for a section with no options. */
    TRAEFIK_NUMBER,
    TRAEFIK_DURATION,
    TRAEFIK_PORT,
    TRAEFIK_SCHEME,
} TraefikType;

/* The options of one type in one section. A star stands for any name, and [] for an index. */
typedef struct {
    const char *section;
    TraefikType type;
    const char *names; /* With spaces between. */
} TraefikOptions;

extern const TraefikOptions traefik_options[];
extern const size_t traefik_option_count;

#endif
