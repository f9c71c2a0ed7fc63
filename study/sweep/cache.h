// Keeps cells open between their tasks, as far as memory allows, so that a planner is made once and
// what it has worked out is kept. The threads of a process share one cache.
#ifndef SORTIE_STUDY_SWEEP_CACHE_H
#define SORTIE_STUDY_SWEEP_CACHE_H

#include "engine/episode.h"
#include "study/sweep/grid.h"

#include <pthread.h>

// A cell's scenario and planner, which threads share.
typedef struct SortieOpenCell {
    int64_t index;
    SortieScenario scenario;
    SortieSetup setup;
    SortiePlanner *planner; // NULL for a learner
    double seconds;         // that opening it took
    int32_t users;
    bool finished; // it closes when its last user leaves
    struct SortieCellUse *idle;
    struct SortieOpenCell *next;
} SortieOpenCell;

// One thread's use of an open cell.
typedef struct SortieCellUse {
    SortieOpenCell *cell;
    SortieEpisode episode; // zeroed for a learner
    SortieError error;
    struct SortieCellUse *next;
} SortieCellUse;

typedef struct SortieCellCache {
    const SortieGrid *grid;
    SortieControl control; // what each planner and learner gets
    // The process's size up to which cells are kept, if they open quickly and if they open slowly.
    size_t quick_memory, slow_memory;
    pthread_mutex_t lock;
    SortieOpenCell *cells;
    int32_t count;
} SortieCellCache;

// `control` is shared out among `busy_cells` at a time, or its threads if those are fewer.
SortieCellCache sortie_cache_open(const SortieGrid *grid, SortieControl control,
                                  int64_t busy_cells);
void sortie_cache_close(SortieCellCache *cache);

SortieCellUse *sortie_cache_take(SortieCellCache *cache, int64_t index, SortieError *error);

// 0 if there is room to leave the cell open, or else about the seconds that closing it would waste.
double sortie_cache_reopening(SortieCellCache *cache, const SortieCellUse *use);

// `finished` says that the cell will not be wanted again. It accepts NULL.
void sortie_cache_give_back(SortieCellCache *cache, SortieCellUse *use, bool finished);

#endif
