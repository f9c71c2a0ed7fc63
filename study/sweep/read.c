// Reads a sweep file: its scenarios and contenders here, and the rest in dimensions.c.
#include "engine/file.h"
#include "study/sweep/reading.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#define MOST_UNITS ((int64_t)1e12)

void *sortie_grid_room(SortieGrid *grid, const SortieValue *place, int64_t count, size_t size) {
    void *room = sortie_arena_alloc(&grid->arena, (size_t)count, size);
    if (!room) {
        sortie_read_out_of_memory(place->reader);
    }
    return room;
}

const char *sortie_grid_keep(SortieGrid *grid, const SortieValue *place, SortieText *text) {
    const char *copy = sortie_arena_copy(&grid->arena, sortie_text_string(text), text->length);
    if (!copy || text->failed) {
        grid->arena.failed = true;
        sortie_read_out_of_memory(place->reader);
    }
    sortie_text_free(text);
    return copy;
}

void sortie_grid_locate(const SortieGrid *grid, const char *path, SortieText *located) {
    if (*path != '/') {
        sortie_text_printf(located, "%s/", grid->folder);
    }
    sortie_text_printf(located, "%s", strncmp(path, "./", 2) == 0 ? path + 2 : path);
}

int32_t sortie_grid_axis(SortieGrid *grid, const SortieValue *place, SortieAxisKind kind,
                         const char *name) {
    const char *prefix = kind == SORTIE_AXIS_BELIEVE ? "believe:" : "";
    for (int32_t i = 0; i < grid->axis_count; i++) {
        if (grid->axes[i].kind == kind && strcmp(grid->axes[i].name + strlen(prefix), name) == 0) {
            return i;
        }
    }
    if (grid->axis_count == SORTIE_MAX_AXES) {
        sortie_read_fail(place, NULL, "takes the sweep past the limit of %d axes", SORTIE_MAX_AXES);
        return -1;
    }
    SortieText text = {0};
    sortie_text_printf(&text, "%s%s", prefix, name);
    SortieAxis axis = {kind, sortie_grid_keep(grid, place, &text), NULL};
    if (grid->arena.failed) {
        return -1;
    }
    if (kind == SORTIE_AXIS_SET || kind == SORTIE_AXIS_BELIEVE) {
        axis.path = axis.name + strlen(prefix);
    }
    grid->axes[grid->axis_count] = axis;
    return grid->axis_count++;
}

// Makes room for `more` entries after the `count` of a list, whose room is a power of two.
static void *extend(SortieGrid *grid, const SortieValue *place, void *list, int32_t count,
                    int64_t more, size_t size, int32_t limit) {
    if (count + more > limit) {
        sortie_read_fail(place, NULL, "takes the list past the limit of %d", limit);
        return NULL;
    }
    int64_t room = 1;
    while (room < count + more) {
        room *= 2;
    }
    if (list && room / 2 < count) {
        return list;
    }
    void *longer = sortie_grid_room(grid, place, room, size);
    return longer && list ? memcpy(longer, list, (size_t)count * size) : longer;
}

static bool extend_scenarios(SortieGrid *grid, const SortieValue *place, int64_t more) {
    void *list = extend(grid, place, grid->scenarios, grid->scenario_count, more,
                        sizeof *grid->scenarios, SORTIE_MAX_LEVELS);
    grid->scenarios = list ? list : grid->scenarios;
    return list != NULL;
}

static void pass_on(const SortieValue *place, SortieError *cause) {
    for (const char *line = sortie_error_text(cause); *line;) {
        int length = (int)strcspn(line, "\n");
        sortie_read_fail(place, NULL, "%.*s", length, line);
        line += length + (line[length] == '\n');
    }
    sortie_error_clear(cause);
}

// A bare name that is no file may be that of a shipped scenario, as on the command line.
static void locate_scenario(SortieGrid *grid, const char *name, SortieText *path) {
    sortie_grid_locate(grid, name, path);
    if (access(sortie_text_string(path), F_OK) == 0) {
        return;
    }
    const char *shipped = sortie_scenario_locate(name, &grid->arena);
    if (shipped && strcmp(shipped, name) != 0) {
        sortie_text_clear(path);
        sortie_text_printf(path, "%s", shipped);
    }
}

