/* commons.h: what the processes of one server know of one another: what each holds of the things
 * that are limited for them all, and the ids of their isolates.
 *
 * The figures lie in memory that the server and its cells share. Each process has a seat, writes
 * only its own figures, and reads the others' when it has to decide. A process that has joined
 * nothing is alone in a commons of its own. Any thread may call, and nothing here waits. */
#ifndef BASE_COMMONS_H
#define BASE_COMMONS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef enum {
    COMMON_MEMORY,  /* Bytes in use. */
    COMMON_LARGEST, /* The size of its largest isolate. */
    COMMON_PAGED,   /* Bytes in its hibernation files. */
    COMMON_THREADS,
    COMMON_KINDS,
} CommonKind;

enum { COMMONS_SEATS = 1 << 14 }; /* Seat 0 is the server's. */

/* These two come before any other call. The first is for the server, and returns the descriptor
 * for the second, or -1. Both set errno if they fail. */
int commons_found(void);
bool commons_join(int fd, uint32_t seat);

/* For the server, which must not call these on two threads at once. 0 if no seat is free. */
uint32_t commons_take_seat(void);
void commons_vacate(uint32_t seat);

/* The id of the server, which may be the caller. */
pid_t commons_server(void);

bool commons_has_others(void);

void commons_publish(CommonKind kind, int64_t figure);

/* Over all other processes. */
int64_t commons_sum(CommonKind kind);
int64_t commons_most(CommonKind kind);

/* Counts on for all processes. The first call begins at a random place. */
uint32_t commons_next_number(void);

/* Lists an id as alive since that time, until it is struck or its process has gone. Returns a place
 * for commons_strike; 0 if there was no room. */
uint32_t commons_enlist(int32_t id, int64_t since);
void commons_strike(uint32_t place);

/* Whether no other place has the id that this one has. Of two that enlist one id at once and then
 * ask, at most one is told so. */
bool commons_is_alone(uint32_t place);

/* The time of an id that is alive, or -1. */
int64_t commons_alive_since(int32_t id);

typedef enum {
    COMMON_REFUSAL, /* An isolate has been refused memory. */
    COMMON_PLEA,    /* A process has waited for the others to free some. */
    COMMON_EVENTS,
} CommonEvent;

/* In all processes, past ones included. The first returns the new count. */
uint64_t commons_count(CommonEvent event);
uint64_t commons_counted(CommonEvent event);

#endif
