/* protocol.h: what `atoll java` and the server say to each other.
 *
 * The client connects to a Unix socket and sends one request, with the isolate's end of the line
 * (base/caller_line.h). Notes may follow. The server sends one outcome, and kills the isolate if
 * the client hangs up before that. Any thread may call these. */
#ifndef ADMIN_JAVA_PROTOCOL_H
#define ADMIN_JAVA_PROTOCOL_H

#include "base/standing.h"
#include "cell/forms.h"

#include <sys/socket.h>
#include <sys/un.h>

/* In the data directory. */
#define COMMAND_SOCKET "java.sock"

/* This and CommandOutcome are the same in every version, so that any two can tell that they differ.
 */
typedef struct {
    uint32_t dialect;
    uint32_t size; /* Of the request that follows. */
} CommandHead;

enum { COMMAND_MOST_BYTES = 16 << 20 };

/* Zero for no file. */
typedef struct {
    uint64_t device;
    uint64_t inode;
} FileIdentity;

/* Any JDK of that release; or, if that is 0, the one with that class library. */
typedef struct {
    int32_t release;
    FileIdentity library;
} JdkName;

typedef struct {
    const char *token;
    Standing standing;
    FileIdentity executable;
    /* Those that the client was told to use, the default first. The rest are all zero. */
    JdkName jdks[ATOLL_RELEASE_COUNT + 1];
    int32_t release;       /* It wants only that one of them; or 0. */
    bool takes_any_jdk;    /* The server's others may follow them. */
    FileIdentity home_jdk; /* The one to which command.java_home has links. */
    /* The client will not run the program itself. It accepts another build, and other bounds. */
    bool insists;
    bool is_shared;     /* It needs no process of its own. */
    bool replaces;      /* Whatever has its name. */
    const char *fields; /* More of the spec, as JSON. */
    AtollSpec command;  /* As for caller_new. */
} CommandRequest;

typedef enum {
    NOTE_SIGNAL, /* One that the program has asked for. */
    NOTE_PAUSE,  /* The client is about to be stopped by job control. */
    NOTE_RESUME,
} CommandNoteKind;

typedef struct {
    uint8_t kind;
    uint8_t signal;
} CommandNote;

typedef enum {
    OUTCOME_ENDED,
    OUTCOME_REFUSED, /* Nothing has run. */
    OUTCOME_CLOSING, /* Likewise, because the server is shutting down. */
} CommandOutcomeKind;

typedef struct {
    uint32_t kind;
    int32_t status;
    char reason[4096]; /* Empty if the program has ended by itself. */
} CommandOutcome;

/* Equal for builds that lay out a request alike. */
uint32_t command_dialect(void);

void form_command(Wire *wire, CommandRequest *request);

/* Of the file at folder/name; and of the class library of the JDK in that folder. */
FileIdentity file_identity(const char *folder, const char *name);
FileIdentity jdk_identity(const char *jdk_dir);

static inline bool is_same_file(FileIdentity a, FileIdentity b)
{
    return a.device == b.device && a.inode == b.inode;
}

typedef struct {
    struct sockaddr_un name;
    uint32_t size;
    int folder; /* Unless -1, the name is valid until this is closed. */
} CommandAddress;

/* The socket in a data directory, however long its path; and an abstract one, for clients that know
 * only the server's URL. */
CommandAddress command_address_in(const char *data_dir);
CommandAddress command_address_of(const char *url);
void command_address_free(CommandAddress *address);

#endif
