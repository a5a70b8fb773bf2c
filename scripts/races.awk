# Prints the output of a program under ThreadSanitizer, and fails if it reports a race or the program
# does not reach its last line.
#
# ThreadSanitizer takes the process to have one descriptor table, and so sees races between two
# isolates' descriptors of one number. Those are left out. If the descriptor has been closed by the
# time of the report, only the call that made the access shows that it was one: that is then a
# function of the C library, and none of those that work on memory.

function is_system_call(report,    command, name, source) {
    match(report, /\+0x[0-9a-f]+/)
    command = "addr2line --functions --exe " program " " substr(report, RSTART + 1, RLENGTH - 1)
    RS = "\n"
    command | getline name
    command | getline source
    close(command)
    RS = SEPARATOR
    return source !~ /\.[ch]:/ && name !~ /mem|str|tsan|pthread|printf/
}

BEGIN { RS = SEPARATOR = "==================\n" }

/isolates came and went/ { is_complete = 1 }

/Location is file descriptor/ { next }

/WARNING/ && !/Location is/ && is_system_call($0) { next }

{
    printf "%s", $0
    races += /WARNING/
}

END { exit races > 0 || !is_complete }
