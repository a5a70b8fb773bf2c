#include "host/options/flag_table.h"

#include <float.h>
#include <fnmatch.h>
#include <signal.h>
#include <string.h>

#include "gc/reservation.h"
#include "host/options/log_option.h"

enum { MAX_PROCESSORS = 1 << 16, MAX_STACK_KIB = 1 << 20, AGGRESSIVE_RAM_PERCENT = 50 };
enum { MAX_GZIP_LEVEL = 9 };

static bool is_changed(const FlagSetting *setting)
{
    return strcmp(setting->text, setting->flag.standard) != 0;
}

#define MEMBER(type, structure, setting) \
    (*(type *)((char *)(structure) + (setting)->flag.family->offset))

/* ---- Memory ---- */

static bool require_size(const OptionParser *p, const FlagSetting *setting)
{
    return setting->number >= 0 || option_fail(p, "%s: a size cannot be negative", p->word);
}

static bool set_size(OptionParser *p, const FlagSetting *setting)
{
    MEMBER(uint64_t, &p->sizes, setting) = (uint64_t)setting->number;
    return require_size(p, setting);
}

static bool set_heap(OptionParser *p, const FlagSetting *setting)
{
    p->sizes.heap_bytes = (uint64_t)setting->number;
    return setting->number >= (int64_t)HEAP_MIN_BYTES ||
           option_fail(p, "%s: a heap needs at least %d MiB", p->word, (int)(HEAP_MIN_BYTES >> 20));
}

static bool set_stack(OptionParser *p, const FlagSetting *setting)
{
    p->sizes.thread_stack_bytes = (uint64_t)setting->number * 1024;
    return require_size(p, setting) &&
           (setting->number <= MAX_STACK_KIB ||
            option_fail(p, "%s: a stack can have at most 1 GiB", p->word));
}

static bool set_direct_memory(OptionParser *p, const FlagSetting *setting)
{
    p->sizes.has_direct_bytes = true;
    p->sizes.direct_bytes = (uint64_t)setting->number;
    return require_size(p, setting) &&
           option_add_property(p, DIRECT_MEMORY_PROPERTY, setting->text);
}

/* Zero would read as "not given", so 0% is stored as DBL_MIN. That gives the smallest heap, as it
 * does on java. */
static bool set_ram_percent(OptionParser *p, const FlagSetting *setting)
{
    MEMBER(double, &p->sizes, setting) = setting->real > 0 ? setting->real : DBL_MIN;
    return (setting->real >= 0 && setting->real <= 100) ||
           option_fail(p, "%s: expected a number from 0 to 100", p->word);
}

static bool set_ram_fraction(OptionParser *p, const FlagSetting *setting)
{
    if (setting->number <= 0)
        return option_fail(p, "%s: expected a number above 0", p->word);
    MEMBER(double, &p->sizes, setting) = 100 / (double)setting->number;
    return true;
}

static bool take_half_of_ram(OptionParser *p, const FlagSetting *setting)
{
    if (setting->number)
        p->sizes.max_ram_percent = AGGRESSIVE_RAM_PERCENT;
    return true;
}

static int64_t heap_in_force(const Options *options)
{
    return (int64_t)options->heap_bytes;
}

static int64_t stack_in_force(const Options *options)
{
    return (int64_t)(options->stack_bytes / 1024);
}

/* Programs read this to learn whether a monitor pins a virtual thread, as it does in mode 1. */
static int64_t locking_in_force(const Options *options)
{
    return options->spec.release >= 25 ? 2 : 1;
}

static int64_t metaspace_in_force(const Options *options)
{
    uint64_t bytes = options->spec.limits.metaspace_bytes;
    return bytes ? (int64_t)bytes : -1;
}

/* ---- Running out of memory ---- */

/* The signal that a command such as "kill -9 %p" would send, or 0 for any other command. A hosted
 * isolate's process id is virtual and kill(1) cannot reach it, so the VM acts on the signal
 * itself. */
static int signal_to_self(const char *command)
{
    if (fnmatch("?(?(/usr)/bin/)kill+( )-@(9|?(s+( ))?(SIG)KILL)+( )%p*( )", command,
                FNM_EXTMATCH) == 0)
        return SIGKILL;
    if (fnmatch("?(?(/usr)/bin/)kill+( )?(-@(15|?(s+( ))?(SIG)TERM)+( ))%p*( )", command,
                FNM_EXTMATCH) == 0)
        return SIGTERM;
    return 0;
}

static bool set_remedies(OptionParser *p, const FlagSetting *setting)
{
    enum { LONGEST_KILL = 40 };
    Options *options = p->options;
    char *rest = option_format(p, "%s", setting->text);
    Remedy *remedies = rest ? option_allocate(p, (strlen(rest) / 2 + 1) * sizeof *remedies) : NULL;
    if (!remedies)
        return false;
    options->remedies = remedies;
    for (const char *command = NULL; (command = strsep(&rest, ";\n"));) {
        command += strspn(command, " ");
        if (!*command)
            continue;
        bool may_be_kill = options->kind == ISOLATE_HOSTED && !options_stand_alone(options) &&
                           strlen(command) <= LONGEST_KILL;
        Remedy remedy = {command, may_be_kill ? signal_to_self(command) : 0};
        if (!remedy.signal && !options->spec.allow_exec)
            return option_fail(p, "-XX:OnOutOfMemoryError: running a command needs allow.exec");
        remedies[options->remedy_count++] = remedy;
    }
    return true;
}

/* ---- The rest ---- */

/* Sets the member of Options to whether the flag differs from its default. */
static bool set_switch(OptionParser *p, const FlagSetting *setting)
{
    MEMBER(bool, p->options, setting) = is_changed(setting);
    return true;
}

/* Anything below 0 reads as 0. */
static bool set_count(OptionParser *p, const FlagSetting *setting)
{
    int64_t most = setting->flag.family->number;
    if (setting->number > most)
        return option_fail(p, "%s: expected a number up to %d", p->word, (int)most);
    MEMBER(int32_t, p->options, setting) = setting->number > 0 ? (int32_t)setting->number : 0;
    return true;
}

static bool set_box_cache(OptionParser *p, const FlagSetting *setting)
{
    return option_add_property(p, "java.lang.Integer.IntegerCache.high", setting->text);
}

static bool set_verify(OptionParser *p, const FlagSetting *setting)
{
    if (is_changed(setting))
        p->options->verify = (VerifyMode)setting->flag.family->number;
    return true;
}

static bool set_compile(OptionParser *p, const FlagSetting *setting)
{
    if (is_changed(setting))
        p->options->compile = (CompileMode)setting->flag.family->number;
    return true;
}