static void read_scenario_file(SortieGrid *grid, const SortieValue *entry) {
    SortieText text = {0};
    SortieError cause = {0};
    const char *name = sortie_arena_string(&grid->arena, entry->json->valuestring);
    locate_scenario(grid, entry->json->valuestring, &text);
    SortieGridScenario scenario = {name, .path = sortie_grid_keep(grid, entry, &text)};
    if (scenario.path && sortie_file_read(scenario.path, SORTIE_MAX_FILE_BYTES, &text, &cause) &&
        extend_scenarios(grid, entry, 1)) {
        scenario.length = text.length;
        scenario.hash = XXH3_64bits(text.data, text.length);
        scenario.text = sortie_grid_keep(grid, entry, &text);
        grid->scenarios[grid->scenario_count++] = scenario;
    }
    sortie_text_free(&text);
    pass_on(entry, &cause);
}

static bool add_generated(SortieGrid *grid, const SortieValue *entry, const char *spec,
                          SortieLevel options, const char *seed) {
    double number = 0;
    if (!seed || !sortie_parse_number(seed, &number) || number < 0 || number > 0x1p53 ||
        number != floor(number)) {
        return sortie_read_fail(entry, "seeds", "must be whole numbers from 0 up, not %s",
                                seed ? seed : "null");
    }
    int32_t axis = sortie_grid_axis(grid, entry, SORTIE_AXIS_SEED, "scenario_seed");
    SortieSetting *settings = sortie_grid_room(grid, entry, options.count + 1, sizeof *settings);
    if (axis < 0 || !settings) {
        return false;
    }
    memcpy(settings, options.settings, (size_t)options.count * sizeof *settings);
    settings[options.count] = (SortieSetting){axis, seed};
    SortieGridScenario scenario = {spec, .seed = (uint64_t)number,
                                   .level = {settings, options.count + 1}};
    SortieText text = {0};
    SortieError cause = {0};
    bool made = sortie_grid_scenario_text(&scenario, &text, &cause);
    scenario.hash = XXH3_64bits(text.data, text.length);
    grid->scenarios[grid->scenario_count++] = scenario;
    sortie_text_free(&text);
    pass_on(entry, &cause);
    return made;
}

static void read_family(SortieGrid *grid, const SortieValue *entry) {
    sortie_read_entry(entry, SORTIE_KEYS("generate", "seeds"));
    SortieValue family = sortie_member(entry, "generate");
    SortieValue listed = sortie_member(entry, "seeds");
    SortieVariants variants = sortie_grid_variants(grid, &family, SORTIE_AXIS_FAMILY);
    const char *first_seed = "1";
    SortieStrings seeds =
        listed.json ? sortie_grid_values(grid, &listed) : (SortieStrings){&first_seed, 1};
    bool going = extend_scenarios(grid, entry, (int64_t)variants.count * seeds.count);
    for (int32_t i = 0; going && i < variants.count * seeds.count; i++) {
        going = add_generated(grid, entry, variants.specs[i / seeds.count],
                              variants.levels[i / seeds.count], seeds.items[i % seeds.count]);
    }
}

static void read_scenarios(SortieGrid *grid, const SortieValue *top) {
    SortieValue list = sortie_read_list(top, "scenarios", 1, SORTIE_MAX_LEVELS);
    for (SortieValue entry = sortie_first(&list); entry.json; sortie_next(&entry)) {
        if (cJSON_IsString(entry.json)) {
            read_scenario_file(grid, &entry);
        } else if (cJSON_IsObject(entry.json)) {
            read_family(grid, &entry);
        } else {
            sortie_read_mismatch(&entry, "a file's path, or {\"generate\": ..., \"seeds\": ...}");
        }
    }
}

