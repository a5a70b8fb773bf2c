/* spec_names.h: the classes that the format checks and the verifier know by name (JVMS 4). */
#ifndef VM_JDK_SPEC_NAMES_H
#define VM_JDK_SPEC_NAMES_H

#define JDK_OBJECT "java/lang/Object"
#define JDK_STRING "java/lang/String"
#define JDK_CLASS "java/lang/Class"
#define JDK_THROWABLE "java/lang/Throwable"
#define JDK_CLONEABLE "java/lang/Cloneable"
#define JDK_SERIALIZABLE "java/io/Serializable"
#define JDK_METHOD_HANDLE "java/lang/invoke/MethodHandle"
#define JDK_METHOD_TYPE "java/lang/invoke/MethodType"

#endif
