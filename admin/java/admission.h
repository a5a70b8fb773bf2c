/* admission.h: decides whether the server may run a command for a client, and makes a spec of it.
 * Event loop only. */
#ifndef ADMIN_JAVA_ADMISSION_H
#define ADMIN_JAVA_ADMISSION_H

#include "admin/http/auth.h"
#include "admin/java/protocol.h"
#include "admin/supervisor/caller.h"

#include <jansson.h>

/* What the server is, to be compared with each client. */
typedef struct {
    const Tokens *tokens;
    bool has_standing;
    Standing standing;
    FileIdentity executable;
    const AtollJdks *jdks;
    FileIdentity libraries[ATOLL_RELEASE_COUNT]; /* Of those. */
    uint32_t umask;
    uint32_t open_files;
} Admission;

/* tokens and jdks must outlive it. Waits for the disk. */
void admission_init(Admission *admission, const Tokens *tokens, const AtollJdks *jdks);

/* Whether the program would have the rights and the surroundings that it would have in the client,
 * whose process id the kernel has given. If so, completes the request's command. */
bool admission_check(const Admission *admission, CommandRequest *request, pid_t client,
                     AtollError *error);

/* Whether the server has the JDKs that the client was told to use. */
bool admission_jdks(const Admission *admission, const CommandRequest *request, CallerJdks *jdks,
                    AtollError *error);

/* A new normal spec (admin/supervisor/spec.h) for a request that has passed; or NULL. */
json_t *admission_spec(const CommandRequest *request, const JdkMenu *menu, AtollError *error);

#endif
