/* rehearsal.h: running Rehearsal.java before the method area is saved.
 *
 * What most programs use of the JDK is then parsed, linked and translated in the cache file, so
 * they need not copy its pages to publish that. Nothing else of the run is kept. */
#ifndef VM_HOST_CACHE_REHEARSAL_H
#define VM_HOST_CACHE_REHEARSAL_H

#include "host/template.h"

/* Runs it from a jar and from a folder. A failure only makes the file less useful. Waits. */
void rehearse(const Template *template);

#endif
