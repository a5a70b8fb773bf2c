/* process_tree.h: killing a process together with all that it has started.
 *
 * Descendants are found even if they have left for a group of their own, as `timeout` and `setsid`
 * do. A descendant is missed only if it has also lost its parent. The id passed in must be that of
 * a child that has not been reaped. */
#ifndef BASE_PROCESS_TREE_H
#define BASE_PROCESS_TREE_H

#include <sys/types.h>

void process_kill_tree(pid_t pid);

/* The same for each member of the leader's group. Call it before process_kill_tree on a member,
 * which can make the kernel hang up on the others. */
void process_kill_group(pid_t leader);

/* The same for each member of the session of a leader that has ended. A caller that is process 1
 * inherits them, and so this then waits a moment to reap them. */
void process_kill_session(pid_t leader);

#endif
