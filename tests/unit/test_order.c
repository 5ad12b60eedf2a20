/* The order of findings, also for links that no rule should make. */
#include <stdlib.h>

#include "support.h"

#include "rules/order.h"

static void assert_order(struct finding *findings, size_t count, const char *expected)
{
    struct diagnosis diagnosis = {0};
    struct text told = {0};
    for (size_t i = 0; i < count; i++)
        APPEND(diagnosis.findings, diagnosis.finding_count, &findings[i]);
    order_findings(&diagnosis);
    for (size_t i = 0; i < count; i++)
        text_printf(&told, "%s%s", diagnosis.findings[i]->because ? ">" : " ", diagnosis.findings[i]->rule);
    assert_string_equal(told.data + 1, expected);
    free(told.data);
    free(diagnosis.findings);
}

static void a_story_is_as_grave_as_its_worst_symptom(void **state)
{
    (void)state;
    struct finding findings[] = {
        {.rule = "slow", .severity = SEVERITY_WARNING},
        {.rule = "stuck", .severity = SEVERITY_WARNING, .because = "nan"},
        {.rule = "nan", .severity = SEVERITY_ERROR, .because = "scale"},
        {.rule = "scale", .severity = SEVERITY_WARNING},
    };
    assert_order(findings, COUNT_OF(findings), "scale>nan>stuck slow");
}

static void a_cause_must_be_in_the_same_launch(void **state)
{
    (void)state;
    struct finding findings[] = {
        {.rule = "stuck", .launch = 2, .because = "nan"},
        {.rule = "nan", .launch = 1},
    };
    assert_order(findings, COUNT_OF(findings), "stuck nan");
}

static void a_circle_is_cut(void **state)
{
    (void)state;
    struct finding findings[] = {
        {.rule = "a", .because = "b"},
        {.rule = "b", .because = "a"},
        {.rule = "c", .because = "c"},
    };
    assert_order(findings, COUNT_OF(findings), "b>a c");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_story_is_as_grave_as_its_worst_symptom),
        cmocka_unit_test(a_cause_must_be_in_the_same_launch),
        cmocka_unit_test(a_circle_is_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
