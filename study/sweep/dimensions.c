// Reads what a sweep file varies in its scenarios.
#include "study/sweep/reading.h"

#include <string.h>

typedef struct Reading {
    SortieGrid *grid;
    int64_t situations;
    int64_t samples;          // of the file as a whole; 0 for none
    SortieDimension *sampled; // of the axes that are drawn together
} Reading;

// Each level has room for `width` settings. NULL if it would pass a limit.
static SortieDimension *add_dimension(Reading *reading, const SortieValue *place, int32_t count,
                                      int32_t width) {
    SortieGrid *grid = reading->grid;
    if (count == 0) {
        return NULL;
    }
    reading->situations *= count;
    if (reading->situations > SORTIE_MAX_CELLS || grid->dimension_count == SORTIE_MAX_AXES) {
        sortie_read_fail(place, NULL, "takes the sweep past the limit of %d cells or %d axes",
                         SORTIE_MAX_CELLS, SORTIE_MAX_AXES);
        return NULL;
    }
    SortieLevel *levels = sortie_grid_room(grid, place, count, sizeof *levels);
    SortieSetting *room = sortie_grid_room(grid, place, (int64_t)count * width, sizeof *room);
    if (!levels || !room) {
        return NULL;
    }
    for (int32_t i = 0; i < count; i++) {
        levels[i].settings = room + (ptrdiff_t)i * width;
    }
    grid->dimensions[grid->dimension_count] = (SortieDimension){levels, count};
    return &grid->dimensions[grid->dimension_count++];
}

static void add_setting(SortieLevel *level, int32_t axis, const char *value) {
    if (axis >= 0 && value) {
        level->settings[level->count++] = (SortieSetting){axis, value};
    }
}

static void read_case_setting(SortieGrid *grid, SortieLevel *level, const SortieValue *setting,
                              SortieAxisKind kind) {
    int32_t axis = sortie_grid_axis(grid, setting, kind, setting->key);
    for (int32_t i = 0; i < level->count; i++) {
        if (level->settings[i].axis == axis) {
            sortie_read_fail(setting, NULL, "is given twice in this case");
            return;
        }
    }
    add_setting(level, axis, sortie_grid_value(grid, setting));
}

static void read_case(SortieGrid *grid, SortieLevel *level, const SortieValue *entry) {
    SortieValue members = sortie_read_map(entry, NULL);
    SortieValue sets = sortie_read_map(&members, "set");
    SortieValue beliefs = sortie_read_map(&members, "believe");
    level->settings = sortie_grid_room(grid, entry, members.count + sets.count + beliefs.count + 1,
                                       sizeof *level->settings);
    if (!level->settings || !members.json) {
        return;
    }
    SortieText name = {0};
    if (sortie_has(entry, "name")) {
        sortie_text_printf(&name, "%s", sortie_read_string(entry, "name", ""));
    } else {
        sortie_text_printf(&name, "%d", entry->index + 1);
    }
    add_setting(level, sortie_grid_axis(grid, entry, SORTIE_AXIS_CASE, "case"),
                sortie_grid_keep(grid, entry, &name));
    for (SortieValue member = sortie_first(&members); member.json; sortie_next(&member)) {
        bool believes = strcmp(member.key, "believe") == 0;
        if (believes || strcmp(member.key, "set") == 0) {
            for (SortieValue setting = sortie_first(believes ? &beliefs : &sets); setting.json;
                 sortie_next(&setting)) {
                read_case_setting(grid, level, &setting,
                                  believes ? SORTIE_AXIS_BELIEVE : SORTIE_AXIS_SET);
            }
        } else if (strcmp(member.key, "name") != 0 && strcmp(member.key, "description") != 0) {
            read_case_setting(grid, level, &member, SORTIE_AXIS_SET);
        }
    }
}

static void read_cases(Reading *reading, const SortieValue *top) {
    SortieValue cases = sortie_read_list(top, "cases", 0, SORTIE_MAX_LEVELS);
    SortieDimension *dimension = add_dimension(reading, &cases, cases.count, 0);
    for (SortieValue entry = sortie_first(&cases); entry.json && dimension; sortie_next(&entry)) {
        read_case(reading->grid, &dimension->levels[entry.index], &entry);
    }
}

static int32_t count_drawn(const SortieValue *map) {
    int32_t count = 0;
    for (SortieValue axis = sortie_first(map); axis.json; sortie_next(&axis)) {
        count += sortie_has(&axis, "uniform") && !sortie_has(&axis, "samples");
    }
    return count;
}

static void read_axis(Reading *reading, const SortieValue *entry, SortieAxisKind kind,
                      int32_t drawn_together) {
    SortieGrid *grid = reading->grid;
    int32_t known = grid->axis_count;
    int32_t axis = sortie_grid_axis(grid, entry, kind, entry->key);
    if (axis < known) {
        if (axis >= 0) {
            sortie_read_fail(entry, NULL, "is also set by \"cases\"; give it in one place");
        }
        return;
    }
    SortieStrings values;
    SortieDimension *dimension = NULL;
    if (!sortie_has(entry, "uniform")) {
        values = sortie_grid_values(grid, entry);
        dimension = add_dimension(reading, entry, values.count, 1);
    } else if (reading->samples == 0 || sortie_has(entry, "samples")) {
        int64_t count = sortie_read_whole(entry, "samples", 1, SORTIE_MAX_LEVELS, SORTIE_REQUIRED);
        values = sortie_grid_draws(grid, entry, grid->axes[axis].name, count);
        dimension = add_dimension(reading, entry, values.count, 1);
    } else {
        values = sortie_grid_draws(grid, entry, grid->axes[axis].name, reading->samples);
        if (!reading->sampled) {
            reading->sampled = add_dimension(reading, entry, values.count, drawn_together);
        }
        dimension = reading->sampled;
    }
    for (int32_t i = 0; dimension && i < values.count; i++) {
        add_setting(&dimension->levels[i], axis, values.items[i]);
    }
}

void sortie_grid_read_dimensions(SortieGrid *grid, const SortieValue *top) {
    Reading reading = {grid, grid->scenario_count > 0 ? grid->scenario_count : 1,
                       .samples = sortie_read_whole(top, "samples", 1, SORTIE_MAX_LEVELS, 0)};
    read_cases(&reading, top);
    SortieValue maps[] = {sortie_read_map(top, "set"), sortie_read_map(top, "believe")};
    int32_t drawn = count_drawn(&maps[0]) + count_drawn(&maps[1]);
    if (reading.samples > 0 && drawn == 0) {
        sortie_read_fail(top, "samples",
                         "has no effect: no axis is {\"uniform\": [low, high]} "
                         "without \"samples\" of its own");
    }
    for (int32_t i = 0; i < 2; i++) {
        for (SortieValue entry = sortie_first(&maps[i]);
             entry.json && reading.situations <= SORTIE_MAX_CELLS; sortie_next(&entry)) {
            read_axis(&reading, &entry, i == 0 ? SORTIE_AXIS_SET : SORTIE_AXIS_BELIEVE,
                      drawn < SORTIE_MAX_AXES ? drawn : SORTIE_MAX_AXES);
        }
    }
    grid->situation_count = reading.situations;
}
