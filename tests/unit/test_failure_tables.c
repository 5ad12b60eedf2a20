/* Every row of the failure reader's tables has a sample, and the sample reaches that row. */
#include "support.h"

#include <stdlib.h>

#include "parse/failures/tables.h"

static const struct table *const fault_tables[] = {&report_table, &resource_table, &start_table, &peer_table,
                                                   &exception_table};

static const void *row_at(const struct table *table, size_t index)
{
    return (const char *)table->rows + index * table->row_size;
}

/* The first row that the text matches, or with `wanted`, that row if it matches at all. */
static const void *matching_row(const struct table *table, const char *text, const void *wanted)
{
    struct signature_set *set = signature_set_new(table->rows, table->count, table->row_size);
    struct signature_match match = {0};
    const void *row = NULL;
    while (!row && signature_next(set, span_of(text), &match))
        row = !wanted || match.row == wanted ? match.row : NULL;
    signature_set_free(set);
    return row;
}

static void expect_first_matches(const struct table *table)
{
    for (size_t i = 0; i < table->count; i++) {
        const struct signature *signature = row_at(table, i);
        const struct signature *found = matching_row(table, signature->sample, NULL);
        assert_string_equal(found ? found->sample : "no row", signature->sample);
    }
}

static void each_sample_reaches_its_own_row(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(fault_tables); i++) {
        expect_first_matches(fault_tables[i]);
        for (size_t row = 0; row < fault_tables[i]->count; row++) {
            const struct signature *signature = row_at(fault_tables[i], row);
            for (size_t earlier = 0; earlier < i; earlier++)
                if (matching_row(fault_tables[earlier], signature->sample, NULL))
                    assert_string_equal("an earlier table", signature->sample);
        }
    }
    expect_first_matches(&mark_table);
    expect_first_matches(&cue_table);
}

static void each_figure_is_found_in_its_sample(void **state)
{
    (void)state;
    for (size_t i = 0; i < figure_table.count; i++) {
        const struct signature *signature = row_at(&figure_table, i);
        if (!matching_row(&figure_table, signature->sample, signature))
            assert_string_equal("no row", signature->sample);
    }
}

/* The reader looks at a file's first lines whatever they hold, so the sample comes after those. */
static struct run *run_ending_in(const char *sample)
{
    char *log = xsprintf("a\nb\nc\nd\ne\nf\ng\nh\ni\nj\n%s\n", sample);
    struct run *run = run_from_text(log, NULL);
    free(log);
    return run;
}

static void each_sample_passes_the_keyword_filter_and_gives_its_fault(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(fault_tables); i++) {
        for (size_t index = 0; index < fault_tables[i]->count; index++) {
            const struct fault_row *row = row_at(fault_tables[i], index);
            struct run *run = run_ending_in(row->signature.sample);
            const struct event *event = launch_last_event(&run->launches[0], EVENT_FAILURE);
            if (!event || event->failure->fault != row->fault || event->failure->proof != row->proof)
                assert_string_equal("another failure, or none", row->signature.sample);
            run_free(run);
        }
    }
}

static void each_finish_is_recorded_and_each_banner_has_a_bit(void **state)
{
    (void)state;
    for (size_t i = 0; i < mark_table.count; i++) {
        const struct mark_row *row = row_at(&mark_table, i);
        struct run *run = run_ending_in(row->signature.sample);
        enum event_kind kind = row->mark == MARK_FINISH ? EVENT_FINISH : EVENT_START;
        if (row->mark != MARK_START_UP && !launch_last_event(&run->launches[run->launch_count - 1], kind))
            assert_string_equal("no event", row->signature.sample);
        assert_true(row->mark >= MARK_START_UP || i < 64);
        run_free(run);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_sample_reaches_its_own_row),
        cmocka_unit_test(each_figure_is_found_in_its_sample),
        cmocka_unit_test(each_sample_passes_the_keyword_filter_and_gives_its_fault),
        cmocka_unit_test(each_finish_is_recorded_and_each_banner_has_a_bit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
