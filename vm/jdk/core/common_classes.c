#include "jdk/core/common_classes.h"

const ClassNames classes_to_initialize[] = {
    {"java/io", "BufferedReader ByteArrayInputStream FileCleanable RandomAccessFile"},
    {"java/lang",
     "Character$CharacterCache CharacterData00 Class$Atomic Class$ReflectionData "
     "ClassNotFoundException Package$VersionInfo PublicMethods$Key Shutdown StrictMath "
     "StringBuffer StringUTF16 System$Logger$Level System$LoggerFinder"},
    {"java/lang/invoke",
     "VarHandle VarHandleBooleans$FieldInstanceReadOnly "
     "VarHandleBooleans$FieldInstanceReadWrite VarHandleInts$FieldInstanceReadOnly "
     "VarHandleInts$FieldInstanceReadWrite VarHandleLongs$FieldInstanceReadOnly "
     "VarHandleLongs$FieldInstanceReadWrite VarHandleReferences$FieldInstanceReadOnly "
     "VarHandleReferences$FieldInstanceReadWrite VarHandles"},
    {"java/lang/runtime", "ObjectMethods"},
    {"java/math", "BigInteger MathContext RoundingMode"},
    {"java/net", "InetSocketAddress ServerSocket StandardProtocolFamily StandardSocketOptions"},
    {"java/nio",
     "ByteBufferAsLongBufferL CharBuffer DirectByteBuffer DirectByteBuffer$Deallocator "
     "DirectByteBufferR DirectIntBufferRU DirectIntBufferU HeapCharBuffer IntBuffer LongBuffer "
     "MappedByteBuffer"},
    {"java/nio/channels", "FileChannel SelectionKey Selector SocketChannel"},
    {"java/nio/channels/spi", "AbstractSelectableChannel AbstractSelectionKey AbstractSelector"},
    {"java/nio/charset", "CharsetDecoder CoderResult StandardCharsets"},
    {"java/nio/file", "AccessMode Files LinkOption StandardOpenOption"},
    {"java/nio/file/spi", "FileSystemProvider"},
    {"java/security", "BasicPermissionCollection Permissions SecureClassLoader$DebugHolder"},
    {"java/time",
     "DayOfWeek Duration Instant LocalDate LocalDate$1 LocalDateTime LocalTime LocalTime$1 Month "
     "ZoneId ZoneOffset ZonedDateTime$1"},
    {"java/time/chrono", "AbstractChronology IsoChronology"},
    {"java/time/format",
     "DateTimeFormatterBuilder DateTimeFormatterBuilder$2 "
     "DateTimeFormatterBuilder$NumberPrinterParser "
     "DateTimeFormatterBuilder$OffsetIdPrinterParser DateTimeFormatterBuilder$SettingsParser "
     "DateTimeFormatterBuilder$ZoneTextPrinterParser DateTimeTextProvider DecimalStyle "
     "ResolverStyle SignStyle TextStyle"},
    {"java/time/temporal",
     "ChronoField ChronoUnit IsoFields IsoFields$Field IsoFields$Unit JulianFields "
     "JulianFields$Field TemporalQueries"},
    {"java/time/zone", "ZoneRules"},
    {"java/util",
     "AbstractList$RandomAccessSpliterator BitSet Collections$EmptyEnumeration "
     "Collections$EmptyIterator ComparableTimSort Comparators$NaturalOrderComparator Date "
     "EnumMap Formatter Formatter$Flags Formatter$FormatSpecifier IdentityHashMap Locale$Cache "
     "Locale$Category OptionalDouble OptionalInt OptionalLong PriorityQueue "
     "ResourceBundle$Control ResourceBundle$NoFallbackControl ResourceBundle$SingleFormatControl "
     "Scanner ServiceLoader ServiceLoader$LazyClassPathLookupIterator "
     "ServiceLoader$ModuleServicesLookupIterator Spliterators StringJoiner TaskQueue TimSort "
     "Timer TreeMap TreeSet"},
    {"java/util/concurrent",
     "ConcurrentLinkedQueue ConcurrentSkipListMap FutureTask ThreadPoolExecutor TimeUnit"},
    {"java/util/concurrent/atomic",
     "AtomicBoolean AtomicLong AtomicMarkableReference AtomicReference AtomicReferenceArray"},
    {"java/util/concurrent/locks",
     "AbstractQueuedSynchronizer LockSupport ReentrantReadWriteLock ReentrantReadWriteLock$Sync"},
    {"java/util/jar", "Attributes$Name"},
    {"java/util/regex", "ASCII Pattern Pattern$BitClass Pattern$Qtype"},
    {"java/util/stream",
     "AbstractPipeline Collector$Characteristics Collectors FindOps$FindSink$OfInt "
     "FindOps$FindSink$OfRef IntPipeline$StatelessOp MatchOps$MatchKind Nodes "
     "ReferencePipeline$StatefulOp ReferencePipeline$StatelessOp StreamOpFlag StreamOpFlag$Type "
     "StreamShape"},
    {"java/util/zip", "CRC32 Checksum Checksum$1 Inflater ZipCoder ZipUtils"},
    {"jdk/internal/loader", "NativeLibraries$NativeLibraryImpl"},
    {"jdk/internal/math", "FDBigInteger FloatingDecimal"},
    {"jdk/internal/misc", "TerminatingThreadLocal"},
    {"jdk/internal/perf", "Perf PerfCounter PerfCounter$CoreCounters"},
    {"jdk/internal/reflect", "ConstantPool NativeConstructorAccessorImpl NativeMethodAccessorImpl"},
    {"sun/nio/ch", "NativeThreadSet SelectionKeyImpl SelectorImpl Util$BufferCache"},
    {"sun/nio/cs", "ISO_8859_1 StreamDecoder US_ASCII UTF_8$Decoder"},
    {"sun/nio/fs",
     "NativeBuffer NativeBuffers UnixChannelFactory UnixFileSystemProvider UnixNativeDispatcher "
     "UnixPath"},
    {"sun/reflect/annotation", "AnnotationParser"},
    {"sun/util/cldr",
     "CLDRBaseLocaleDataMetaInfo CLDRBaseLocaleDataMetaInfo$TZCanonicalIDMapHolder"},
    {"sun/util/locale",
     "BaseLocale BaseLocale$Cache BaseLocale$Key InternalLocaleBuilder LanguageTag"},
    {"sun/util/locale/provider",
     "BaseLocaleDataMetaInfo CalendarDataUtility "
     "CalendarDataUtility$CalendarFieldValueNameGetter "
     "CalendarDataUtility$CalendarFieldValueNamesMapGetter CalendarNameProviderImpl "
     "CalendarNameProviderImpl$LengthBasedComparator LocaleProviderAdapter$1 "
     "LocaleProviderAdapter$Type LocaleServiceProviderPool TimeZoneNameProviderImpl "
     "TimeZoneNameUtility TimeZoneNameUtility$TimeZoneNameGetter"},
    {"sun/util/logging", "PlatformLogger PlatformLogger$Level"},
    {"sun/util/resources",
     "LocaleData LocaleData$LocaleDataStrategy LocaleData$SupplementaryStrategy"},
    {0},
};

