/* ticker.h: the threads that wait to be told to sample themselves, by ATTENTION_SAMPLE.
 *
 * A thread asks for each tick anew, so one that sleeps costs nothing. The ticks are the
 * scheduler's, which come anyway while a thread runs: a timer of their own would cost several times
 * as much as the samples. */
#ifndef VM_RUNTIME_TIMING_TICKER_H
#define VM_RUNTIME_TIMING_TICKER_H

#include "runtime/types.h"

/* Asks for the first tick from due_at on. Does nothing if t has asked already. */
void ticker_ask(Thread *t, int64_t due_at);

/* After this the ticker does not touch t. */
void ticker_cancel(Thread *t);

/* For the scheduler. */
void ticker_tick(int64_t now);

#endif
