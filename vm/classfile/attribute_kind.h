/* attribute_kind.h: the attributes that the VM knows (JVMS 4.7). Private to classfile/. */
#ifndef VM_CLASSFILE_ATTRIBUTE_KIND_H
#define VM_CLASSFILE_ATTRIBUTE_KIND_H

#include "classfile/classfile.h"

typedef enum {
    IN_CLASS = 1,
    IN_FIELD = 2,
    IN_METHOD = 4,
    IN_CODE = 8,
    IN_COMPONENT = 16,
    IN_MEMBER_OR_CLASS = IN_CLASS | IN_FIELD | IN_METHOD,
    IN_DECLARATION = IN_MEMBER_OR_CLASS | IN_COMPONENT,
} AttributePlace;

/* An attribute is skipped as unknown outside its `places`, and in a file older than `since`.
 * HotSpot honours MethodParameters in every version.
 *    name                                 since repeats places */
/* clang-format off */
#define ATTRIBUTES(X)                                                        \
    X(Code,                                 45,   false,  IN_METHOD)          \
    X(LineNumberTable,                      45,   true,   IN_CODE)            \
    X(LocalVariableTable,                   45,   true,   IN_CODE)            \
    X(LocalVariableTypeTable,               49,   true,   IN_CODE)            \
    X(StackMapTable,                        50,   false,  IN_CODE)            \
    X(Signature,                            49,   false,  IN_DECLARATION)     \
    X(SourceFile,                           45,   false,  IN_CLASS)           \
    X(InnerClasses,                         45,   false,  IN_CLASS)           \
    X(ConstantValue,                        45,   false,  IN_FIELD)           \
    X(Exceptions,                           45,   false,  IN_METHOD)          \
    X(MethodParameters,                     45,   false,  IN_METHOD)          \
    X(Synthetic,                            45,   true,   IN_MEMBER_OR_CLASS) \
    X(Deprecated,                           45,   true,   IN_MEMBER_OR_CLASS) \
    X(SourceDebugExtension,                 45,   false,  IN_CLASS)           \
    X(EnclosingMethod,                      49,   false,  IN_CLASS)           \
    X(RuntimeVisibleAnnotations,            49,   false,  IN_DECLARATION)     \
    X(RuntimeInvisibleAnnotations,          49,   false,  IN_DECLARATION)     \
    X(RuntimeVisibleTypeAnnotations,        49,   false,  IN_DECLARATION)     \
    X(RuntimeInvisibleTypeAnnotations,      49,   false,  IN_DECLARATION)     \
    X(RuntimeVisibleParameterAnnotations,   49,   false,  IN_METHOD)          \
    X(RuntimeInvisibleParameterAnnotations, 49,   false,  IN_METHOD)          \
    X(AnnotationDefault,                    49,   false,  IN_METHOD)          \
    X(BootstrapMethods,                     51,   false,  IN_CLASS)           \
    X(NestHost,                             55,   false,  IN_CLASS)           \
    X(NestMembers,                          55,   false,  IN_CLASS)           \
    X(Record,                               60,   false,  IN_CLASS)           \
    X(PermittedSubclasses,                  61,   false,  IN_CLASS)
/* clang-format on */

#define AS_ENUM(name, ...) ATTR_##name,
typedef enum { ATTRIBUTES(AS_ENUM) ATTR_UNKNOWN } AttributeKind;
#undef AS_ENUM

typedef struct {
    const char *name;
    uint8_t since;
    bool repeats;
    uint8_t places;
} AttributeInfo;

extern const AttributeInfo attribute_info[ATTR_UNKNOWN + 1];

AttributeKind attribute_kind(const char *name);

#endif