const ClassNames classes_to_initialize_up_to_21[] = {
    {"java/math", "BigDecimal"}, /* In 25 it makes the common ForkJoinPool. */
    {0},
};

const ClassNames classes_to_initialize_from_21[] = {
    {"java/lang", "Long$LongCache"},
    {"java/util", "ArrayList$SubList Arrays$ArrayList Collections$SingletonList"},
    {"jdk/internal/misc", "Blocker MainMethodFinder MethodFinder PreviewFeatures"},
    {0},
};

const ClassNames classes_to_link[] = {
    {"java/io",
     "ByteArrayOutputStream DataInput DataInputStream DataOutput FileInputStream* "
     "FileNotFoundException IOException InputStreamReader PrintWriter RandomAccessFile* Reader "
     "StringReader StringWriter"},
    {"java/lang",
     "ArrayIndexOutOfBoundsException AssertionError Class$1 Class$3 CompoundEnumeration "
     "IllegalAccessException IllegalStateException IncompatibleClassChangeError "
     "IndexOutOfBoundsException InstantiationException InterruptedException NamedPackage "
     "NoSuchFieldError NumberFormatException Package* PublicMethods* Readable Record "
     "ReflectiveOperationException Runtime$Version RuntimePermission SecurityException Shutdown* "
     "StringCoding StringLatin1* StringUTF16* System$Logger ThreadLocal* "
     "UnsupportedOperationException"},
    {"java/lang/annotation", "Annotation"},
    {"java/lang/invoke", "ConstantBootstraps VarForm VarHandle* VarHandleGuards"},
    {"java/lang/module", "ModuleReader"},
    {"java/lang/reflect", "Constructor InvocationTargetException"},
    {"java/net",
     "DefaultInterface Inet4Address Inet6Address* Inet6AddressImpl InetAddress* InetAddressImpl "
     "InetAddressImplFactory InetSocketAddress* JarURLConnection MalformedURLException "
     "NetworkInterface ProtocolFamily SocketAddress SocketImpl SocketOption SocketOptions URI* "
     "URISyntaxException URLConnection"},
    {"java/nio", "Bits* DirectByteBuffer*"},
    {"java/nio/channels",
     "ByteChannel Channel Channels GatheringByteChannel InterruptibleChannel NetworkChannel "
     "ReadableByteChannel ScatteringByteChannel SeekableByteChannel SelectableChannel "
     "ServerSocketChannel WritableByteChannel"},
    {"java/nio/channels/spi", "AbstractInterruptibleChannel* AbstractSelector* SelectorProvider*"},
    {"java/nio/file", "FileSystem FileSystems* OpenOption Path Paths Watchable"},
    {"java/nio/file/attribute",
     "AttributeView BasicFileAttributeView BasicFileAttributes DosFileAttributeView "
     "DosFileAttributes FileAttribute FileAttributeView FileTime PosixFileAttributes "
     "UserDefinedFileAttributeView"},
    {"java/security",
     "AllPermission PermissionCollection PrivilegedExceptionAction SecureClassLoader* Security*"},
    {"java/text", "DecimalFormatSymbols"},
    {"java/text/spi",
     "BreakIteratorProvider CollatorProvider DateFormatProvider DateFormatSymbolsProvider "
     "DecimalFormatSymbolsProvider NumberFormatProvider"},
    {"java/time", "Clock InstantSource LocalDate* LocalTime* Period ZoneRegion ZonedDateTime*"},
    {"java/time/chrono",
     "ChronoLocalDate ChronoLocalDateTime ChronoPeriod ChronoZonedDateTime Chronology"},
    {"java/time/format",
     "DateTimeFormatter DateTimeFormatterBuilder* DateTimePrintContext DateTimeTextProvider*"},
    {"java/time/temporal",
     "IsoFields* JulianFields* Temporal TemporalAccessor TemporalAdjuster TemporalAmount "
     "TemporalField TemporalQueries* TemporalQuery TemporalUnit ValueRange"},
    {"java/util",
     "AbstractList* AbstractMap* AbstractQueue AbstractSequentialList ArrayDeque* "
     "Arrays$LegacyMergeSort Collections$1 Collections$SingletonMap Collections$SingletonSet "
     "Collections$SynchronizedCollection Collections$SynchronizedSet "
     "Collections$UnmodifiableCollection Collections$UnmodifiableCollection$1 "
     "Collections$UnmodifiableList Collections$UnmodifiableRandomAccessList "
     "Collections$UnmodifiableSet Comparators* EnumMap* EnumSet Enumeration Formattable "
     "Formatter* HashMap$ValueIterator HashMap$Values IdentityHashMap$IdentityHashMapIterator "
     "IdentityHashMap$KeyIterator IdentityHashMap$KeySet LinkedHashMap* LinkedHashSet "
     "LinkedList* ListResourceBundle Locale* MissingResourceException NavigableSet "
     "NoSuchElementException Properties* RegularEnumSet ResourceBundle* ServiceLoader* SortedSet "
     "Spliterator* Spliterators* Stack StringTokenizer TimeZone Timer* TimerTask TimerThread "
     "TreeMap$Entry Vector"},
    {"java/util/concurrent",
     "ConcurrentHashMap$BaseIterator ConcurrentHashMap$CollectionView "
     "ConcurrentHashMap$EntryIterator ConcurrentHashMap$EntrySetView "
     "ConcurrentHashMap$ForwardingNode ConcurrentHashMap$KeySetView ConcurrentHashMap$MapEntry "
     "ConcurrentHashMap$Traverser ConcurrentHashMap$ValueIterator ConcurrentHashMap$ValuesView "
     "ConcurrentNavigableMap ConcurrentSkipListMap$Index ConcurrentSkipListMap$Node "
     "ConcurrentSkipListSet CopyOnWriteArrayList* CountDownLatch* Executor Executors "
     "LinkedBlockingQueue"},
    {"java/util/concurrent/atomic", "AtomicMarkableReference* LongAdder Striped64"},
    {"java/util/concurrent/locks",
     "AbstractOwnableSynchronizer Lock ReentrantLock* ReentrantReadWriteLock*"},
    {"java/util/function",
     "BiConsumer BiFunction BinaryOperator Consumer IntConsumer IntPredicate"},
    {"java/util/jar", "Attributes* JarEntry JarFile* JarVerifier JavaUtilJarAccessImpl Manifest*"},
    {"java/util/regex", "CharPredicates MatchResult Matcher Pattern*"},
    {"java/util/spi",
     "CalendarDataProvider CalendarNameProvider CurrencyNameProvider LocaleNameProvider "
     "LocaleServiceProvider TimeZoneNameProvider"},
    {"java/util/stream",
     "BaseStream Collector* Collectors* FindOps* IntPipeline* IntStream LongPipeline MatchOps* "
     "PipelineHelper ReduceOps* ReferencePipeline* Sink* SortedOps* Stream StreamOpFlag* "
     "StreamSupport TerminalOp TerminalSink"},
    {"java/util/zip",
     "Checksum* Inflater* InflaterInputStream ZipCoder* ZipConstants ZipEntry ZipFile*"},
    {"jdk/internal/access",
     "JavaIORandomAccessFileAccess JavaNetInetAddressAccess JavaSecurityPropertiesAccess "
     "JavaUtilJarAccess JavaUtilResourceBundleAccess JavaUtilZipFileAccess"},
    {"jdk/internal/jimage",
     "BasicImageReader* ImageHeader ImageLocation ImageReader* ImageReaderFactory* ImageStrings "
     "ImageStringsReader NativeImageBuffer*"},
    {"jdk/internal/jimage/decompressor", "Decompressor"},
    {"jdk/internal/loader",
     "BuiltinClassLoader* FileURLMapper NativeLibraries* NativeLibrary Resource URLClassPath*"},
    {"jdk/internal/logger",
     "AbstractLoggerWrapper BootstrapLogger* DefaultLoggerFinder* LazyLoggers* "
     "SimpleConsoleLogger SurrogateLogger"},
    {"jdk/internal/misc", "TerminatingThreadLocal* VM*"},
    {"jdk/internal/module", "Resources SystemModuleFinders*"},
    {"jdk/internal/perf", "Perf* PerfCounter*"},
    {"jdk/internal/reflect",
     "CallerSensitive ConstructorAccessor ConstructorAccessorImpl "
     "DelegatingConstructorAccessorImpl DelegatingMethodAccessorImpl MagicAccessorImpl "
     "MethodAccessor MethodAccessorImpl"},
    {"jdk/internal/util", "Preconditions*"},
    {"jdk/internal/util/jar", "JarIndex"},
    {"sun/launcher", "LauncherHelper"},
    {"sun/net", "NetHooks* NetProperties*"},
    {"sun/net/ext", "ExtendedSocketOptions"},
    {"sun/net/util", "URLUtil"},
    {"sun/net/www", "MessageHeader URLConnection"},
    {"sun/net/www/protocol/file", "FileURLConnection"},
    {"sun/net/www/protocol/jar", "JarFileFactory JarURLConnection* URLJarFile*"},
    {"sun/net/www/protocol/jrt", "Handler"},
    {"sun/nio/ch",
     "ChannelInputStream DefaultSelectorProvider DirectBuffer EPoll EPollSelectorImpl "
     "EPollSelectorProvider EventFD FileChannelImpl* FileDispatcher FileDispatcherImpl IOStatus "
     "IOUtil Interruptible NativeDispatcher NativeThread Net* SelChImpl SelectorProviderImpl "
     "ServerSocketAdaptor ServerSocketChannelImpl SocketChannelImpl SocketDispatcher Util*"},
    {"sun/nio/cs", "UTF_16 UTF_16BE UTF_16LE UTF_8*"},
    {"sun/nio/fs",
     "AbstractBasicFileAttributeView AbstractFileSystemProvider DefaultFileSystemProvider "
     "DynamicFileAttributeView LinuxFileSystem LinuxFileSystemProvider NativeBuffer* "
     "NativeBuffers* UnixChannelFactory* UnixFileAttributeViews* UnixFileAttributes* UnixFileKey "
     "UnixFileModeAttribute UnixFileSystem Util"},
    {"sun/security/action", "GetBooleanAction GetIntegerAction"},
    {"sun/security/util",
     "Debug LazyCodeSourcePermissionCollection ManifestEntryVerifier SecurityProperties "
     "SignatureFileVerifier"},
    {"sun/text/resources",
     "FormatData FormatData_en FormatData_en_US JavaTimeSupplementary JavaTimeSupplementary_en"},
    {"sun/text/resources/cldr", "FormatData FormatData_en"},
    {"sun/util/calendar", "ZoneInfo ZoneInfoFile*"},
    {"sun/util/cldr",
     "CLDRBaseLocaleDataMetaInfo* CLDRCalendarNameProviderImpl CLDRLocaleProviderAdapter "
     "CLDRTimeZoneNameProviderImpl"},
    {"sun/util/locale",
     "BaseLocale* InternalLocaleBuilder* LocaleObjectCache* LocaleUtils ParseStatus "
     "StringTokenIterator"},
    {"sun/util/locale/provider",
     "AvailableLanguageTags CalendarDataUtility* CalendarNameProviderImpl* "
     "DecimalFormatSymbolsProviderImpl JRELocaleProviderAdapter LocaleDataMetaInfo "
     "LocaleProviderAdapter* LocaleResources* LocaleServiceProviderPool* "
     "ResourceBundleBasedAdapter TimeZoneNameUtility*"},
    {"sun/util/logging", "PlatformLogger*"},
    {"sun/util/resources",
     "Bundles* LocaleData* OpenListResourceBundle ParallelListResourceBundle* TimeZoneNames "
     "TimeZoneNamesBundle TimeZoneNames_en"},
    {"sun/util/resources/cldr", "TimeZoneNames TimeZoneNames_en"},
    {0},
};
