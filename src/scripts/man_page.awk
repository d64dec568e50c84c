# Turns one tool's part of docs/flags.md into a manual page. usage: awk -v tool=NAME -v version=V -f THIS FILE
function roff(text) {
    gsub(/\\/, "\\\\e", text)
    gsub(/`/, "", text)
    gsub(/-/, "\\-", text)
    return "\\&" text
}

/^## / { section = $2 }
/^### / { group = substr($0, 5) }
{ wanted = section == tool || (group == "Every tool" && tool != "mapcompile") }

section == tool && /^`/ {
    split($0, parts, "`: ")
    head = ".SH NAME\n" tool " \\- " roff(parts[2]) "\n.SH SYNOPSIS\n" roff(parts[1])
}
wanted && /^### / { text[group == "Every tool"] = text[group == "Every tool"] ".SS " group "\n" }
wanted && /^\| `/ {
    split(substr($0, 3, length($0) - 4), parts, "` \\| ")
    text[group == "Every tool"] = text[group == "Every tool"] ".TP\n\\fB" roff(parts[1]) "\\fR\n" roff(parts[2]) "\n"
}

END {
    print ".TH " toupper(tool) " 1 \"\" \"maptools " version "\"\n" head "\n.SH OPTIONS\n" text[0] text[1] ".SH EXIT STATUS"
    print "0 success, 1 bad input, 2 bad usage, 3 a leak, 4 a limit, 5 a fault of the system."
    print ".SH SEE ALSO\nThe manual in share/doc/maptools, which starts at README.md."
}
