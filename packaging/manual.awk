# Turns the help pages that manual.sh joins, each after a line @overview, @command or @rules, into roff.

function roff(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    while (sub(/`/, "\\fB", text))
        sub(/`/, "\\fR", text)
    return "\\&" text
}

function end_block() {
    if (heading == "Examples" || heading == "Usage")
        print ".fi"
    heading = ""
}

function item(term, text) {
    print ".TP\n.B " roff(term) "\n" roff(text)
}

BEGIN {
    print ".TH TRAINVET 1 \"\" \"" version "\" \"User Commands\"\n.nh\n.ad l"
}

/^@/ {
    end_block()
    part = $0
    is_title = part != "@rules"
    if (part == "@rules")
        print ".SH RULES"
    next
}

is_title {
    is_title = 0
    split($0, title, " - ")
    if (part == "@overview")
        print ".SH NAME\ntrainvet \\- " title[2]
    else
        print ".SH \"" toupper(title[1]) "\"\n" roff(title[2]) "."
    next
}

part == "@rules" {
    if (/^  /)
        item($1 " (" $2 ")", substr($0, index($0, " " $2 " ") + 10))
    else if (NF > 0)
        print (NF == 1 ? ".SS " $1 : ".PP\n" roff($0))
    next
}

/^[A-Z][a-z]+:$/ {
    end_block()
    heading = substr($0, 1, length($0) - 1)
    # The overview repeats the options of check, which has a section of its own.
    if (part == "@overview" && heading == "Options") {
        heading = "Skipped"
        next
    }
    if (part == "@overview")
        print ".SH " (heading == "Usage" ? "SYNOPSIS" : toupper(heading))
    else
        print ".SS " heading
    if (heading == "Examples" || heading == "Usage")
        print ".nf"
    next
}

heading == "Skipped" { next }

NF == 0 {
    if (heading == "Usage")
        end_block()
    next
}

{ sub(/^ +/, "") }

heading == "Commands" { item($1, substr($0, 11)); next }

heading == "Options" && match($0, /^(-., )?--[a-z-]+( [A-Z][^ ]*)? +/) {
    term = substr($0, 1, RLENGTH)
    sub(/ +$/, "", term)
    item(term, substr($0, RLENGTH + 1))
    next
}

{ print (heading == "" ? ".PP\n" : "") roff($0) }
