/* The "comparison" member of the JSON report. */
#include <math.h>

#include "report/formats.h"
#include "trainvet/comparison.h"

static void add_known(cJSON *object, const char *key, double value)
{
    cJSON_AddItemToObject(object, key, isnan(value) ? cJSON_CreateNull() : json_number(value));
}

static cJSON *measure_to_json(const struct measure *measure)
{
    static const char *const kinds[] = {"loss", "score", "step-time", "throughput", "memory"};
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "name", measure->name);
    cJSON_AddStringToObject(json, "kind", kinds[measure->kind]);
    cJSON_AddItemToObject(json, "base", json_number(measure->base));
    cJSON_AddItemToObject(json, "value", json_number(measure->value));
    cJSON_AddItemToObject(json, "noise", json_number(measure->noise));
    cJSON_AddStringToObject(json, "outcome", outcome_name(measure->outcome));
    return json;
}

static cJSON *difference_to_json(const struct difference *difference)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "name", difference->name);
    cJSON_AddStringToObject(json, "base", difference->base);
    cJSON_AddStringToObject(json, "value", difference->value);
    return json;
}

static cJSON *parting_to_json(const struct contrast *contrast)
{
    if (!contrast->parted)
        return cJSON_CreateNull();
    const struct where *at = &contrast->parted_at;
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "name", contrast->parted->name);
    add_known(json, "position", axis_position(contrast->axis, contrast->launch, at));
    cJSON_AddStringToObject(json, "file", contrast->run->files[at->file].path);
    cJSON_AddNumberToObject(json, "line", at->line);
    return json;
}

static cJSON *contrast_to_json(const struct contrast *contrast)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "base", contrast->base_run->name);
    cJSON_AddStringToObject(json, "run", contrast->run->name);
    cJSON_AddStringToObject(json, "conclusion", contrast->conclusion);
    cJSON_AddItemToObject(json, "help",
                          contrast->help ? cJSON_CreateString(contrast->help) : cJSON_CreateNull());
    cJSON_AddStringToObject(json, "axis", axis_name(contrast->axis));
    add_known(json, "compared_at", contrast->common);
    add_known(json, "scaling_efficiency", contrast->scaling_efficiency);
    cJSON_AddItemToObject(json, "parted", parting_to_json(contrast));
    cJSON *measures = cJSON_AddArrayToObject(json, "measures");
    for (size_t i = 0; i < contrast->measure_count; i++)
        cJSON_AddItemToArray(measures, measure_to_json(&contrast->measures[i]));
    cJSON *settings = cJSON_AddArrayToObject(json, "settings");
    for (size_t i = 0; i < contrast->difference_count; i++)
        cJSON_AddItemToArray(settings, difference_to_json(&contrast->differences[i]));
    return json;
}

cJSON *comparison_to_json(const struct comparison *comparison)
{
    cJSON *json = cJSON_CreateArray();
    for (size_t i = 0; i < comparison->count; i++)
        cJSON_AddItemToArray(json, contrast_to_json(&comparison->contrasts[i]));
    return json;
}
