/* library_snapshots.h: what snapshots ask of the class library. vm/jdk/snapshot implements it.
 *
 * Unless noted, nothing here collects or throws. */
#ifndef VM_RUNTIME_LIBRARY_SNAPSHOTS_H
#define VM_RUNTIME_LIBRARY_SNAPSHOTS_H

#include "runtime/thread.h"

#include <sys/types.h>

/* ---- Random generators ----
 *
 * Copies must draw different numbers from a generator that was given no seed. So the classes of the
 * generators have an added field, the *origin*, which the translator has some methods keep. */

enum { ORIGIN_UNSEEDED = 2 };

typedef enum {
    ORIGIN_NO_STEP,
    ORIGIN_BEGIN,   /* A constructor that takes no seed sets it to ORIGIN_UNSEEDED. */
    ORIGIN_HALVE,   /* To set a seed halves it. */
    ORIGIN_PASS_ON, /* The result, a new generator, gets the receiver's. */
} OriginStep;

OriginStep library_origin_step(const Method *method);

/* ---- Objects ---- */

/* What each restored copy does to a place in its heap. */
typedef enum {
    RENEW_RANDOM,
    RENEW_NANOS,     /* A long on the scale of System.nanoTime that is past becomes the present. */
    RENEW_LOW_NANOS, /* The same on a scale that is lower by 2^63. */
    RENEW_MILLIS,    /* The same for System.currentTimeMillis. */
} Renewal;

/* Is told about the objects in a snapshot's own copy of the heap, which may also be written to. */
typedef struct Scribe Scribe;
struct Scribe {
    const Thread *view; /* Its heap_base is that of the copy. It has no class states. */
    /* The low bits of this word are the id of a class. */
    void (*class_id)(Scribe *scribe, const uint32_t *place);
    void (*renew)(Scribe *scribe, const void *place, size_t size, Renewal renewal);
    /* Whether a value is an address that will differ in each copy. */
    bool (*is_address)(const Scribe *scribe, uint64_t value);
    const char *obstacle; /* Set if the object cannot be captured. */
};

/* What to call for each instance of a class, and for its state; NULL for most. */
typedef void Transcription(Scribe *scribe, Object *object);
Transcription *library_instance_transcription(const Class *cls);
Transcription *library_state_transcription(const Class *cls);

/* ---- Threads ---- */

/* What is left to do of a thread's innermost frame. */
typedef enum {
    STAND_AGAIN,   /* Its instruction starts again, or it has no frame. */
    STAND_BLOCKED, /* The same, once the monitor that it wants is free. */
    STAND_SLEEP,
    STAND_PARK,
    STAND_WAIT,      /* In Object.wait, and in the monitor's queue. */
    STAND_WOKEN,     /* In Object.wait, and no longer there. */
    STAND_NOTIFIED,  /* The same after a notification. */
    STAND_CAPTURING, /* In the call that takes the snapshot. */
    STAND_NOWHERE,   /* It cannot be captured now. */
} Stand;

/* For a paused thread whose innermost frame is this native method's. */
Stand library_stand_in_native(const Thread *thread, const Method *native);

/* Whether the C code that has called a method can be taken up again when that returns. The caller
 * is a native method with these slots or, if that is NULL, the thread's body. `called` is NULL for
 * a thread that has no frames. */
bool library_resumes_call(const Thread *thread, const Method *native, const Slot *slots,
                          const Method *called);

/* The body of a restored thread, whose frames, locks and wait are in place. Runs Java code. */
void library_resume_thread(Thread *t, intptr_t stand);

/* For the first of them, before any other runs. May collect, and leave an exception pending. */
void library_resume_isolate(Thread *t);

/* ---- Files. These wait for the disk, and fail as their system calls do. ---- */

/* As the program would, with a path as it names it. */
int library_open_file(Thread *t, const char *path, int flags, mode_t mode);
int library_make_folder(Thread *t, const char *path, mode_t mode);
int library_make_link(Thread *t, const char *target, const char *path);
int library_remove_file(Thread *t, const char *path);
int library_set_file_mode(Thread *t, const char *path, mode_t mode);
int library_watch_file(Thread *t, int watcher, const char *path, uint32_t mask);
int library_bind_file(Thread *t, int socket, const char *path);

/* ---- CRaC's API. These run Java code. ---- */

/* NULL with nothing pending unless the name is one of its classes. */
const Class *library_load_snapshot_api(Thread *t, const char *name);

/* For a thread of the VM's own. False if the program has not used the API. Otherwise tells the
 * program's resources, calls capture_now of host/snapshot/capture.h, and tells them again. */
bool library_capture_through_api(Thread *t);

/* Whether this is the descriptor of a log of the VM's, which each run opens for itself. */
bool library_logs_to(const Isolate *isolate, int fd);

#endif