/* On java, these flags only add detail to a log that -Xloggc has asked for. So they start a log
 * only if there is none. */
static bool log_collections(OptionParser *p, const FlagSetting *setting)
{
    return !setting->number || p->options->gc_log_count || log_option_read(p, "gc");
}

static bool refuse(OptionParser *p, const FlagSetting *setting)
{
    return !is_changed(setting) || option_fail(p, "%s: %s", p->word, setting->flag.family->reason);
}

static bool warn(OptionParser *p, const FlagSetting *setting)
{
    return !is_changed(setting) || option_warn(p, setting->flag.family->reason);
}

/* In the mode "create", java writes an archive in place of running the program. */
static bool set_archive_mode(OptionParser *p, const FlagSetting *setting)
{
    if (strcmp(setting->text, "create") == 0)
        return refuse(p, setting);
    if (strcmp(setting->text, "record") == 0)
        return warn(p, setting);
    return fnmatch("?(off|auto|on)", setting->text, FNM_EXTMATCH) == 0 ||
           option_fail(p, "%s: expected off, record, create, auto or on", p->word);
}

static bool require_range(OptionParser *p, const FlagSetting *setting)
{
    int64_t most = setting->flag.family->number;
    return (setting->number >= 0 && setting->number <= most) ||
           option_fail(p, "%s: expected a number from 0 to %d", p->word, (int)most);
}

#define SWITCH(flag, member)                                  \
    {                                                         \
        flag, set_switch, .offset = offsetof(Options, member) \
    }
#define COUNT(flag, member, greatest)                                              \
    {                                                                              \
        flag, set_count, .offset = offsetof(Options, member), .number = (greatest) \
    }
#define SIZING(flag, apply, member)                          \
    {                                                        \
        flag, apply, .offset = offsetof(SizeOptions, member) \
    }

#define NO_REPORT "Atoll does not write this report of HotSpot's"
#define FOR_DEBUGGING "it is for debugging HotSpot"

