/* backup.h: `atoll backup`: reads the data directory itself, so it needs no server and puts no load
 * on a running one. */
#ifndef SERVER_CLIENT_BACKUP_H
#define SERVER_CLIENT_BACKUP_H

#include "server/arguments/command.h"

CommandMain command_backup;

#endif
