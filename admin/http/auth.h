/* auth.h: the bearer tokens, which live in the data directory. */
#ifndef ADMIN_HTTP_AUTH_H
#define ADMIN_HTTP_AUTH_H

#include "admin/support/data_dir.h"

/* Each role may do all that the one before it may. */
typedef enum { ROLE_NONE, ROLE_METRICS, ROLE_VIEWER, ROLE_ADMIN, ROLE_COUNT } TokenRole;

/* For example "admin", whose token is in admin.token. */
const char *role_name(TokenRole role);

typedef struct {
    char text[256]; /* Padded with zeros. */
} Token;

typedef struct {
    Token of[ROLE_COUNT];
} Tokens;

/* Reads the tokens, and makes any that is missing. Waits for the disk. */
bool tokens_load(Tokens *tokens, const DataDir *dir, AtollError *error);

/* The role of whoever sent this Authorization header, which may be NULL. Compares in constant
 * time. */
TokenRole tokens_role(const Tokens *tokens, const char *authorization);

#endif
