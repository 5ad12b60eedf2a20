/* What the name of a table's column says about the table. The parser gives metrics their meaning. */
#pragma once

#include "trainvet/series.h"

enum column_kind {
    COLUMN_VALUE,
    COLUMN_IGNORED,
    COLUMN_PLACE,      /* a step or an epoch */
    COLUMN_ODD_STEP,   /* a step under a name that only tables use */
    COLUMN_STEP_TOTAL, /* beside an odd step, the length of the run; otherwise a value */
    COLUMN_RANK,
    COLUMN_TIMESTAMP,
    COLUMN_DATE, /* the same, but a small number in it is a spreadsheet's count of days */
    COLUMN_TIME, /* a timestamp or a duration: the cell tells */
    COLUMN_PHASE,
    COLUMN_LABEL,     /* says what kind of row it is, which may be a phase */
    COLUMN_LONG_NAME, /* with the next, the long form: one metric to a row */
    COLUMN_LONG_VALUE,
    COLUMN_SETTING, /* more at home in a config than in a log */
    COLUMN_OUTCOME, /* a loss or a score */
    COLUMN_KIND_COUNT,
};

enum column_kind column_kind_of(const char *name);

/* Whether a cell is empty, or one of the words for a missing value. */
bool is_blank_cell(struct span cell);
/* The phase that a cell of a COLUMN_PHASE names. */
enum phase phase_of_cell(struct span cell);
/* Stricter, for a cell of any name: `eval` and `val_epoch_end`, but not `value` or `test-run-3`. */
bool is_eval_label(struct span cell);
