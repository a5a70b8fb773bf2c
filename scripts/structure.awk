# The rules of scripts/structure. Reads vm/floors.txt and then every C file, prints each breach, and
# fails if there is one. Writes the includes that must form no circle to the file named by `edges`.

BEGIN {
    MOST_CALL_BACKS = 15
    MOST_SEAMS = 10
    # What each top folder may include, besides itself and base/.
    uses["cell"] = "^vm/atoll\\.h$"
    uses["admin"] = "^(config/|cell/|vm/atoll\\.h$)"
    uses["server"] = "^(config/|cell/|admin/|vm/atoll\\.h$)"
    JDK_CLASS = "\"([^\" ]*L)?(java|javax|jdk|sun|com/sun)/[a-z]|\"java\\.[a-z.]*[A-Z][A-Za-z]*\""
    MEMBER_BY_NAME = "(class_declared_(field|method)|call_(static|virtual))\\(.*\"[A-Za-z]"
    PROCESSOR = "[^0]x86|amd64|intrin\\.h|cpuid|rdtsc|__builtin_(ia32|cpu)|target\\(\"|[^A-Za-z0-9_](" \
                "_*asm_* *(_*volatile|\\( *\"[a-z])|_mm[0-9]*_|__m[0-9]|XMM[0-9]|REG_R[0-9]|" \
                "(REG_)?R(AX|BX|CX|DX|SI|DI|BP|SP|IP)[^A-Za-z0-9_])"
}

function breach(place, text) {
    print place ": " text
    failed = 1
}

function part(path, n,    parts) {
    split(path, parts, "/")
    return parts[n]
}

# Empty outside vm/, and for vm/atoll.h.
function floor_of(path) {
    return path ~ /^vm\/.*\// ? part(path, 2) : ""
}

function folder_of(path) {
    sub(/\/[^\/]*$/, "", path)
    return path
}

# The folder that stands for a file among those that must form no circle, or else "". A processor's
# folder counts as its parent.
function room_of(path,    folder) {
    folder = folder_of(path)
    sub(/\/x86_64$/, "", folder)
    return folder ~ /^(vm\/jit|admin\/|server\/)/ ? folder "/" : ""
}

function module_of(path) {
    sub(/\.[ch]$/, "", path)
    return path
}

# The line without its comments. in_comment carries over to the next line.
function code_of(line,    code, at) {
    for (code = ""; line != "";) {
        if (in_comment) {
            if (!(at = index(line, "*/")))
                break
            line = substr(line, at + 2)
            in_comment = 0
        } else if (match(line, /"([^"\\]|\\.)*"|'([^'\\]|\\.)*'|\/\*/)) {
            in_comment = substr(line, RSTART, 2) == "/*"
            code = code substr(line, 1, in_comment ? RSTART - 1 : RSTART + RLENGTH - 1)
            line = substr(line, RSTART + RLENGTH)
        } else {
            return code line
        }
    }
    return code
}

function check_floors(place, file, header,    from, to) {
    from = floor_of(file)
    to = floor_of(header)
    if (to == "" || to == from)
        return
    if (to in closed)
        breach(place, "only vm/" to " may include " header "; use a seam of vm/floors.txt")
    else if ((file, header) in call_backs)
        call_backs[file, header] = "used"
    else if (height[to] > height[from])
        breach(place, header " is on a higher floor; see vm/floors.txt")
}

