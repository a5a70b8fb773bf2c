# Prints the output of a program under ThreadSanitizer, and fails if it reports a race or the program
# does not reach its last line.
#
# ThreadSanitizer takes the process to have one descriptor table, and so sees races between two
# isolates' descriptors of one number. Those are left out. If the descriptor has been closed by the
# time of the report, only the call that made the access shows that it was one.

function first_call(report,    command, name) {
    match(report, /\+0x[0-9a-f]+/)
    command = "addr2line --functions --exe " program " " substr(report, RSTART + 1, RLENGTH - 1)
    command | getline name
    close(command)
    sub(/\n.*/, "", name)
    sub(/^__interceptor_/, "", name)
    return name
}

BEGIN { RS = "==================\n" }

/isolates came and went/ { is_complete = 1 }

/Location is file descriptor/ { next }

/WARNING/ && !/Location is/ && first_call($0) ~ /^(open|close|socket|eventfd|epoll_create1)$/ { next }

{
    printf "%s", $0
    races += /WARNING/
}

END { exit races > 0 || !is_complete }
