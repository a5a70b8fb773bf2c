/* rations.h: shares out what the kernel limits for the whole process: threads, mappings and
 * addresses.
 *
 * While there is plenty, whoever asks is served, so one program can have most. Once little is left,
 * an isolate gets more only while what it holds is small beside that remainder. So greedy isolates
 * are refused first, each further greedy isolate gets less than the one before, and a modest
 * isolate still finds enough. Threads and file mappings are judged apart, and files are refused
 * sooner.
 *
 * Any thread may call these. A refusal is reported through notice_met. A foreground isolate is
 * never refused. */
#ifndef VM_RUNTIME_RESOURCES_RATIONS_H
#define VM_RUNTIME_RESOURCES_RATIONS_H

#include "runtime/isolate.h"

void rations_init(AtollBounds bounds);

/* Whether an isolate that already has this many threads, or mappings, may have one more. */
bool rations_allow_thread(Isolate *isolate, uint32_t threads);
bool rations_allow_mapping(Isolate *isolate, uint32_t mappings);

/* Whether an isolate with held_bytes of address space for mapped files may reserve more_bytes. */
bool rations_allow_addresses(Isolate *isolate, size_t held_bytes, size_t more_bytes);

/* Note a change in what one isolate holds. */
void rations_count_threads(uint32_t before, uint32_t after);
void rations_count_mappings(int64_t mappings, int64_t address_bytes);

#endif
