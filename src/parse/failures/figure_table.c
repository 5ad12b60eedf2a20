/* The numbers and names inside a failure's message. Every matching row adds its own. */
#include "parse/failures/tables.h"

#define SIZE(name) "(?<" name ">[\\d.,]+ ?(?:[KMGT]i?B?\\b|bytes|B\\b))"

/* clang-format off */
static const struct signature rows[] = {
    {"allocat", "(?:to allocate|Cannot allocate|allocating) " SIZE("requested"), "Tried to allocate 2.00 GiB."},
    {"calloc", "calloc (?:async )?" SIZE("requested"), "Failed to CUDA calloc 10485760 bytes"},
    {"free", SIZE("free") " (?:is )?free", "of which 1.25 GiB is free."},
    {"available memory", "available memory is only " SIZE("free"), "available memory is only 91.5MB."},
    {"total capac", "total capaci?ty of " SIZE("capacity") "|" SIZE("capacity") " total capacity",
     "has a total capacity of 79.15 GiB"},
    {"allocated", SIZE("allocated") " (?:already allocated|is allocated by PyTorch|memory has been allocated)",
     "9.50 GiB already allocated"},
    {"reserved", SIZE("reserved") " reserved in total", "10.1 GiB reserved in total by PyTorch"},
    {"but unallocated", SIZE("spare") " is reserved by PyTorch but unallocated",
     "3.2 GiB is reserved by PyTorch but unallocated"},
    {"out of memory", "out of memory(?:\\. Tried.*?| error on )[GN]PU (?<device>\\d+)",
     "CUDA out of memory. Tried to allocate 2 GiB (GPU 1;"},
    {"NCCL WARN", "(?<host>[\\w.-]+):\\d+:\\d+ \\[(?<local>\\d+)\\] .*NCCL WARN", "n1:70:91 [3] init.cc:9 NCCL WARN x"},
    {"[Rank ", "\\[Rank (?<member>\\d+)\\]", "[Rank 2] Watchdog caught"},
    {"Rank ", "\\[PG (?:ID )?(?<group>\\d+)[^\\]]* Rank (?<member>\\d+)\\]", "[PG ID 0 PG GUID 0(default_pg) Rank 2]"},
    {"[rank: ", "\\[rank: (?<member>\\d+)\\]", "[rank: 2] Received SIGTERM: 15"},
    {"OpType=", "OpType=(?<operation>\\w+)", "WorkNCCL(OpType=ALLREDUCE)"},
    {"SeqNum=", "SeqNum=(?<sequence>\\d+)", "WorkNCCL(SeqNum=77"},
    {"NumelIn=", "NumelIn=(?<elements>\\d+)", "NumelIn=1024"},
    {"Timeout(ms)", "Timeout\\(ms\\)=(?<milliseconds>\\d+)", "Timeout(ms)=600000"},
    {"time", "(?i:time(?:d )?out (?:waiting|after)) (?:(?<milliseconds>\\d+)ms|(?<timeout>\\d+) ?s)",
     "Timed out waiting 12000ms for recv"},
    {"monitoredBarrier", "monitoredBarrier in (?<milliseconds>\\d+) ms", "monitoredBarrier in 60000 ms"},
    {"seconds", "(?:stuck for|for (?:more|longer) than) (?<timeout>\\d+) ?seconds", "got stuck for 480 seconds"},
    {"socket has", "(?:port: |bind to \\S+:)(?<port>\\d+)|connect to \\((?<host>[^,]+), (?<port>\\d+)\\)",
     "socket has timed out while trying to connect to (n1, 29500)"},
    {"peer ", "peer \\[?(?<host>[\\w.-]+)(?:\\]:|<)\\d", "Connection closed by peer [10.1.1.2]:4000"},
    {"Read error [", "Read error \\[(?<host>[\\w.-]+)\\]:", "Read error [10.1.1.2]:4000"},
    {"Xid (", "Xid \\([^)]*\\): (?<xid>\\d+)", "NVRM: Xid (PCI:0000:3b:00): 79"},
    {"in replica", "Caught \\w+ in replica (?<replica>\\d+) on device (?<device>\\d+)",
     "Caught KeyError in replica 1 on device 1."},
    {"worker process", "in DataLoader worker process (?<worker>\\d+)", "Caught KeyError in DataLoader worker process 3."},
    {"CANCELLED AT", "CANCELLED AT (?<date>\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d)", "CANCELLED AT 2025-03-01T10:00:00"},
};
/* clang-format on */

const struct table figure_table = TABLE_OF(rows);
