/* target.h: a ready program as discovery sees it, and the address at which to reach it.
 *
 * Nothing in this folder knows the supervisor or touches an isolate. Any thread may call. */
#ifndef ADMIN_DISCOVERY_TARGET_H
#define ADMIN_DISCOVERY_TARGET_H

#include "vm/atoll.h"

#include <jansson.h>
#include <netdb.h>

typedef struct {
    const char *id;
    const char *name; /* Or NULL. */
    int64_t first_id;
    const char *spec_text;
    json_t *spec;
    json_t *ports; /* As in an isolate's record. */
} DiscoveryTarget;

/* Who asks, and what for. */
typedef struct {
    char host[NI_MAXHOST]; /* This machine, for a listener on all addresses. */
    bool is_remote;        /* The asker cannot reach this machine's loopback addresses. */
    bool is_opt_in;        /* List only the programs whose labels ask for it. */
    const char *domain;    /* Follows the name in a default rule; or NULL. */
} DiscoveryQuery;

typedef struct {
    char text[NI_MAXHOST + sizeof "[]:65535"];
} TargetAddress;

/* Finds HOST:PORT for the listener that the program knows as `port`; for 0, for its main one. */
bool target_address(const DiscoveryTarget *target, const DiscoveryQuery *query, int port,
                    TargetAddress *address, AtollError *error);

/* Read a label's value. The first takes true and false in any letter case. */
bool label_parse_flag(const char *text, bool *flag, AtollError *error);
bool label_parse_port(const char *text, int *port, AtollError *error);

#endif
