/* Builds the keyword filters. A pattern is compiled only when its keyword first turns up. */
#include <stdlib.h>
#include <string.h>

#include "parse/failures/reader.h"

enum {
    FAULT_TABLES = 5
};

static struct signature_set *compile(const struct table *table)
{
    return signature_set_new(table->rows, table->count, table->row_size);
}

/* One set for several tables, of the first `row_size` bytes of each row. The caller frees `*rows`. */
static struct signature_set *compile_joined(const struct table *const *parts, size_t part_count,
                                            size_t row_size, void **rows)
{
    size_t count = 0;
    for (size_t i = 0; i < part_count; i++)
        count += parts[i]->count;
    char *next = *rows = xcalloc(count, row_size);
    for (size_t i = 0; i < part_count; i++)
        for (size_t row = 0; row < parts[i]->count; row++)
            next = mempcpy(next, (const char *)parts[i]->rows + row * parts[i]->row_size, row_size);
    return signature_set_new(*rows, count, row_size);
}

struct failure_tables *failure_tables_new(void)
{
    static const struct table *const parts[] = {&report_table,    &resource_table, &start_table, &peer_table,
                                                &exception_table, &mark_table,     &cue_table};
    struct failure_tables *tables = xcalloc(1, sizeof *tables);
    tables->faults = compile_joined(parts, FAULT_TABLES, sizeof(struct fault_row), &tables->fault_rows);
    tables->keywords =
        compile_joined(parts, COUNT_OF(parts), sizeof(struct signature), &tables->keyword_rows);
    tables->figures = compile(&figure_table);
    tables->marks = compile(&mark_table);
    tables->cues = compile(&cue_table);
    return tables;
}

void failure_tables_free(struct failure_tables *tables)
{
    if (!tables)
        return;
    signature_set_free(tables->faults);
    signature_set_free(tables->keywords);
    signature_set_free(tables->figures);
    signature_set_free(tables->marks);
    signature_set_free(tables->cues);
    python_clear(&tables->python);
    regex_free(tables->mention);
    free(tables->fault_rows);
    free(tables->keyword_rows);
    free(tables);
}

bool failure_tables_want(const struct failure_tables *tables, struct span skeleton)
{
    return signature_set_wants(tables->keywords, skeleton) || span_has(skeleton, "^C");
}
