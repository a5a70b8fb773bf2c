/* trampolines.h: ways into the VM, for foreign code, that C cannot express. */
#ifndef VM_OS_TRAMPOLINES_H
#define VM_OS_TRAMPOLINES_H

/* From now on every dlopen in the process opens what redirect returns for its path, which may be
 * NULL. The dynamic linker still sees the true caller, and so searches that library's folders. */
void trampoline_redirect_dlopen(const char *(*redirect)(const char *path));

#define TRAMPOLINE_COUNT 512

/* A function of any type that only calls handler with the number, which is below TRAMPOLINE_COUNT.
 * All of them use the handler that was given last. */
typedef void TrampolineFunction(void);
TrampolineFunction *trampoline_numbered(unsigned number, void (*handler)(unsigned number));

#endif
