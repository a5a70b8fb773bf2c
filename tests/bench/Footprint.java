import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The bytes that a group of processes takes.
 *
 * <p>The first three parts add up to the PSS that the group would have if it were alone. The kernel's
 * own PSS falls when any other process maps the same library or JDK, as the driver and the other
 * servers do. So a mapped page of a file counts in full, but once for the whole group.
 *
 * @param anonymous  pages that belong to no file, including written pages of private mappings
 * @param mapped     mapped pages of files and of shared memory, except for the next two parts
 * @param jdkClasses mapped pages of the JDK's classes, which all programs share: lib/modules, and Atoll's method area
 * @param paging     the page cache of Atoll's paging files, mapped or not
 * @param kernel     page tables and kernel stacks
 */
record Footprint(long anonymous, long mapped, long jdkClasses, long paging, long kernel) {
    private static final int PAGE_BYTES = 4096, KERNEL_STACK_BYTES = 16 << 10;

    /** The bits of a pagemap entry that say "present" and "of a file or shared memory". */
    private static final long PRESENT_FILE_PAGE = 1L << 63 | 1L << 61;

    private static final Pattern HEADING =
            Pattern.compile("(\\p{XDigit}+)-(\\p{XDigit}+) (\\S+) (\\p{XDigit}+) (\\S+) (\\d+) *(.*)");

    private record Mapping(long start, long end, String permissions, long offset, String device, long inode,
            String name, long residentBytes, long anonymousBytes) {
        /** The method area is the only shared memory that has a view which can just be read. */
        boolean isOfJdkClasses() {
            return permissions.equals("r--s") && (name.equals("/dev/zero (deleted)") || name.endsWith("/lib/modules"));
        }
    }

    static Footprint of(List<Proc> group, PagingFiles pagingFiles) throws Exception {
        Map<String, BitSet> pagesOfFiles = new HashMap<>();
        Set<String> jdkFiles = new HashSet<>();
        long anonymous = 0, kernel = 0;
        for (Proc proc : group) {
            kernel += proc.pageTables() + KERNEL_STACK_BYTES * proc.threads();
            try (RandomAccessFile pagemap = new RandomAccessFile(proc.file("pagemap").toFile(), "r")) {
                for (Mapping mapping : mappings(proc)) {
                    String file = mapping.device() + " " + mapping.inode();
                    anonymous += mapping.anonymousBytes();
                    if (mapping.isOfJdkClasses()) {
                        jdkFiles.add(file);
                    }
                    if (mapping.residentBytes() > mapping.anonymousBytes()
                            && !pagingFiles.includes(mapping.name(), mapping.inode())) {
                        markFilePages(pagemap, mapping, pagesOfFiles.computeIfAbsent(file, key -> new BitSet()));
                    }
                }
            }
        }
        long all = bytes(pagesOfFiles);
        pagesOfFiles.keySet().retainAll(jdkFiles);
        long jdkClasses = bytes(pagesOfFiles);
        return new Footprint(anonymous, all - jdkClasses, jdkClasses, pagingFiles.cachedBytes(), kernel);
    }

    long total() {
        return anonymous + mapped + jdkClasses + paging + kernel;
    }

    /** The growth since then, for each of so many copies. */
    Footprint since(Footprint before, int copies) {
        return new Footprint(anonymous - before.anonymous, mapped - before.mapped, jdkClasses - before.jdkClasses,
                paging - before.paging, kernel - before.kernel).dividedBy(copies);
    }

    Footprint dividedBy(int copies) {
        return new Footprint(anonymous / copies, mapped / copies, jdkClasses / copies, paging / copies, kernel / copies);
    }

    @Override
    public String toString() {
        Report.Unit unit = Report.Unit.BYTES;
        return "%s (anonymous %s, mapped files %s, the JDK's classes %s, paging files %s, kernel %s)".formatted(
                unit.show(total()), unit.show(anonymous), unit.show(mapped), unit.show(jdkClasses),
                unit.show(paging), unit.show(kernel));
    }

    private static long bytes(Map<String, BitSet> pagesOfFiles) {
        return PAGE_BYTES * pagesOfFiles.values().stream().mapToLong(BitSet::cardinality).sum();
    }

    private static List<Mapping> mappings(Proc proc) throws IOException {
        List<Mapping> mappings = new ArrayList<>();
        Matcher heading = null;
        long resident = 0;
        for (String line : Files.readAllLines(proc.file("smaps"))) {
            Matcher matcher = HEADING.matcher(line);
            if (matcher.matches()) {
                heading = matcher;
            } else if (line.startsWith("Rss:")) {
                resident = Proc.bytes(line);
            } else if (line.startsWith("Anonymous:")) {
                mappings.add(new Mapping(hex(heading.group(1)), hex(heading.group(2)), heading.group(3),
                        hex(heading.group(4)), heading.group(5), Long.parseLong(heading.group(6)), heading.group(7),
                        resident, Proc.bytes(line)));
            }
        }
        return mappings;
    }

    private static long hex(String digits) {
        return Long.parseUnsignedLong(digits, 16);
    }

    private static void markFilePages(RandomAccessFile pagemap, Mapping mapping, BitSet pages) throws IOException {
        int count = Math.toIntExact((mapping.end() - mapping.start()) / PAGE_BYTES);
        int first = Math.toIntExact(mapping.offset() / PAGE_BYTES);
        ByteBuffer entries = ByteBuffer.allocate(count * Long.BYTES).order(ByteOrder.nativeOrder());
        pagemap.seek(mapping.start() / PAGE_BYTES * Long.BYTES);
        pagemap.readFully(entries.array());
        for (int page = 0; page < count; page++) {
            if ((entries.getLong() & PRESENT_FILE_PAGE) == PRESENT_FILE_PAGE) {
                pages.set(first + page);
            }
        }
    }
}