function check_include(place, file, header,    top) {
    top = part(file, 1)
    if (!(header in is_file))
        breach(place, header " is not a header's whole path")
    else if (part(header, 1) != top && header !~ /^base\// && !(top in uses && header ~ uses[top]))
        breach(place, top "/ may not include " header)
    else if (top == "vm")
        check_floors(place, file, header)
    if (room_of(file) != "" && room_of(header) != "")
        print room_of(file), room_of(header) >edges
    if (top != "vm")
        print module_of(file), module_of(header) >edges
}

FILENAME == "vm/floors.txt" {
    for (i = 2; $1 == "floors" && i <= NF; i++)
        height[$i] = i
    for (i = 2; $1 == "closed" && i <= NF; i++)
        closed[$i]
    if ($1 == "seam") {
        seams["vm/" $2, $3] = "unused"
        if (++seam_count == MOST_SEAMS + 1)
            breach(FILENAME ":" FNR, "there are more than " MOST_SEAMS " seams")
    }
    if ($1 == "call-back") {
        call_backs["vm/" $2, "vm/" $3] = "unused"
        if (++call_back_count == MOST_CALL_BACKS + 1)
            breach(FILENAME ":" FNR, "there are more than " MOST_CALL_BACKS " call-backs")
    }
    if (($1 == "seam" || $1 == "call-back") && NF < 4)
        breach(FILENAME ":" FNR, "say why this " $1 " is needed")
    next
}

FNR == 1 {
    for (i = 1; !has_listed && i < ARGC; i++)
        is_file[ARGV[i]]
    has_listed = 1
    floor = floor_of(FILENAME)
    if (FILENAME ~ /^vm\// && FILENAME != "vm/atoll.h" && !(floor in height))
        breach(FILENAME, "is on no floor of vm/floors.txt")
}

{
    code = code_of($0)
    statement = (statement ~ /[,(] *$/ ? statement : "") code # With the lines that it continues.
    place = FILENAME ":" FNR
}

code ~ /^# *include *["<]/ {
    header = code
    gsub(/^[^"<]*["<]|[">].*/, "", header)
    if (FILENAME ~ /^vm\// && ("vm/" header) in is_file)
        header = "vm/" header
    if (code ~ /"/ || header in is_file)
        check_include(place, FILENAME, header)
    sub(/"jdk\//, "", code) # The folder is no package.
}

floor != "" && floor != "jdk" && FILENAME != "vm/classfile/names.h" &&
(code ~ JDK_CLASS || statement ~ MEMBER_BY_NAME) {
    breach(place, "only vm/jdk may name a JDK class or member; see runtime/library_objects.h")
}

FILENAME !~ /\/x86_64\// && FILENAME != "vm/os/arch.h" && code ~ PROCESSOR {
    breach(place, "code for one processor belongs in an x86_64 folder; see vm/os/arch.h")
}

FILENAME ~ /^vm\// && FILENAME != "vm/os/lock.h" && code ~ /pthread_mutex_[a-z]*lock/ {
    breach(place, "take and release a mutex through os/lock.h")
}

# The name of the type whose definition ends, or begins, on this line; or else "".
function type_defined(code,    words, count) {
    if (code ~ /^typedef (struct|union) [A-Za-z0-9]+ [A-Za-z0-9]+;/)
        return ""
    if (code ~ /^typedef [^{]*\(/ && code !~ /\) [A-Z][A-Za-z0-9]*;$/)
        sub(/(\) *)?\([^*].*/, "", code)
    else if (code !~ /^(typedef .*;|[}] [A-Z][A-Za-z0-9]*;|struct [A-Z][A-Za-z0-9]* [{])/)
        return ""
    sub(/(\[.*\])?(;| [{]| __attribute__.*) *$/, "", code)
    count = split(code, words, /[ *(]+/)
    return words[count]
}

(name = type_defined(code)) != "" {
    if (FILENAME ~ /\.c$/)
        private_types[name, place]
    else if (name in type_home && type_home[name] != FILENAME)
        breach(place, name " already means something else, in " type_home[name])
    else
        type_home[name] = FILENAME
}

# A variable that is not static.
floor != "" && code ~ /^(extern )?(const )?[A-Za-z_][A-Za-z_0-9]* [^(]*(;|= [{])$/ && code !~ /^(static|typedef)/ {
    name = code
    sub(/ *(\[.*|=.*|;)$/, "", name)
    sub(/.*[ *]/, "", name)
    if (code ~ /^extern/)
        declarations[name, FILENAME]
    else
        defined_on[name] = floor
}

# A function that is not static. clang-format puts it at the start of a line.
floor != "" && code !~ /^(static|typedef)/ && match(code, /^[A-Za-z_][^(=]*[ *][a-z_0-9]+\(/) {
    name = substr(code, 1, RLENGTH - 1)
    sub(/.*[ *]/, "", name)
    if (FILENAME ~ /\.h$/ || code ~ /;$/)
        declarations[name, FILENAME]
    else
        defined_on[name] = floor
}

END {
    for (key in declarations) {
        split(key, names, SUBSEP)
        name = names[1]
        file = names[2]
        if (!(name in defined_on) || height[defined_on[name]] <= height[floor_of(file)])
            continue
        if ((file, defined_on[name]) in seams)
            seams[file, defined_on[name]] = "used"
        else
            breach(file, name " is defined on the higher floor " defined_on[name] ", and this is no seam")
    }
    for (key in private_types) {
        split(key, names, SUBSEP)
        if (names[1] in type_home)
            breach(names[2], names[1] " already means something else, in " type_home[names[1]])
    }
    report_unused(seams, "seam")
    report_unused(call_backs, "call-back")
    exit failed
}

function report_unused(list, kind,    key, names) {
    for (key in list) {
        split(key, names, SUBSEP)
        if (list[key] == "unused")
            breach("vm/floors.txt", "the " kind " from " names[1] " to " names[2] " is not used")
    }
}
