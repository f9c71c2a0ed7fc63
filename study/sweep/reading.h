// What the parts that read a sweep file share.
#ifndef SORTIE_STUDY_SWEEP_READING_H
#define SORTIE_STUDY_SWEEP_READING_H

#include "engine/reader.h"
#include "study/sweep/grid.h"

// Zeroed room in the grid's arena, or NULL after reporting that there is none.
void *sortie_grid_room(SortieGrid *grid, const SortieValue *place, int64_t count, size_t size);

// Moves the text to the grid's arena. NULL if out of memory, which it reports.
const char *sortie_grid_keep(SortieGrid *grid, const SortieValue *place, SortieText *text);

// `path` as seen from the sweep file's folder.
void sortie_grid_locate(const SortieGrid *grid, const char *path, SortieText *located);

// The axis of this kind and name, which is added if it is new; or -1 after reporting why not.
// For a setting or a belief, `name` is its path.
int32_t sortie_grid_axis(SortieGrid *grid, const SortieValue *place, SortieAxisKind kind,
                         const char *name);

// One value as it is typed after --set; NULL for null, which leaves the scenario as it is.
const char *sortie_grid_value(SortieGrid *grid, const SortieValue *value);

// The values of a list, a range, or a lone value.
SortieStrings sortie_grid_values(SortieGrid *grid, const SortieValue *axis);

// The first `count` draws of {"uniform": [low, high]} for the axis of this name.
SortieStrings sortie_grid_draws(SortieGrid *grid, const SortieValue *axis, const char *name,
                                int64_t count);

// Reads "cases", "set" and "believe".
void sortie_grid_read_dimensions(SortieGrid *grid, const SortieValue *top);

// The specs that "cbba:drop={0,0.2}" stands for, each with its settings; none if it is bad.
typedef struct SortieVariants {
    const char **specs;
    SortieLevel *levels;
    int32_t count;
} SortieVariants;
SortieVariants sortie_grid_variants(SortieGrid *grid, const SortieValue *spec, SortieAxisKind kind);

// Fills in the contender's `spec` and `files_hash` from its name.
void sortie_grid_anchor(SortieGrid *grid, const SortieValue *place, SortieContender *contender);

#endif
