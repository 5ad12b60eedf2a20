#include "parse/failures/failures.h"

struct failure_tables *failure_tables_new(void)
{
    return NULL;
}
void failure_tables_free(struct failure_tables *tables)
{
    (void)tables;
}
bool failure_tables_want(const struct failure_tables *tables, struct span skeleton)
{
    (void)tables;
    (void)skeleton;
    return false;
}
struct failure_reader *failure_reader_new(struct failure_tables *tables, struct recorder *recorder)
{
    (void)tables;
    (void)recorder;
    return NULL;
}
void failure_reader_close(struct failure_reader *reader)
{
    (void)reader;
}
void failure_reader_settle(struct failure_reader *reader)
{
    (void)reader;
}
struct failure_verdict failure_reader_line(struct failure_reader *reader, const struct line *line)
{
    (void)reader;
    (void)line;
    return (struct failure_verdict){0};
}
