#include "host/options/flag_history.h"

#include <string.h>

#include "atoll.h"
#include "runtime/types.h"

/* Names are separated by spaces. */
static const struct {
    int release;
    const char *dropped; /* By it, or since the release in the row before. */
    const char *obsolete;
} history[] = {
    {17, "",
     "AssertOnSuspendWaitFailure SuspendRetryCount SuspendRetryDelay TraceSuspendWaitFailures"},
    {21,
     "AliasLevel AlwaysLockClassLoader BiasedLockingBulkRebiasThreshold "
     "BiasedLockingBulkRevokeThreshold BiasedLockingDecayTime BiasedLockingStartupDelay "
     "CriticalJNINatives DumpSharedSpaces DynamicDumpSharedSpaces "
     "DynamicallyResizeSystemDictionaries ExtendedDTraceProbes FilterSpuriousWakeups "
     "G1ConcRSHotCardLimit G1ConcRSLogCacheSize G1ConcRefinementGreenZone "
     "G1ConcRefinementRedZone G1ConcRefinementServiceIntervalMillis "
     "G1ConcRefinementThresholdStep G1ConcRefinementYellowZone G1EagerReclaimHumongousObjects "
     "G1EagerReclaimHumongousObjectsWithStaleRefs G1RSetRegionEntries G1RSetSparseRegionEntries "
     "G1UseAdaptiveConcRefinement G1UsePreventiveGC G1VerifyRSetsDuringFullGC "
     "GCParallelVerificationEnabled HotMethodDetectionLimit InlineFrequencyCount "
     "InlineNIOCheckIndex LogTouchedMethods MallocMaxTestWords MetaspaceGuardAllocations "
     "MetaspaceHandleDeallocations MetaspaceReclaimPolicy MinInliningThreshold "
     "PreferContainerQuotaForCPUCount PrefetchFieldsAhead PrintBiasedLockingStatistics "
     "PrintPreciseBiasedLockingStatistics PrintSharedDictionary PrintTouchedMethodsAtExit "
     "RefDiscoveryPolicy RequireSharedSpaces ShenandoahElasticTLAB "
     "ShenandoahLoopOptsAfterExpansion ShenandoahNMethodBarrier ShenandoahSelfFixing "
     "ShenandoahSuspendibleWorkers ShenandoahUnloadClassesFrequency StressCodeAging "
     "UseBiasedLocking UseCodeAging UseContainerCpuShares UseHeavyMonitors UseOptoBiasInlining "
     "UseSharedSpaces",
     "DumpSharedSpaces DynamicDumpSharedSpaces EnableWaitForParallelLoad G1ConcRSHotCardLimit "
     "G1ConcRSLogCacheSize G1ConcRefinementGreenZone G1ConcRefinementRedZone "
     "G1ConcRefinementServiceIntervalMillis G1ConcRefinementThresholdStep "
     "G1ConcRefinementYellowZone G1UseAdaptiveConcRefinement G1UsePreventiveGC "
     "MetaspaceReclaimPolicy RefDiscoveryPolicy RequireSharedSpaces UseSharedSpaces"},
    {25,
     "AdaptiveSizePolicyCollectionCostMargin ArrayAllocatorMallocLimit BaseFootPrintEstimate "
     "DefaultMaxRAMFraction DoReserveCopyInSuperWord DontYieldALot ExpandSubTypeCheckAtParseTime "
     "GCLockerEdenExpansionPercent GCLockerRetryAllocationCount HeapFirstMaximumCompactionCount "
     "InitialRAMFraction InlineCacheBufferSize MaxGCMinorPauseMillis MaxRAMFraction "
     "MinRAMFraction NUMAPageScanRate OldSize ParallelOldDeadWoodLimiterMean "
     "ParallelOldDeadWoodLimiterStdDev PerfDataSamplingInterval PostLoopMultiversioning "
     "PreserveAllAnnotations PrintMethodFlushingStatistics PrintPreciseRTMLockingStatistics "
     "ProcessDistributionStride RTMAbortRatio RTMAbortThreshold RTMLockingCalculationDelay "
     "RTMLockingThreshold RTMRetryCount RTMSpinLoopCount RTMTotalCountIncrRate "
     "RegisterFinalizersAtInit ScavengeBeforeFullGC ShenandoahHumongousThreshold "
     "ShenandoahIUBarrier TLABStats TimeLinearScan UseCounterDecay UseEmptySlotsInSupers "
     "UseHugeTLBFS UseLinuxPosixThreadCPUClocks UseNotificationThread UseRTMDeopt "
     "UseRTMForStackLocks UseRTMLocking UseRTMXendForLockBusy UseSHM UseVtableBasedCHA "
     "VerifyGCLevel VerifyObjectStartArray VerifyRememberedSets ZAsyncUnmappingLimit "
     "ZGenerational ZMarkStackSpaceLimit ZVerifyViews",
     "DumpSharedSpaces DynamicDumpSharedSpaces MetaspaceReclaimPolicy PerfDataSamplingInterval "
     "RequireSharedSpaces UseLinuxPosixThreadCPUClocks UseSharedSpaces ZGenerational "
     "ZMarkStackSpaceLimit"},
};

static bool lists(const char *names, const char *name, size_t length)
{
    const char *end = strchr(names, '\0');
    for (const char *at = names; length && (at = memmem(at, (size_t)(end - at), name, length));
         at++)
        if ((at == names || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

bool flag_is_dropped(const char *name, size_t length, int release)
{
    for (size_t i = 0; i < COUNT_OF(history) && history[i].release <= release; i++)
        if (lists(history[i].dropped, name, length))
            return true;
    return false;
}

bool flag_is_obsolete(const char *name, size_t length, int release)
{
    for (size_t i = 0; i < COUNT_OF(history); i++)
        if ((history[i].release == release || release == ATOLL_ANY_RELEASE) &&
            lists(history[i].obsolete, name, length))
            return true;
    return false;
}
