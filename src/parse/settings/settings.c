#include "parse/settings/settings.h"

struct setting_tables *setting_tables_new(void)
{
    return NULL;
}
void setting_tables_free(struct setting_tables *tables)
{
    (void)tables;
}
bool setting_tables_want(const struct setting_tables *tables, struct span skeleton)
{
    (void)tables;
    (void)skeleton;
    return false;
}
struct setting_reader *setting_reader_new(struct setting_tables *tables, struct recorder *recorder)
{
    (void)tables;
    (void)recorder;
    return NULL;
}
void setting_reader_free(struct setting_reader *reader)
{
    (void)reader;
}
bool setting_reader_line(struct setting_reader *reader, const struct line *line)
{
    (void)reader;
    (void)line;
    return false;
}
