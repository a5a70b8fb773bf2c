#include "jdk/requirements.h"

#include <stdio.h>
#include <string.h>

#include "classes/image.h"
#include "classfile/names.h"
#include "jdk/release.h"
#include "runtime/library.h"
#include "runtime/refusal.h"
#include "runtime/types.h"

/* Members are separated by spaces. A static one starts with a plus sign, and a method is followed
 * by its descriptor. */
typedef struct {
    const char *name;
    const char *members;
    Releases releases;
} Requirement;

#define EXECUTABLE_FIELDS                                                       \
    "clazz slot modifiers parameterTypes exceptionTypes signature annotations " \
    "parameterAnnotations"

static const Requirement of_base[] = {
    {"com/sun/crypto/provider/AESCrypt", "K", IN_ALL},
    {"com/sun/crypto/provider/CipherBlockChaining", "r", IN_ALL},
    {"com/sun/crypto/provider/CounterMode", "counter encryptedCounter used", IN_ALL},
    {"com/sun/crypto/provider/FeedbackCipher", "embeddedCipher", IN_ALL},
    {"java/io/File", "path", IN_ALL},
    {"java/io/File", "+fs", IN_17},
    {"java/io/File", "+FS", FROM_21},
    {"java/io/FileDescriptor", "fd append", IN_ALL},
    {"java/io/FileInputStream", "fd", IN_ALL},
    {"java/io/FileOutputStream", "fd", IN_ALL},
    {"java/io/RandomAccessFile", "fd", IN_ALL},
    {"java/io/UnixFileSystem", "userDir", IN_ALL},
    {"java/lang/AssertionStatusDirectives", "classes classEnabled packages packageEnabled deflt",
     IN_ALL},
    {"java/lang/Boolean", "value", IN_ALL},
    {"java/lang/Byte", "value", IN_ALL},
    {"java/lang/Character", "value", IN_ALL},
    {"java/lang/Class", "name classRedefinedCount", IN_ALL},
    {"java/lang/ClassLoader",
     "checkPackageAccess(Ljava/lang/Class;Ljava/security/ProtectionDomain;)V", UP_TO_21},
    {"java/lang/Double", "value", IN_ALL},
    {"java/lang/Float", "value", IN_ALL},
    {"java/lang/Integer", "value", IN_ALL},
    {"java/lang/LiveStackFrameInfo", "monitors", IN_ALL},
    {"java/lang/Long", "value", IN_ALL},
    {"java/lang/ProcessHandleImpl", "+current pid startTime", IN_ALL},
    {"java/lang/ProcessHandleImpl$Info", "command commandLine arguments startTime totalTime user",
     IN_ALL},
    {"java/lang/SecurityManager", "initialized", UP_TO_21},
    {"java/lang/Short", "value", IN_ALL},
    {"java/lang/StackFrameInfo", "memberName bci", UP_TO_21},
    {"java/lang/StackFrameInfo", "name type bci", IN_25},
    {"java/lang/ClassFrameInfo", "classOrMemberName flags", IN_25},
    {"java/lang/StackStreamFactory", "+FILL_CLASS_REFS_ONLY +GET_CALLER_CLASS", UP_TO_21},
    {"java/lang/StackStreamFactory", "+CLASS_INFO_ONLY", IN_25},
    {"java/lang/StackStreamFactory", "+SHOW_HIDDEN_FRAMES +FILL_LIVE_STACK_FRAMES", IN_ALL},
    {"java/lang/StackStreamFactory$AbstractStackWalker", "doStackWalk(JIIII)Ljava/lang/Object;",
     IN_ALL},
    {"java/lang/StackTraceElement",
     "declaringClassObject declaringClass methodName fileName "
     "lineNumber classLoaderName moduleName moduleVersion",
     IN_ALL},
    {"java/lang/String", "hash hashIsZero", IN_ALL},
    {"java/lang/System", "+in +out +err +props +bootLayer", IN_ALL},
    {"java/lang/Terminator", "+handler", IN_ALL},
    {"java/lang/Thread", "exit()V dispatchUncaughtException(Ljava/lang/Throwable;)V", IN_ALL},
    {"java/lang/Thread", "inheritedAccessControlContext", UP_TO_21},
    {"java/lang/VirtualThread", "cont state", FROM_21},
    {"java/lang/VirtualThread", "notified timeout onWaitingList next", IN_25},
    {"jdk/internal/vm/Continuation", "+enter(Ljdk/internal/vm/Continuation;Z)V", FROM_21},
    {"jdk/internal/vm/ThreadSnapshot",
     "name threadStatus carrierThread stackTrace locks blockerTypeOrdinal blockerObject", IN_25},
    {"jdk/internal/vm/ThreadSnapshot$ThreadLock", "depth obj", IN_25},
    {"java/lang/Throwable", "backtrace depth detailMessage stackTrace", IN_ALL},
    {"java/lang/invoke/CallSite", "target", IN_ALL},
    {"java/lang/invoke/MemberName", "clazz name type flags method", IN_ALL},
    {"java/lang/invoke/MethodHandleStatics",
     "+CUSTOMIZE_THRESHOLD +DONT_INLINE_THRESHOLD +PROFILE_GWT", IN_ALL},
    {"java/lang/invoke/ResolvedMethodName", "vmholder", IN_25},
    {"java/lang/invoke/MethodType", "ptypes rtype", IN_ALL},
    {"java/lang/reflect/Constructor", EXECUTABLE_FIELDS, IN_ALL},
    {"java/lang/reflect/Field", "clazz slot modifiers name type signature annotations trustedFinal",
     IN_ALL},
    {"java/lang/reflect/Method", EXECUTABLE_FIELDS " name returnType annotationDefault", IN_ALL},
    {"java/lang/reflect/Parameter", "name executable modifiers index", IN_ALL},
    {"java/lang/reflect/RecordComponent",
     "clazz name type accessor signature annotations typeAnnotations", IN_ALL},
    {"java/net/AbstractPlainDatagramSocketImpl", "connected timeout", IN_17},
    {"java/net/AbstractPlainSocketImpl", "timeout", IN_17},
    {"java/net/DatagramPacket", "buf offset length bufLength address port", IN_ALL},
    {"java/net/DatagramSocketImpl", "fd localPort", IN_ALL},
    {"java/net/Inet6Address", "holder6", IN_ALL},
    {"java/net/Inet6Address$Inet6AddressHolder", "ipaddress scope_id scope_ifname", IN_ALL},
    {"java/net/InetAddress", "holder +impl", IN_ALL},
    {"java/net/InetAddress", "+preferIPv6Address", IN_17},
    {"java/net/InetAddress$InetAddressHolder", "address", IN_ALL},
    {"java/net/InetAddressContainer", "addr", IN_17},
    {"java/net/InterfaceAddress", "address broadcast maskLength", IN_ALL},
    {"java/net/NetworkInterface", "name displayName index addrs bindings childs parent virtual",
     IN_ALL},
    {"java/net/SocketImpl", "fd address port localport", IN_ALL},
    {"java/nio/Buffer", "address capacity", IN_ALL},
    {"java/security/AccessControlContext", "context privilegedContext isPrivileged isAuthorized",
     UP_TO_21},
    {"java/util/ImmutableCollections", "+SALT32L +REVERSE", IN_ALL},
    {"java/util/Locale", "+defaultLocale", IN_ALL},
    {"java/util/Properties", "defaults", IN_ALL},
    {"java/util/HashMap$Node", "key", IN_ALL},
    {"java/util/Random", "seed haveNextNextGaussian", IN_ALL},
    {"java/util/concurrent/ConcurrentHashMap$Node", "key", IN_ALL},
    {"java/util/concurrent/locks/AbstractOwnableSynchronizer", "exclusiveOwnerThread", IN_ALL},
    {"java/util/concurrent/locks/AbstractQueuedSynchronizer", "tail", IN_ALL},
    {"java/util/concurrent/locks/AbstractQueuedSynchronizer$ConditionObject", "this$0", IN_ALL},
    {"java/util/concurrent/locks/AbstractQueuedSynchronizer$Node", "prev waiter", IN_ALL},
    {"java/util/zip/Inflater", "inputConsumed outputConsumed", IN_ALL},
    {"jdk/internal/loader/BuiltinClassLoader", "ucp", IN_ALL},
    {"jdk/internal/foreign/MemorySessionImpl", "state", FROM_21},
    /* Without these two, segments would go unchecked; see foreign/access.c. */
    {"jdk/internal/foreign/NativeMemorySegmentImpl",
     "+makeNativeSegmentUnchecked(JJ)Ljava/lang/foreign/MemorySegment;", IN_21},
    {"jdk/internal/foreign/SegmentFactories",
     "+makeNativeSegmentUnchecked(JJ)Ljdk/internal/foreign/NativeMemorySegmentImpl;", IN_25},
    {"jdk/internal/foreign/abi/NativeEntryPoint", "downcallStubAddress", FROM_21},
    {"jdk/internal/foreign/abi/UpcallLinker$CallRegs", "argRegs retRegs", FROM_21},
    {"jdk/internal/foreign/abi/VMStorage", "type indexOrOffset", FROM_21},
    {"jdk/internal/loader/ClassLoaders", "+BOOT_LOADER +APP_LOADER", IN_ALL},
    {"jdk/internal/loader/NativeLibraries$NativeLibraryImpl", "handle jniVersion", IN_ALL},
    {"jdk/internal/loader/RawNativeLibraries$RawNativeLibraryImpl", "handle", FROM_21},
    {"jdk/internal/misc/UnsafeConstants", "+ADDRESS_SIZE0 +PAGE_SIZE +UNALIGNED_ACCESS", IN_ALL},
    {"jdk/internal/misc/VM", "+savedProps +directMemory", IN_ALL},
    {"jdk/internal/module/ModulePatcher$PatchedModuleReader", "finders", IN_ALL},
    {"jdk/internal/reflect/ConstantPool", "constantPoolOop", IN_ALL},
    {"jdk/internal/util/StaticProperty", "+USER_DIR", IN_ALL},
    {"jdk/internal/util/SystemProps$Raw", "+_sun_jnu_encoding_NDX +FIXED_LENGTH", IN_ALL},
    {"jdk/internal/util/SystemProps$Raw", "+_native_encoding_NDX", IN_25},
    {"jdk/internal/util/SystemProps", "+customTmpdir", FROM_21},
    {"sun/launcher/LauncherHelper", "+mainType", IN_21},
    {"sun/launcher/LauncherHelper", "+isStaticMain +noArgMain", IN_25},
    {"sun/nio/ch/FileChannelImpl", "fd", IN_17},
    {"sun/nio/ch/FileKey", "st_dev st_ino", UP_TO_21},
    {"sun/nio/fs/UnixFileAttributes",
     "st_mode st_ino st_dev st_rdev st_nlink st_uid st_gid st_size st_atime_sec st_atime_nsec "
     "st_mtime_sec st_mtime_nsec st_ctime_sec st_ctime_nsec",
     IN_ALL},
    {"sun/nio/fs/UnixFileAttributes", "birthtime_available", IN_25},
    {"sun/nio/fs/UnixFileStoreAttributes", "f_frsize f_blocks f_bfree f_bavail", IN_ALL},
    {"sun/nio/fs/UnixMountEntry", "name dir fstype opts", IN_ALL},
    {"sun/security/provider/SHA", "state", IN_ALL},
    {"sun/security/provider/SHA2", "state +ROUND_CONSTS", IN_ALL},
    {"sun/security/provider/SHA5", "state +ROUND_CONSTS", IN_ALL},
};