static void read_contenders(SortieGrid *grid, const SortieValue *top, bool learn) {
    SortieValue list =
        sortie_read_list(top, learn ? "learners" : "planners", 0, SORTIE_MAX_CONTENDERS);
    for (SortieValue entry = sortie_first(&list); entry.json; sortie_next(&entry)) {
        SortieVariants variants = sortie_grid_variants(grid, &entry, SORTIE_AXIS_OPTION);
        SortieContender *contenders =
            extend(grid, &entry, grid->contenders, grid->contender_count, variants.count,
                   sizeof *contenders, SORTIE_MAX_CONTENDERS);
        if (!contenders) {
            return;
        }
        grid->contenders = contenders;
        for (int32_t i = 0; i < variants.count; i++) {
            SortieContender *contender = &contenders[grid->contender_count++];
            *contender =
                (SortieContender){variants.specs[i], .learns = learn, .level = variants.levels[i]};
            sortie_grid_anchor(grid, &entry, contender);
        }
    }
}

static void read_top(SortieGrid *grid, const SortieValue *top) {
    sortie_read_choice(top, "kind", SORTIE_KEYS("sweep"), 0);
    grid->name = sortie_arena_string(&grid->arena, sortie_read_string(top, "name", ""));
    grid->description =
        sortie_arena_string(&grid->arena, sortie_read_string(top, "description", ""));
    grid->seed = (uint64_t)sortie_read_whole(top, "seed", 0, (int64_t)1 << 53, 1);
    grid->episodes = sortie_read_whole(top, "episodes", 1, MOST_UNITS, 1000);
    grid->steps = sortie_read_whole(top, "steps", 1, MOST_UNITS, 100000);
    grid->runs = sortie_read_whole(top, "runs", 1, SORTIE_MAX_LEVELS, 1);
    grid->rows = sortie_read_bool(top, "rows", false);
    read_scenarios(grid, top);
    sortie_grid_read_dimensions(grid, top);
    read_contenders(grid, top, false);
    read_contenders(grid, top, true);
    if (grid->contender_count == 0) {
        grid->contenders = sortie_grid_room(grid, top, 1, sizeof *grid->contenders);
        grid->contender_count = 1;
    }
    grid->cell_count = grid->situation_count * grid->contender_count;
    if (grid->cell_count > SORTIE_MAX_CELLS && !top->reader->failed) {
        sortie_read_fail(top, NULL, "has %lld cells, past the limit of %d",
                         (long long)grid->cell_count, SORTIE_MAX_CELLS);
    }
}

static bool find_folder(SortieGrid *grid, const char *path, SortieError *error) {
    char *copy = sortie_arena_string(&grid->arena, path);
    char *folder = copy ? realpath(dirname(copy), NULL) : NULL;
    grid->folder = folder ? sortie_arena_string(&grid->arena, folder) : NULL;
    free(folder);
    return grid->folder ||
           sortie_fail(error, SORTIE_FAILED, "%s: cannot find its folder", grid->path);
}

bool sortie_grid_read(SortieGrid *grid, const char *path, SortieError *error) {
    *grid = (SortieGrid){.path = sortie_file_label(path)};
    if (!sortie_file_read(path, SORTIE_MAX_FILE_BYTES, &grid->text, error) ||
        !find_folder(grid, path, error)) {
        return false;
    }
    int64_t earlier = error->count;
    cJSON *json = sortie_json_salvage(grid->text.data, grid->text.length, grid->path, error);
    SortieReader reader = {.label = grid->path, .error = error};
    if (cJSON_HasObjectItem(json, "nodes")) {
        sortie_fail(error, SORTIE_BAD_INPUT,
                    "%s is a scenario; a sweep file names it: {\"scenarios\": [\"FILE\"]}",
                    grid->path);
    } else if (json) {
        SortieValue top = sortie_read_top(&reader, json,
                                          SORTIE_KEYS("scenarios", "planners", "learners", "set",
                                                      "believe", "cases", "samples", "episodes",
                                                      "steps", "runs", "seed", "rows"));
        if (top.json) {
            read_top(grid, &top);
        }
    }
    cJSON_Delete(json);
    return error->count == earlier && (!grid->arena.failed || sortie_out_of_memory(error));
}
