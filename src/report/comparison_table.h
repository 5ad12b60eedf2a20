/* A contrast in words and cells, for every report format. */
#pragma once

#include "trainvet/comparison.h"

/* The name, the base's value, the other run's, the change, and the outcome. */
enum {
    COMPARISON_COLUMNS = 5
};

struct comparison_row {
    char *cells[COMPARISON_COLUMNS];
    const struct measure *measure; /* NULL for the heading, the scaling and the settings */
};

/* The first row is the heading. */
struct comparison_table {
    struct comparison_row *rows;
    size_t count;
};

struct comparison_table comparison_table_of(const struct contrast *contrast);
void comparison_table_free(struct comparison_table *table);

/* "amp.log against fp32.log: it learns worse". The caller frees it. */
char *describe_contrast(const struct contrast *contrast);
/* How the runs were lined up and where they part; empty if they could not be. The caller frees it. */
char *describe_alignment(const struct contrast *contrast);