static const Requirement of_management[] = {
    {"java/lang/management/MemoryUsage", "used", IN_ALL},
    {"sun/management/MemoryPoolImpl",
     "gcSensor usageSensor usageSensorRegistered usageThreshold collectionThreshold", IN_ALL},
    {"sun/management/Sensor", "on", IN_ALL},
    {"sun/management/VMManagementImpl",
     "+currentThreadCpuTimeSupport +otherThreadCpuTimeSupport +threadAllocatedMemorySupport "
     "+objectMonitorUsageSupport +synchronizerUsageSupport +threadContentionMonitoringSupport "
     "+remoteDiagnosticCommandsSupport "
     "+compTimeMonitoringSupport",
     IN_ALL},
};

static const Requirement of_jdk_management[] = {
    {"com/sun/management/VMOption$Origin", "+DEFAULT +VM_CREATION +MANAGEMENT", IN_ALL},
};

static const Requirement of_authentication[] = {
    {"com/sun/security/auth/module/UnixSystem", "username uid gid groups", IN_ALL},
};

/* jlink may leave out any module but the first. */
static const struct {
    const char *name;
    const Requirement *classes;
    size_t count;
} modules[] = {
    {JDK_BASE_MODULE, of_base, COUNT_OF(of_base)},
    {"java.management", of_management, COUNT_OF(of_management)},
    {"jdk.management", of_jdk_management, COUNT_OF(of_jdk_management)},
    {"jdk.security.auth", of_authentication, COUNT_OF(of_authentication)},
};

