// modes: every
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static support.Show.*;

import com.sun.security.auth.module.UnixSystem;
import java.nio.ByteBuffer;
import java.nio.file.*;
import java.nio.file.attribute.*;
import java.time.Instant;
import java.util.*;

/** Times, owners, permissions, extended attributes and file stores. */
public class FileAttributes {
    public static void main(String[] args) throws Exception {
        Path file = Files.writeString(Path.of("file"), "text");
        Path link = Files.createSymbolicLink(Path.of("link"), file);
        print("unix", new TreeMap<>(Files.readAttributes(file, "unix:mode,nlink,uid,gid,size,dev,rdev,owner,group")));
        print("device", new TreeMap<>(Files.readAttributes(Path.of("/dev/null"), "unix:mode,rdev,isOther,fileKey")));
        print("old file", Files.getAttribute(Path.of("/bin/sh"), "creationTime"), Files.getAttribute(Path.of("/bin/sh"), "unix:ctime"));
        for (String time : new String[] {"2001-02-03T04:05:06.123456789Z", "1969-07-20T20:17:40Z", "1960-01-01T00:00:00.5Z",
                "2300-01-01T00:00:00.000001Z"}) {
            FileTime value = FileTime.from(Instant.parse(time));
            show("modified", () -> Files.getLastModifiedTime(Files.setLastModifiedTime(file, value)));
            show("accessed", () -> Files.getAttribute(Files.setAttribute(file, "lastAccessTime", value), "lastAccessTime"));
            show("of the link", () -> Files.getLastModifiedTime(
                    Files.setAttribute(link, "lastModifiedTime", value, NOFOLLOW_LINKS), NOFOLLOW_LINKS));
        }

        Files.setPosixFilePermissions(link, PosixFilePermissions.fromString("rwxr---w-"));
        print("permissions", PosixFilePermissions.toString(Files.getPosixFilePermissions(file)));
        show("permissions of nothing", () -> Files.setPosixFilePermissions(Path.of("missing"), Set.of()));
        UserPrincipalLookupService users = FileSystems.getDefault().getUserPrincipalLookupService();
        for (String name : new String[] {"root", "daemon", "no-such-account", "4242"}) {
            show("user", () -> Files.getOwner(Files.setOwner(file, users.lookupPrincipalByName(name))));
            show("group", () -> Files.getAttribute(Files.setAttribute(link, "posix:group",
                    users.lookupPrincipalByGroupName(name), NOFOLLOW_LINKS), "posix:group", NOFOLLOW_LINKS));
        }
        UnixSystem me = new UnixSystem();
        print("me", me.getUsername(), me.getUid(), me.getGid(), me.getGroups());

        UserDefinedFileAttributeView extended = Files.getFileAttributeView(file, UserDefinedFileAttributeView.class);
        show("write attribute", () -> extended.write("colour", ByteBuffer.wrap("blue".getBytes())));
        show("list attributes", extended::list);
        show("read attribute", () -> Files.getAttribute(file, "user:colour"));
        show("into too little", () -> extended.read("colour", ByteBuffer.allocateDirect(2)));
        attempt("delete attribute", () -> extended.delete("colour"));
        attempt("delete it again", () -> extended.delete("colour"));
        show("dos", () -> Files.getAttribute(Files.setAttribute(file, "dos:hidden", true), "dos:hidden"));

        FileStore store = Files.getFileStore(file);
        print("store", store, store.type(), store.isReadOnly(), store.getTotalSpace(), store.getBlockSize(),
                store.getUsableSpace() <= store.getTotalSpace());
        print("proc", Files.getFileStore(Path.of("/proc/version")).type());
        FileSystems.getDefault().getFileStores().forEach(each -> print("mounted", each, each.type()));
    }
}
