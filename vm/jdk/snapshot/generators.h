/* generators.h: the random generators of the class library, which each copy seeds anew. */
#ifndef VM_JDK_SNAPSHOT_GENERATORS_H
#define VM_JDK_SNAPSHOT_GENERATORS_H

#include "runtime/library_snapshots.h"

/* The field that the VM adds to a generator's class, or NULL; see runtime/library_snapshots.h. */
const char *generators_added_field(const char *class_name);

/* For the instances of exactly this class of the image, and for its state; or NULL. */
Transcription *generators_of_instance(const Class *cls);
Transcription *generators_of_state(const Class *cls);

/* ThreadLocalRandom keeps its state in each Thread. */
void generators_transcribe_thread(Scribe *scribe, Object *thread);

#endif