static const Requirement birth_times = {"sun/nio/fs/UnixFileAttributes",
                                        "st_birthtime_sec st_birthtime_nsec", IN_ALL};
KEPT static bool has_birth_times;

static bool is_spelled(const char *text, const char *word, size_t length)
{
    return strncmp(text, word, length) == 0 && !text[length];
}

static bool declares(const ClassFile *file, const char *member, size_t length)
{
    bool is_static = *member == '+';
    member += is_static;
    length -= is_static;
    const char *descriptor = memchr(member, '(', length);
    if (descriptor) {
        size_t name_length = (size_t)(descriptor - member);
        for (unsigned i = 0; i < file->method_count; i++) {
            MethodInfo method = classfile_method(file, i);
            if (is_spelled(method.name, member, name_length) &&
                is_spelled(method.descriptor, descriptor, length - name_length))
                return is_static == ((method.flags & ACC_STATIC) != 0);
        }
        return false;
    }
    for (unsigned i = 0; i < file->field_count; i++) {
        FieldInfo field = classfile_field(file, i);
        if (is_spelled(field.name, member, length))
            return is_static == ((field.flags & ACC_STATIC) != 0);
    }
    return false;
}

static bool refuse(AtollError *error, const char *class_name, const char *member, size_t length)
{
    return REFUSE(error, "unsupported JDK: %.200s (%s) lacks %s%s%.*s, which Atoll needs",
                  image_jdk_dir(), library_version(), class_name, length ? "." : "", (int)length,
                  member);
}

