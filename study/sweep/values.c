// The values of an axis: listed, stepped or drawn.
#include "engine/writer.h"
#include "study/sweep/reading.h"

#include <string.h>
#include <xxhash.h>

const char *sortie_grid_value(SortieGrid *grid, const SortieValue *value) {
    SortieText text = {0};
    if (cJSON_IsNull(value->json)) {
        return NULL;
    }
    if (cJSON_IsString(value->json)) {
        sortie_text_printf(&text, "%s", value->json->valuestring);
    } else {
        sortie_write_tree(&(SortieWriter){.text = &text}, NULL, value->json, SORTIE_INLINE);
        text.length -= text.length > 0 && text.data[text.length - 1] == '\n';
    }
    return sortie_grid_keep(grid, value, &text);
}

static SortieStrings make_strings(SortieGrid *grid, const SortieValue *axis, int64_t count) {
    const char **items = sortie_grid_room(grid, axis, count, sizeof *items);
    return (SortieStrings){items, items ? (int32_t)count : 0};
}

// Rounds to 14 digits of `scale`, so that 0.1 + 0.2 is the 0.3 that a user types.
static const char *write_rounded(SortieGrid *grid, const SortieValue *axis, double value,
                                 double scale) {
    SortieText text = {0};
    int decimals = scale > 0 ? 13 - (int)floor(log10(scale)) : 0;
    sortie_text_printf(&text, "%.*f", decimals > 0 ? decimals : 0, value);
    sortie_parse_number(sortie_text_string(&text), &value);
    sortie_text_clear(&text);
    sortie_text_number(&text, value);
    return sortie_grid_keep(grid, axis, &text);
}

static SortieStrings read_range(SortieGrid *grid, const SortieValue *axis) {
    int64_t errors = axis->reader->error->count;
    sortie_read_entry(axis, SORTIE_KEYS("from", "to", "step"));
    double from = sortie_read_number(axis, "from", SORTIE_ANY, SORTIE_REQUIRED);
    double to = sortie_read_number(axis, "to", SORTIE_ANY, SORTIE_REQUIRED);
    double step = sortie_read_number(axis, "step", SORTIE_POSITIVE, 1);
    double count = floor((to - from) / step + 1e-9) + 1;
    if (axis->reader->error->count > errors) {
        return (SortieStrings){0};
    }
    if (to < from) {
        sortie_read_fail(axis, "to", "is below \"from\"; a range runs upwards");
    } else if (count > SORTIE_MAX_LEVELS) {
        sortie_read_fail(axis, NULL, "has %.0f values, past the limit of %d; take a longer step",
                         count, SORTIE_MAX_LEVELS);
    } else if (!sortie_has(axis, "step") && to - from != floor(to - from)) {
        sortie_read_fail(axis, NULL, "needs a \"step\", as steps of 1 do not lead to \"to\"");
    } else {
        SortieStrings values = make_strings(grid, axis, (int64_t)count);
        for (int32_t i = 0; i < values.count; i++) {
            // The rounding must not depend on "to", or a longer range would change old values.
            values.items[i] = write_rounded(grid, axis, from + i * step, fabs(from) + i * step);
        }
        return values;
    }
    return (SortieStrings){0};
}

SortieStrings sortie_grid_values(SortieGrid *grid, const SortieValue *axis) {
    if (cJSON_IsObject(axis->json)) {
        return read_range(grid, axis);
    }
    if (!cJSON_IsArray(axis->json)) {
        SortieStrings lone = make_strings(grid, axis, 1);
        if (lone.count > 0) {
            lone.items[0] = sortie_grid_value(grid, axis);
        }
        return lone;
    }
    SortieValue list = sortie_read_list(axis, NULL, 1, SORTIE_MAX_LEVELS);
    SortieStrings values = make_strings(grid, axis, list.count);
    for (SortieValue value = sortie_first(&list); value.json && values.items; sortie_next(&value)) {
        values.items[value.index] = sortie_grid_value(grid, &value);
    }
    return values;
}

// Draw k depends on nothing but the seed, the name and k, so more samples keep the old ones.
SortieStrings sortie_grid_draws(SortieGrid *grid, const SortieValue *axis, const char *name,
                                int64_t count) {
    sortie_read_entry(axis, SORTIE_KEYS("uniform", "samples"));
    SortieValue list = sortie_read_list(axis, "uniform", 2, 2);
    double ends[2] = {0, 1};
    for (SortieValue end = sortie_first(&list); end.json; sortie_next(&end)) {
        ends[end.index] = sortie_read_number(&end, NULL, SORTIE_ANY, end.index);
    }
    if (ends[0] >= ends[1]) {
        sortie_read_fail(axis, "uniform", "must be [low, high], with low below high");
    }
    SortieStrings values = make_strings(grid, axis, count);
    // Given to XXH3, a small seed would cancel a change in a short name.
    uint64_t stream = sortie_stream_branch(grid->seed, XXH3_64bits(name, strlen(name)));
    for (int32_t i = 0; i < values.count; i++) {
        double share = ldexp((double)(sortie_mix(stream + sortie_mix((uint64_t)i)) >> 11), -53);
        SortieText text = {0};
        sortie_text_number(&text, ends[0] + share * (ends[1] - ends[0]));
        values.items[i] = sortie_grid_keep(grid, axis, &text);
    }
    return values;
}
