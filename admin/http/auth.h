/* auth.h: the two bearer tokens, which live in the data directory. */
#ifndef ADMIN_HTTP_AUTH_H
#define ADMIN_HTTP_AUTH_H

#include "admin/support/data_dir.h"

typedef enum { ROLE_NONE, ROLE_VIEWER, ROLE_ADMIN } Role;

typedef struct {
    char text[256]; /* Padded with zeros. */
} Token;

typedef struct {
    Token admin;
    Token viewer;
} Tokens;

/* Reads the tokens, and makes any that is missing. Waits for the disk. */
bool tokens_load(Tokens *tokens, const DataDir *dir, AtollError *error);

/* Who sent this Authorization header, which may be NULL. Its time tells nothing of the tokens. */
Role tokens_role(const Tokens *tokens, const char *authorization);

#endif