static bool check_members(const ClassFile *file, const char *members, AtollError *error)
{
    for (const char *member = members; *member; member += *member == ' ') {
        size_t length = strcspn(member, " ");
        bool is_static = *member == '+';
        if (!declares(file, member, length))
            return refuse(error, file->name, member + is_static, length - is_static);
        member += length;
    }
    return true;
}

/* Parses the class in private memory, not the method area, so that the first isolate to use the
 * class is still recorded as loading it. */
static bool check_class(Bytes bytes, const Requirement *needed, AtollError *error)
{
    ClassFileError fault = {.message = "out of memory"};
    Space *space = space_new_private();
    const ClassFile *file =
        space ? classfile_parse(space, bytes, (ParseOptions){.trusted = true}, &fault) : NULL;
    if (!file)
        snprintf(error->message, sizeof error->message, "cannot read the JDK's %s: %.300s",
                 needed->name, fault.message);
    bool is_met = file && check_members(file, needed->members, error);
    space_free(space);
    return is_met;
}

bool requirements_check(AtollError *error)
{
    for (size_t m = 0; m < COUNT_OF(modules); m++) {
        for (size_t i = 0; i < modules[m].count; i++) {
            const Requirement *needed = &modules[m].classes[i];
            if (!release_is(needed->releases))
                continue;
            Bytes bytes = image_find_class(modules[m].name, needed->name).bytes;
            if (!bytes.data && modules[m].classes == of_base)
                return refuse(error, needed->name, "", 0);
            if (bytes.data && !check_class(bytes, needed, error))
                return false;
        }
    }
    has_birth_times = check_class(image_find_class(JDK_BASE_MODULE, birth_times.name).bytes,
                                  &birth_times, &(AtollError){0});
    return true;
}

bool requirements_has_birth_times(void)
{
    return has_birth_times;
}