const FlagFamily flag_families[] = {
    /* Those that work as on java. */
    {"MaxHeapSize=130862280", set_heap, .in_force = heap_in_force},
    {"ThreadStackSize=1024", set_stack, .in_force = stack_in_force},
    {"MaxMetaspaceSize=-1", set_size, .offset = offsetof(SizeOptions, metaspace_bytes),
     .in_force = metaspace_in_force},
    {"MaxDirectMemorySize=0", .apply = set_direct_memory},
    SIZING("InitialHeapSize=0", set_size, initial_heap_bytes),
    SIZING("MaxRAM=137438953472", set_size, ram_bytes),
    SIZING("MaxRAMPercentage=25.0", set_ram_percent, max_ram_percent),
    SIZING("MinRAMPercentage=50.0", set_ram_percent, min_ram_percent),
    SIZING("MaxRAMFraction=4", set_ram_fraction, max_ram_percent),
    SIZING("MinRAMFraction=2", set_ram_fraction, min_ram_percent),
    SIZING("DefaultMaxRAMFraction=4", set_ram_fraction, max_ram_percent),
    {"-AggressiveHeap", .apply = take_half_of_ram},
    SWITCH("+UseContainerSupport", ignores_container),
    COUNT("ActiveProcessorCount=-1", processors, MAX_PROCESSORS),
    COUNT("MaxJavaStackTraceDepth=1024", max_trace_depth, INT32_MAX),
    COUNT("SoftRefLRUPolicyMSPerMB=1000", soft_ms_per_free_mib, INT32_MAX),
    {"AutoBoxCacheMax=128", .apply = set_box_cache},
    SWITCH("-ExitOnOutOfMemoryError", exit_on_out_of_memory),
    SWITCH("-CrashOnOutOfMemoryError", crash_on_out_of_memory),
    SWITCH("+CreateCoredumpOnCrash", crashes_without_signal),
    {"OnOutOfMemoryError:", set_remedies, .is_list = true},
    {"-HeapDumpOnOutOfMemoryError HeapDumpPath:", .is_writable = true},
    {"HeapDumpGzipLevel=0", require_range, .number = MAX_GZIP_LEVEL, .is_writable = true},
    SWITCH("-DisableExplicitGC", no_explicit_collections),
    SWITCH("+ClassUnloading", keeps_classes),
    SWITCH("+StackTraceInThrowable", no_stack_traces),
    SWITCH("+ShowCodeDetailsInExceptionMessages", plain_null_messages),
    SWITCH("-ShowHiddenFrames", show_hidden_frames),
    SWITCH("+MaxFDLimit", keeps_descriptor_limit),
    SWITCH("-ReduceSignalUsage", reduces_signals),
    SWITCH("-DisableAttachMechanism", refuses_tools),
    SWITCH("-StartAttachListener", expects_tools),
    SWITCH("+EnableDynamicAgentLoading", refuses_late_agents),
    SWITCH("-ManagementServer", starts_management),
    SWITCH("+PrintWarnings", hides_warnings),
    SWITCH("-PrintVMOptions", print_arguments),
    SWITCH("-PrintCommandLineFlags", print_given_flags),
    SWITCH("-PrintFlagsFinal", print_all_flags),
    SWITCH("-DisplayVMOutputToStderr", reports_to_stderr),
    {"+BytecodeVerificationRemote", set_verify, .number = VERIFY_NONE},
    {"-BytecodeVerificationLocal", set_verify, .number = VERIFY_ALL},
    {"+UseCompiler", set_compile, .number = COMPILE_NEVER},
    {"+UseInterpreter", set_compile, .number = COMPILE_ALWAYS},
    {"-PrintGC -PrintGCDetails", .apply = log_collections},

    /* Read before all the others. No flag needs unlocking. */
    {"-IgnoreUnrecognizedVMOptions -UnlockDiagnosticVMOptions -UnlockExperimentalVMOptions",
     .apply = NULL},

    /* Libraries work out the sizes of objects from these, so they always report Atoll's real
     * layout. */
    {"+UseCompressedOops +UseCompressedClassPointers +CompactStrings ObjectAlignmentInBytes=8",
     .is_fixed = true},

    /* Those that would change a program's behaviour in a way that Atoll does not support. */
    {"-AllowParallelDefineClass -AlwaysLockClassLoader -IgnoreEmptyClassPaths "
     "-PreserveAllAnnotations +RegisterFinalizersAtInit -RelaxAccessControlCheck "
     "DiagnoseSyncOnValueBasedClasses=0 hashCode=5",
     refuse, .reason = "Atoll has only the standard behaviour"},
    {"OnError: -ShowMessageBoxOnError", refuse, .reason = "Atoll only logs a crash of the VM"},
    {"AbortVMOnException: AbortVMOnExceptionMessage: -PauseAtExit -PauseAtStartup -WhiteBoxAPI "
     "-ExecutingUnitTests",
     refuse, .reason = FOR_DEBUGGING},
    {"-DumpSharedSpaces -PrintSharedArchiveAndExit", refuse, .reason = NO_ARCHIVES},
    {"-PrintFlagsInitial -PrintFlagsRanges", refuse, .reason = "use -XX:+PrintFlagsFinal"},
    {"FlightRecorderOptions: StartFlightRecording:", refuse, .reason = NO_RECORDER},
    {"SelfDestructTimer=0", refuse, .reason = "use limits.wall_seconds, or timeout(1)"},
    {"ErgoHeapSizeLimit=0", refuse, .reason = "use -Xmx"},
    {"AllocateHeapAt:", refuse, .reason = "Atoll keeps heaps only in memory"},

    /* Those that ask for a report which Atoll does not write. They only get a warning, since the
     * program runs the same. */
    {"-HeapDumpAfterFullGC -HeapDumpBeforeFullGC", warn,
     .reason = "Atoll dumps the heap only on request, or on OutOfMemoryError"},
    {"ArchiveClassesAtExit: DumpLoadedClassList: -DynamicDumpSharedSpaces -RecordDynamicDumpInfo",
     warn, .reason = NO_ARCHIVES},
    {"ErrorFile: -ErrorFileToStdout", warn,
     .reason = "a crash of the VM is logged on its standard error"},
    {"-CheckJNICalls", warn, .reason = "Atoll does not check JNI calls"},
    {"-DumpPerfMapAtExit", warn, .reason = "use -Xjit:perf-map"},
    {"-CITime -CIPrintCompileQueue -CompilerDirectivesPrint -JVMCIPrintProperties "
     "-LogCompilation -LogTouchedMethods -LogVMOutput NativeMemoryTracking:off "
     "-PerfDataSaveToFile -SafepointTimeout -AbortVMOnSafepointTimeout "
     "-AbortVMOnVMOperationTimeout -AbortVMOnCompilationFailure -ThreadPriorityVerbose "
     "-DTraceAllocProbes -DTraceMethodProbes -DTraceMonitorProbes -ExtendedDTraceProbes "
     "-PrintAdapterHandlers -PrintAssembly -PrintBiasedLockingStatistics -PrintClassHistogram "
     "-PrintCodeCache -PrintCodeCacheOnCompilation -PrintCodeHeapAnalytics -PrintCompilation "
     "-PrintCompilation2 -PrintConcurrentLocks -PrintExtendedThreadInfo -PrintInlining "
     "-PrintInterpreter -PrintIntrinsics -PrintMetaspaceStatisticsAtExit -PrintMethodData "
     "-PrintMethodFlushingStatistics -PrintMethodHandleStubs -PrintNMTStatistics -PrintNMethods "
     "-PrintNativeNMethods -PrintOptoAssembly -PrintPreciseBiasedLockingStatistics "
     "-PrintPreciseRTMLockingStatistics -PrintSharedDictionary -PrintSignatureHandlers "
     "-PrintStringTableStatistics -PrintStubCode -PrintTieredEvents -PrintTouchedMethodsAtExit "
     "-TraceCompilerThreads TraceJVMTI: -TraceSpilling -TraceTypeProfile",
     warn, .reason = NO_REPORT},

    /* The rest only tune parts of HotSpot, or go with a flag above. First, its collectors. */
    {"-UseAdaptiveSizePolicyWithSystemGC -UseEpsilonGC -UseG1GC +UseMaximumCompactionOnSystemGC "
     "-UseParallelGC -UseSerialGC -UseShenandoahGC -UseZGC +EpsilonElasticTLAB "
     "+EpsilonElasticTLABDecay EpsilonMaxTLABSize=4194304 EpsilonMinHeapExpand=134217728 "
     "EpsilonPrintHeapSteps=20 EpsilonTLABDecayTime=1000 EpsilonTLABElasticity=1.1 "
     "EpsilonUpdateCountersStep=1048576 G1AdaptiveIHOPNumInitialSamples=3 "
     "G1ConcMarkStepDurationMillis=10.0 G1ConcRSHotCardLimit=4 G1ConcRSLogCacheSize=10 "
     "G1ConcRefinementGreenZone=0 G1ConcRefinementRedZone=0 "
     "G1ConcRefinementServiceIntervalMillis=300 G1ConcRefinementThreads=0 "
     "G1ConcRefinementThresholdStep=2 G1ConcRefinementYellowZone=0 G1ConfidencePercent=50 "
     "+G1EagerReclaimHumongousObjects +G1EagerReclaimHumongousObjectsWithStaleRefs "
     "G1EagerReclaimRemSetThreshold=32 G1ExpandByPercentOfAvailable=20 G1HeapRegionSize=0 "
     "G1HeapWastePercent=5 G1LastPLABAverageOccupancy=50.0 G1MaxNewSizePercent=60 "
     "G1MixedGCCountTarget=8 G1MixedGCLiveThresholdPercent=85 G1NewSizePercent=5 "
     "G1OldCSetRegionThresholdPercent=10 G1PeriodicGCInterval=0 +G1PeriodicGCInvokesConcurrent "
     "G1PeriodicGCSystemLoadThreshold=0.0 G1RSetRegionEntries=0 G1RSetSparseRegionEntries=0 "
     "G1RSetUpdatingPauseTimePercent=10 G1RebuildRemSetChunkSize=262144 "
     "G1RefProcDrainInterval=1000 G1ReservePercent=10 G1SATBBufferEnqueueingThresholdPercent=60 "
     "G1SATBBufferSize=1024 G1SummarizeRSetStatsPeriod=0 G1UpdateBufferSize=256 "
     "+G1UseAdaptiveConcRefinement +G1UseAdaptiveIHOP +G1UsePreventiveGC "
     "+G1UseReferencePrecleaning -G1VerifyHeapRegionCodeRoots -G1VerifyRSetsDuringFullGC "
     "ZAllocationSpikeTolerance=2.0 ZCollectionInterval=0.0 ZFragmentationLimit=25.0 "
     "ZMarkStackSpaceLimit=8589934592 +ZProactive ZStatisticsInterval=10 -ZStressRelocateInPlace "
     "+ZUncommit ZUncommitDelay=300 -ZVerifyForwarding -ZVerifyMarking -ZVerifyObjects "
     "-ZVerifyRoots -ZVerifyViews",
     .apply = NULL},
    {"ShenandoahAdaptiveDecayFactor=0.5 ShenandoahAdaptiveInitialConfidence=1.8 "
     "ShenandoahAdaptiveInitialSpikeThreshold=1.8 ShenandoahAdaptiveSampleFrequencyHz=10 "
     "ShenandoahAdaptiveSampleSizeSeconds=10 -ShenandoahAllocFailureALot "
     "ShenandoahAllocSpikeFactor=5 ShenandoahAllocationThreshold=0 "
     "-ShenandoahAlwaysClearSoftRefs +ShenandoahCASBarrier +ShenandoahCloneBarrier "
     "ShenandoahControlIntervalAdjustPeriod=1000 ShenandoahControlIntervalMax=10 "
     "ShenandoahControlIntervalMin=1 ShenandoahCriticalFreeThreshold=1 +ShenandoahDegeneratedGC "
     "+ShenandoahElasticTLAB ShenandoahEvacReserve=5 +ShenandoahEvacReserveOverflow "
     "ShenandoahEvacWaste=1.2 ShenandoahFullGCThreshold=3 ShenandoahGCHeuristics:adaptive "
     "ShenandoahGCMode:satb ShenandoahGarbageThreshold=25 ShenandoahGuaranteedGCInterval=300000 "
     "+ShenandoahHumongousMoves ShenandoahHumongousThreshold=100 -ShenandoahIUBarrier "
     "ShenandoahImmediateThreshold=90 -ShenandoahImplicitGCInvokesConcurrent "
     "ShenandoahInitFreeThreshold=70 ShenandoahLearningSteps=5 +ShenandoahLoadRefBarrier "
     "+ShenandoahLoopOptsAfterExpansion ShenandoahMarkLoopStride=1000 "
     "ShenandoahMarkScanPrefetch=32 ShenandoahMaxRegionSize=33554432 "
     "ShenandoahMaxSATBBufferFlushes=5 ShenandoahMinFreeThreshold=10 "
     "ShenandoahMinRegionSize=262144 +ShenandoahNMethodBarrier -ShenandoahOOMDuringEvacALot "
     "+ShenandoahPacing ShenandoahPacingCycleSlack=10 ShenandoahPacingIdleSlack=2 "
     "ShenandoahPacingMaxDelay=10 ShenandoahPacingSurcharge=1.1 "
     "ShenandoahParallelRegionStride=1024 -ShenandoahRegionSampling "
     "ShenandoahRegionSamplingRate=40 ShenandoahRegionSize=0 +ShenandoahSATBBarrier "
     "ShenandoahSATBBufferSize=1024 +ShenandoahSelfFixing +ShenandoahStackWatermarkBarrier "
     "+ShenandoahSuspendibleWorkers ShenandoahTargetNumRegions=2048 +ShenandoahUncommit "
     "ShenandoahUncommitDelay=300000 ShenandoahUnloadClassesFrequency=1 -ShenandoahVerify "
     "ShenandoahVerifyLevel=4",
     .apply = NULL},
    {"AdaptiveSizeDecrementScaleFactor=4 AdaptiveSizeMajorGCDecayTimeScale=10 "
     "AdaptiveSizePolicyCollectionCostMargin=50 AdaptiveSizePolicyInitializingSteps=20 "
     "AdaptiveSizePolicyOutputInterval=0 AdaptiveSizePolicyWeight=10 "
     "AdaptiveSizeThroughPutPolicy=0 AdaptiveTimeWeight=25 -AlwaysPreTouch -AlwaysTenure "
     "+ClassUnloadingWithConcurrentMark ConcGCThreads=0 -DeferInitialCardMark "
     "-ExplicitGCInvokesConcurrent GCDrainStackTargetSize=64 GCHeapFreeLimit=2 "
     "GCLockerEdenExpansionPercent=5 GCLockerRetryAllocationCount=2 "
     "+GCParallelVerificationEnabled GCPauseIntervalMillis=0 GCTimeLimit=98 GCTimeRatio=99 "
     "HeapBaseMinAddress=2147483648 HeapFirstMaximumCompactionCount=3 "
     "HeapMaximumCompactionInterval=20 HeapSearchSteps=3 HeapSizePerGCThread=43620760 "
     "InitialRAMFraction=64 InitialRAMPercentage=1.5625 InitialSurvivorRatio=8 "
     "InitialTenuringThreshold=7 InitiatingHeapOccupancyPercent=45 "
     "-InjectGCWorkerCreationFailure LargePageHeapSizeThreshold=134217728 LargePageSizeInBytes=0 "
     "MarkStackSize=4194304 MarkStackSizeMax=536870912 MarkSweepAlwaysCompactCount=4 "
     "MarkSweepDeadRatio=5 MaxGCMinorPauseMillis=-1 MaxGCPauseMillis=-2 MaxHeapFreeRatio=70 "
     "MaxMetaspaceExpansion=5452592 MaxMetaspaceFreeRatio=70 MaxNewSize=-1 "
     "MaxTenuringThreshold=15 -MetaspaceGuardAllocations +MetaspaceHandleDeallocations "
     "MetaspaceReclaimPolicy:balanced MetaspaceSize=22020096 MinHeapDeltaBytes=170392 "
     "MinHeapFreeRatio=40 MinHeapSize=0 MinMetaspaceExpansion=340784 MinMetaspaceFreeRatio=40 "
     "MinSurvivorRatio=3 MinTLABSize=2048 NUMAChunkResizeWeight=20 "
     "NUMAInterleaveGranularity=2097152 NUMAPageScanRate=256 NUMASpaceResizeRate=1073741824 "
     "-NUMAStats -NeverTenure NewRatio=2 NewSize=1363144 NewSizeThreadIncrease=5320 "
     "OldPLABSize=1024 OldSize=5452592 PLABWeight=75 +PSChunkLargeArrays ParGCArrayScanChunk=50 "
     "ParallelGCBufferWastePct=10 ParallelGCThreads=0 ParallelOldDeadWoodLimiterMean=50 "
     "ParallelOldDeadWoodLimiterStdDev=80 +ParallelRefProcBalancingEnabled "
     "-ParallelRefProcEnabled PausePadding=1 PreTouchParallelChunkSize=4194304 "
     "PretenureSizeThreshold=0 +PrintHeapAtSIGBREAK PromotedPadding=3 +ReduceInitialCardMarks "
     "RefDiscoveryPolicy=0 ReferencesPerThread=1000 +ResizePLAB +ResizeTLAB "
     "+ScavengeBeforeFullGC ScavengeRootsInCode=2 +ShrinkHeapInSteps SoftMaxHeapSize=0 "
     "-StressGCM StringDeduplicationAgeThreshold=3 StringDeduplicationCleanupDeadMinimum=100 "
     "StringDeduplicationCleanupDeadPercent=5 StringDeduplicationGrowTableLoad=14.0 "
     "StringDeduplicationHashSeed=0 StringDeduplicationInitialTableSize=500 "
     "-StringDeduplicationResizeALot StringDeduplicationShrinkTableLoad=1.0 "
     "StringDeduplicationTargetTableLoad=7.0 SurvivorPadding=3 SurvivorRatio=8 "
     "TLABAllocationWeight=35 TLABRefillWasteFraction=64 TLABSize=0 +TLABStats "
     "TLABWasteIncrement=4 TLABWasteTargetPercent=1 TargetPLABWastePct=10 TargetSurvivorRatio=50 "
     "TenuredGenerationSizeIncrement=20 TenuredGenerationSizeSupplement=80 "
     "TenuredGenerationSizeSupplementDecay=2 TrimNativeHeapInterval=0 "
     "+UseAdaptiveGenerationSizePolicyAtMajorCollection "
     "+UseAdaptiveGenerationSizePolicyAtMinorCollection +UseAdaptiveNUMAChunkSizing "
     "+UseAdaptiveSizeDecayMajorGCCost +UseAdaptiveSizePolicy "
     "+UseAdaptiveSizePolicyFootprintGoal -UseCondCardMark +UseDynamicNumberOfGCThreads "
     "+UseGCOverheadLimit -UseHugeTLBFS -UseLargePages -UseLargePagesIndividualAllocation "
     "-UseNUMA -UseNUMAInterleaving +UsePSAdaptiveSurvivorSizePolicy -UseSHM "
     "-UseStringDeduplication +UseTLAB -UseTransparentHugePages -VerifyAfterGC -VerifyBeforeGC "
     "-VerifyDuringGC VerifyGCLevel=0 VerifyGCStartAt=0 VerifyGCType: WorkStealingHardSpins=4096 "
     "WorkStealingSleepMillis=1 WorkStealingSpinToYieldRatio=10 "
     "WorkStealingYieldsBeforeSleep=5000 YoungGenerationSizeIncrement=20 "
     "YoungGenerationSizeSupplement=80 YoungGenerationSizeSupplementDecay=8 YoungPLABSize=4096 "
     "-ZeroTLAB",
     .apply = NULL},

    /* HotSpot's compilers, and their use of the processor's features. */
    {"-AlwaysCompileLoopMethods ArrayOperationPartialInlineSize=0 +BackgroundCompilation "
     "-BootstrapJVMCI C1InlineStackLimit=10 C1MaxInlineLevel=9 C1MaxInlineSize=35 "
     "C1MaxRecursiveInlineLevel=1 C1MaxTrivialSize=6 +C1OptimizeVirtualCallProfiling "
     "+C1ProfileBranches +C1ProfileCalls +C1ProfileCheckcasts +C1ProfileInlinedCalls "
     "+C1ProfileVirtualCalls +C1UpdateMethodData CICompilerCount=2 -CICompilerCountPerCPU "
     "+ClipInlining CodeCacheExpansionSize=65536 CodeCacheMinBlockLength=6 "
     "CodeCacheSegmentSize=128 CompilationMode:default CompileCommand: CompileCommandFile: "
     "CompileOnly: CompileThreshold=10000 CompileThresholdScaling=1.0 CompilerDirectivesFile: "
     "-CompilerDirectivesIgnoreCompileCommands CompilerDirectivesLimit=50 "
     "CompilerThreadPriority=-1 CompilerThreadStackSize=1024 +DebugInlinedCalls "
     "+DontCompileHugeMethods -EagerJVMCI -EnableJVMCI -EnableJVMCIProduct FreqInlineSize=325 "
     "IncreaseFirstTierCompileThresholdAt=50 +IncrementalInline -IncrementalInlineForceCleanup "
     "+IncrementalInlineMH +IncrementalInlineVirtual InitialCodeCacheSize=2555904 +Inline "
     "+InlineArrayCopy InlineCacheBufferSize=10240 +InlineClassNatives InlineDataFile: "
     "InlineFrequencyCount=100 +InlineMathNatives +InlineNIOCheckIndex +InlineNatives "
     "+InlineObjectCopy +InlineObjectHash +InlineReflectionGetCallerClass InlineSmallCode=1000 "
     "+InlineSynchronizedMethods +InlineThreadNatives +InlineUnsafeOps JVMCICounterSize=0 "
     "+JVMCICountersExcludeCompiler JVMCIEventLogLevel=1 JVMCIHostThreads=1 "
     "JVMCILibDumpJNIConfig: JVMCILibPath: JVMCINMethodSizeLimit=655360 JVMCIThreads=1 "
     "JVMCITraceLevel=0 LiveNodeCountInliningCutoff=40000 MaxInlineLevel=15 MaxInlineSize=35 "
     "MaxRecursiveInlineLevel=1 MinInliningThreshold=250 NmethodSweepActivity=10 "
     "NonNMethodCodeHeapSize=5242880 NonProfiledCodeHeapSize=22020096 "
     "ProfiledCodeHeapSize=23068672 +ReduceNumberOfCompilerThreads RepeatCompilation=0 "
     "ReservedCodeCacheSize=50331648 -SegmentedCodeCache StartAggressiveSweepingAt=10 "
     "SweeperThreshold=0.5 Tier0BackedgeNotifyFreqLog=10 Tier0Delay=20 "
     "Tier0InvokeNotifyFreqLog=7 Tier0ProfilingStartPercentage=200 Tier23InlineeNotifyFreqLog=20 "
     "Tier2BackEdgeThreshold=0 Tier2BackedgeNotifyFreqLog=14 Tier2CompileThreshold=0 "
     "Tier2InvokeNotifyFreqLog=11 Tier3BackEdgeThreshold=60000 Tier3BackedgeNotifyFreqLog=13 "
     "Tier3CompileThreshold=2000 Tier3DelayOff=2 Tier3DelayOn=5 Tier3InvocationThreshold=200 "
     "Tier3InvokeNotifyFreqLog=10 Tier3LoadFeedback=5 Tier3MinInvocationThreshold=100 "
     "Tier4BackEdgeThreshold=40000 Tier4CompileThreshold=15000 Tier4InvocationThreshold=5000 "
     "Tier4LoadFeedback=3 Tier4MinInvocationThreshold=600 +TieredCompilation "
     "TieredCompileTaskTimeout=50 TieredOldPercentage=1000 TieredRateUpdateMaxTime=25 "
     "TieredRateUpdateMinTime=1 TieredStopAtLevel=4 +UseBimorphicInlining +UseCodeCacheFlushing "
     "-UseCriticalCompilerThreadPriority +UseDynamicNumberOfCompilerThreads +UseInlineCaches "
     "+UseInlineDepthForSpeculativeTypes -UseJVMCICompiler -UseJVMCINativeLibrary "
     "+UseOnlyInlinedBimorphic +UseOptoBiasInlining",
     .apply = NULL},
    {"+AlignVector AllocateInstancePrefetchLines=1 AllocatePrefetchDistance=-1 "
     "AllocatePrefetchInstr=0 AllocatePrefetchLines=3 AllocatePrefetchStepSize=16 "
     "AllocatePrefetchStyle=1 +AllowVectorizeOnDemand BCEATraceLevel=0 +BlockLayoutRotateLoops "
     "+CheckIntrinsics ControlIntrinsic: DisableIntrinsic: +DoEscapeAnalysis "
     "+DoReserveCopyInSuperWord EliminateAllocationArraySizeLimit=64 "
     "EliminateAllocationFieldsLimit=512 +EliminateAllocations +EliminateAutoBox +EliminateLocks "
     "+EliminateNestedLocks -EnableVectorAggressiveReboxing -EnableVectorReboxing "
     "-EnableVectorSupport EscapeAnalysisTimeout=20.0 +EstimateArgEscape "
     "InterpreterProfilePercentage=33 LoopMaxUnroll=16 LoopOptsCount=43 "
     "LoopPercentProfileLimit=10 LoopStripMiningIter=0 LoopStripMiningIterShortLoop=0 "
     "LoopUnrollLimit=60 LoopUnrollMin=4 +LoopUnswitching MaxBCEAEstimateLevel=5 "
     "MaxBCEAEstimateSize=150 MaxJumpTableSize=65000 MaxJumpTableSparseness=5 MaxLoopPad=15 "
     "MaxVectorSize=64 MinJumpTableSize=10 NumberOfLoopInstrToAlign=4 +OptimizeExpensiveOps "
     "+OptimizeFill +OptimizePtrCompare +OptimizeStringConcat -OptoBundling OptoLoopAlignment=16 "
     "+OptoRegScheduling -OptoScheduling +PartialPeelAtUnsignedTests +PartialPeelLoop "
     "PartialPeelNewPhiDelta=0 PerBytecodeTrapLimit=4 PerMethodSpecTrapLimit=5000 "
     "PerMethodTrapLimit=100 -PostLoopMultiversioning PrefetchCopyIntervalInBytes=-1 "
     "PrefetchFieldsAhead=-1 PrefetchScanIntervalInBytes=-1 +ProfileDynamicTypes "
     "+ProfileInterpreter ProfileMaturityPercentage=20 RTMAbortRatio=50 RTMAbortThreshold=1000 "
     "RTMLockingCalculationDelay=0 RTMLockingThreshold=10000 RTMRetryCount=5 "
     "RTMSpinLoopCount=100 RTMTotalCountIncrRate=64 SpecTrapLimitExtraEntries=3 "
     "+SpecialArraysEquals +SpecialEncodeISOArray +SpecialStringCompareTo +SpecialStringEquals "
     "+SpecialStringIndexOf -StressCCP -StressCodeAging -StressIGVN -StressLCM -StressLdcRewrite "
     "StressSeed=0 +SuperWordLoopUnrollAnalysis +SuperWordReductions -TrapBasedNullChecks "
     "-TrapBasedRangeChecks TypeProfileArgsLimit=2 TypeProfileLevel=111 "
     "TypeProfileMajorReceiverPercent=90 TypeProfileParmsLimit=2 TypeProfileWidth=2 -UseAES "
     "+UseAESCTRIntrinsics +UseAESIntrinsics UseAVX=3 +UseAdler32Intrinsics -UseBASE64Intrinsics "
     "-UseBMI1Instructions -UseBMI2Instructions -UseCLMUL +UseCRC32CIntrinsics "
     "+UseCRC32Intrinsics -UseCharacterCompareIntrinsics -UseCopySignIntrinsic "
     "-UseDilithiumIntrinsics -UseKyberIntrinsics "
     "-UseCountedLoopSafepoints -UseFMA +UseGHASHIntrinsics +UseJumpTables +UseLibmIntrinsic "
     "+UseLoopCounter +UseLoopInvariantCodeMotion +UseLoopPredicate +UseMD5Intrinsics "
     "+UseMathExactIntrinsics +UseMontgomeryMultiplyIntrinsic +UseMontgomerySquareIntrinsic "
     "+UseMulAddIntrinsic +UseMultiplyToLenIntrinsic +UseProfiledLoopPredicate -UseRTMDeopt "
     "-UseRTMForStackLocks -UseRTMLocking +UseRTMXendForLockBusy -UseSHA +UseSHA1Intrinsics "
     "+UseSHA256Intrinsics -UseSHA3Intrinsics +UseSHA512Intrinsics UseSSE=99 -UseSSE42Intrinsics "
     "+UseSignumIntrinsic +UseSquareToLenIntrinsic +UseSubwordForMaxVector +UseSuperWord "
     "+UseSwitchProfiling +UseTypeProfile -UseVectorCmov +UseVectorMacroLogic -UseVectorStubs "
     "+UseVectorizedMismatchIntrinsic -UseXMMForArrayCopy -UseXMMForObjInit -UseXmmI2D "
     "-UseXmmI2F +UseXmmLoadAndClearUpper -UseXmmRegToRegMoveAll ValueMapInitialSize=11 "
     "ValueMapMaxLoopSize=8",
     .apply = NULL},

    /* HotSpot's threads, locks, archives, counters and self-checks. */
    {"-AdjustStackSizeForTLS ArchiveRelocationMode=1 AsyncLogBufferSize=2097152 "
     "AvgMonitorsPerThreadEstimate=1024 BiasedLockingBulkRebiasThreshold=20 "
     "BiasedLockingBulkRevokeThreshold=40 BiasedLockingDecayTime=25000 "
     "BiasedLockingStartupDelay=0 -DebugNonSafepoints -DisablePrimordialThreadGuardPages "
     "+DumpPrivateMappingsInCore +DumpReplayDataOnError +DumpSharedMappingsInCore "
     "-EnableThreadSMRStatistics -ErrorFileToStderr ErrorLogPrintCodeLimit=3 ErrorLogTimeout=120 "
     "-ExtensiveErrorReports ExtraSharedClassListFile: GuaranteedSafepointInterval=1000 "
     "+JavaMonitorsInStackTrace "
     "JavaPriority10_To_OSPriority=-1 JavaPriority1_To_OSPriority=-1 "
     "JavaPriority2_To_OSPriority=-1 JavaPriority3_To_OSPriority=-1 "
     "JavaPriority4_To_OSPriority=-1 JavaPriority5_To_OSPriority=-1 "
     "JavaPriority6_To_OSPriority=-1 JavaPriority7_To_OSPriority=-1 "
     "JavaPriority8_To_OSPriority=-1 JavaPriority9_To_OSPriority=-1 +LoadExecStackDllInVMThread "
     "+LogEvents LogEventsBufferEntries=20 LogFile: MonitorDeflationMax=1000000 "
     "MonitorUnlinkBatch=500 MonitorUsedDeflationThreshold=90 -OmitStackTraceInFastThrow "
     "OnStackReplacePercentage=140 -PerfAllowAtExitRegistration -PerfBypassFileSystemCheck "
     "PerfDataMemorySize=32768 PerfDataSamplingInterval=50 PerfDataSaveFile: "
     "-PerfDisableSharedMem PerfMaxStringConstLength=1024 -RequireSharedSpaces "
     "+RestrictReservedStack -SafepointALot SafepointTimeoutDelay=10000 SharedArchiveConfigFile: "
     "SharedArchiveFile: SharedBaseAddress=34359738368 SharedClassListFile: "
     "SharedSymbolTableBucketSize=4 StackRedPages=1 StackReservedPages=1 StackShadowPages=20 "
     "StackYellowPages=2 StringTableSize=65536 -SuppressFatalErrorMessage SymbolTableSize=32768 "
     "-THPStackMitigation ThreadPriorityPolicy=0 -UseBiasedLocking "
     "-UseCriticalJavaThreadPriority -UseHeavyMonitors +UseLinuxPosixThreadCPUClocks "
     "+UseNotificationThread +UseOnStackReplacement -UsePerfData -UseSharedSpaces "
     "+UseThreadPriorities VMThreadPriority=-1 VMThreadStackSize=1024 -VerifyAdapterCalls "
     "VerifyArchivedFields=0 -VerifyBeforeExit -VerifyBeforeIteration -VerifyDuringStartup "
     "-VerifyMethodHandles +VerifyObjectStartArray -VerifyReceiverTypes -VerifyRememberedSets "
     "-VerifySharedSpaces -VerifyStringTableAtExit VerifySubSet:",
     .apply = NULL},
    {"AVX3Threshold=4096 AbortVMOnVMOperationTimeoutDelay=1000 +AggressiveUnboxing AliasLevel=3 "
     "-AllowArchivingWithJavaAgent -AllowRedefinitionToAddDeleteMethods -AllowUserSignalHandlers "
     "-AlwaysActAsServerClassMachine -AlwaysAtomicAccesses -AlwaysRestoreFPU "
     "-AlwaysSafeConstructors ArrayAllocatorMallocLimit=-1 ArrayCopyLoadStoreMaxElem=8 "
     "AsyncDeflationInterval=250 BaseFootPrintEstimate=268435456 +BlockLayoutByFrequency "
     "BlockLayoutMinDiamondPercentage=20 CompressedClassSpaceSize=1073741824 "
     "ConditionalMoveLimit=3 ContendedPaddingWidth=128 "
     "-CriticalJNINatives -DeoptimizeNMethodBarriersALot "
     "+DisplayVMOutput -DisplayVMOutputToStdout DominatorSearchLimit=1000 -DontYieldALot "
     "+DynamicallyResizeSystemDictionaries -EagerXrunInit +EnableContended "
     "-ExpandSubTypeCheckAtParseTime +FilterSpuriousWakeups "
     "-FlightRecorder +FoldStableValues -ForceTimeHighResolution -ForceUnreachable "
     "GuaranteedAsyncDeflationInterval=60000 -HandshakeALot HandshakeTimeout=0 "
     "HotMethodDetectionLimit=100000 +IdealizeClearArrayNode +ImplicitNullChecks "
     "InitArrayShortSize=64 +IntelJccErratumMitigation InteriorEntryAlignment=16 "
     "MallocMaxTestWords=0 MaxJNILocalCapacity=65536 MaxLabelRootDepth=1100 MaxNodeLimit=80000 "
     "MaxTrivialSize=6 +MethodFlushing MinPassesBeforeFlush=10 MultiArrayExpandLimit=6 "
     "-NeverActAsServerClassMachine NoAsyncDeflationProgressMax=3 NodeLimitFudgeFactor=2000 "
     "ObjectCountCutOffPercent=0.5 PauseAtStartupFile: PerBytecodeRecompilationCutoff=200 "
     "PerMethodRecompilationCutoff=400 +PreferContainerQuotaForCPUCount "
     "-PreferInterpreterNativeStubs -PreserveFramePointer PrintAssemblyOptions: +PrintBootstrap "
     "ProcessDistributionStride=4 QueuedAllocationWarningCount=0 +RangeCheckElimination "
     "+ReassociateInvariants +ReduceBulkZeroing +ReduceFieldZeroing ReplayDataFile: "
     "-RestoreMXCSROnJNICalls +RestrictContended +RewriteBytecodes +RewriteFrequentPairs "
     "+SerializeVMOutput +ShowRegistersOnAssert +SplitIfBlocks ThresholdTolerance=10 "
     "-TimeLinearScan TimerSlack=-1 TrackedInitializationLimit=50 -TrustFinalNonStaticFields "
     "UnguardOnExecutionViolation=0 -UseAddressNop UseBootstrapCallInfo=1 "
     "-UseCMoveUnconditionally +UseCodeAging -UseContainerCpuShares "
     "-UseCountLeadingZerosInstruction -UseCountTrailingZerosInstruction +UseCounterDecay "
     "-UseCpuAllocPath +UseDivMod +UseEmptySlotsInSupers -UseFPUForSpilling +UseFastJNIAccessors "
     "-UseFastStosb -UseFastUnorderedTimeStamps +UseIncDec -UseKNLSetting -UseNewCode "
     "-UseNewCode2 -UseNewCode3 -UseNewLongLShift -UseOprofile -UsePopCountInstruction "
     "+UseSignalChaining +UseStoreImmI16 +UseTypeSpeculation +UseUnalignedAccesses "
     "-UseUnalignedLoadStores +UseVtableBasedCHA ValueSearchLimit=1000 +CreateMinidumpOnCrash",
     .apply = NULL},

    /* New in 21. */
    {"+VMContinuations", .is_fixed = true, .since = 21},
    {"-CIPrintCompilerName -ShowCarrierFrames -TraceDeoptimization", warn, .reason = NO_REPORT,
     .since = 21},
    {"LockingMode=1", .since = 21, .in_force = locking_in_force},
    {"-ReplayCompiles", refuse, .reason = FOR_DEBUGGING, .since = 21},
    {"-AlwaysPreTouchStacks -AutoCreateSharedArchive CodeEntryAlignment=32 "
     "+DelayCompilerStubsGeneration +DoJVMTIVirtualThreadTransitions +DuplicateBackedge "
     "-ErrorLogSecondaryErrorDetails G1NumCardsCostSampleThreshold=1000 "
     "G1RemSetArrayOfCardsEntries=32 G1RemSetCoarsenHowlBitmapToHowlFullPercent=90 "
     "G1RemSetCoarsenHowlToFullPercent=90 G1RemSetFreeMemoryKeepExcessRatio=0.1 "
     "G1RemSetFreeMemoryRescheduleDelayMillis=10 G1RemSetFreeMemoryStepDurationMillis=1.0 "
     "G1RemSetHowlMaxNumBuckets=8 G1RemSetHowlNumBuckets=8 "
     "G1RestoreRetainedRegionChunksPerWorker=16 +G1UseConcRefinement GCCardSizeInBytes=512 "
     "InlineFrequencyRatio=0.25 +InlineSecondarySupersTest JVMCICompilerIdleDelay=1000 "
     "JVMCINativeLibraryErrorFile: JVMCINativeLibraryThreadFraction=0.33 "
     "JVMCIThreadsPerNativeLibraryRuntime=1 MallocLimit: "
     "MinInlineFrequencyRatio=0.0085 +OptimizeUnstableIf -ReplayIgnoreInitErrors -ReplayReduce "
     "ReplaySuppressInitializers=2 -StressIncrementalInlining -StressSecondarySupers "
     "+UseChaCha20Intrinsics -UseGraalJIT +UseMadvPopulateWrite +UsePoly1305Intrinsics "
     "+UseSecondarySupersCache +UseSecondarySupersTable -UseSystemMemoryBarrier "
     "+UseThreadsLockThrottleLock +UseVectorizedHashCodeIntrinsic -VerifySecondarySupers "
     "ZAsyncUnmappingLimit=100.0 +ZBufferStoreBarriers ZCollectionIntervalMajor=-1.0 "
     "ZCollectionIntervalMinor=-1.0 -ZCollectionIntervalOnly -ZGenerational "
     "ZIndexDistributorStrategy=0 ZOldGCThreads=0 ZTenuringThreshold=-1 -ZVerifyRemembered "
     "ZYoungCompactionLimit=25.0 ZYoungGCThreads=0",
     .since = 21},

    /* New in 25. */
    {"-UseCompactObjectHeaders", .is_fixed = true, .since = 25},
    {"AOTMode:", set_archive_mode, .reason = NO_ARCHIVES, .since = 25},
    {"AOTCacheOutput:", warn, .reason = NO_ARCHIVES, .since = 25},
    {"-AOTPrintTrainingInfo LogClassLoadingCauseFor: -PrintCompilerMemoryStatisticsAtExit "
     "-PrintMemoryMapAtExit -PrintVMInfoAtExit",
     warn, .reason = NO_REPORT, .since = 25},
    {"-AOTAdapterCaching AOTCache: +AOTCacheParallelRelocation -AOTClassLinking "
     "AOTCodeMaxSize=10485760 -AOTCompileEagerly AOTConfiguration: -AOTInvokeDynamicLinking "
     "-AOTRecordTraining -AOTReplayTraining -AOTStubCaching -AOTVerifyTrainingData "
     "-AbortVMOnAOTCodeFailure AbortVMOnSafepointTimeoutDelay=0 +AlwaysRecordEvolDependencies "
     "AutoVectorizationOverrideProfitability=1 -CaptureBailoutInformation "
     "-DeoptimizeOnAllocationException -EnableX86ECoreOpts FullGCHeapDumpLimit=0 "
     "G1NumCodeRootsCostSampleThreshold=100 G1NumCollectionsKeepPinned=8 G1OldCSetGroupSize=5 "
     "G1RetainRegionLiveThresholdPercent=85 +LibJVMCICompilerThreadHidden "
     "LightweightFastLockingSpins=13 +LoopMultiversioning +MergeStores +ProfileExceptionHandlers "
     "+ReduceAllocationMerges ServiceThreadCleanupInterval=1000 ShenandoahAgingCyclePeriod=1 "
     "+ShenandoahAllowOldMarkingPreemption -ShenandoahCardBarrier ShenandoahCoalesceChance=0 "
     "ShenandoahDoNotIgnoreGrowthAfterYoungCycles=50 ShenandoahExpediteMixedThreshold=10 "
     "ShenandoahExpeditePromotionsThreshold=5 +ShenandoahGenerationalAdaptiveTenuring "
     "-ShenandoahGenerationalCensusAtEvac +ShenandoahGenerationalCensusIgnoreOlderCohorts "
     "ShenandoahGenerationalHumongousReserve=0 ShenandoahGenerationalMaxTenuringAge=15 "
     "ShenandoahGenerationalMinTenuringAge=1 "
     "ShenandoahGenerationalTenuringCohortPopulationThreshold=4096 "
     "ShenandoahGenerationalTenuringMortalityRateThreshold=0.1 "
     "ShenandoahGuaranteedOldGCInterval=600000 ShenandoahGuaranteedYoungGCInterval=300000 "
     "ShenandoahIgnoreGarbageThreshold=5 ShenandoahIgnoreOldGrowthBelowPercentage=10 "
     "ShenandoahMaxYoungPercentage=100 ShenandoahMinOldGenGrowthPercent=12.5 "
     "ShenandoahMinYoungPercentage=20 ShenandoahMinimumOldTimeMs=100 "
     "ShenandoahNoProgressThreshold=5 ShenandoahOldCompactionReserve=8 "
     "ShenandoahOldEvacRatioPercent=75 ShenandoahOldEvacWaste=1.4 "
     "ShenandoahOldGarbageThreshold=15 ShenandoahPromoEvacWaste=1.2 -SkipTier2IfPossible "
     "-StressMacroExpansion -StressUnstableIfTraps SuperWordAutomaticAlignment=1 "
     "SuperWordStoreToLoadForwardingFailureDetection=16 Tier0ProfileDelayFactor=100.0 "
     "Tier2ProfileDelayFactor=250.0 TypeProfileSubTypeCheckCommonThreshold=50 -UseAPX "
     "+UseIntPolyIntrinsics -UseObjectMonitorTable +UseStoreStoreForCtor "
     "UserThreadWaitAttemptsAtExit=30 VerifyConstraintCasts=0 X86ICacheSync=3 "
     "-ZStressFastMediumPageAllocation +ZUseMediumPageSizeRange",
     .since = 25},
    {0},
};
