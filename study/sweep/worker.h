// Turns tasks into their results, on one thread.
#ifndef SORTIE_STUDY_SWEEP_WORKER_H
#define SORTIE_STUDY_SWEEP_WORKER_H

#include "study/learn.h"
#include "study/sweep/cache.h"
#include "study/sweep/sample.h"
#include "study/sweep/schedule.h"

// Start it as {.cache = &cache}. It stops when the cache's control says so.
typedef struct SortieWorker {
    SortieCellCache *cache;
    SortieCellUse *use; // of the last task
    bool keeps;         // whether to leave that cell open
    SortieSample *sample;
    SortieText body, rows;
} SortieWorker;

// The caller frees the result. NULL if there was no memory even to say so.
SortieTaskResult *sortie_worker_perform(SortieWorker *worker, SortieSweepTask task);
void sortie_worker_close(SortieWorker *worker);

SortieLesson sortie_grid_lesson(const SortieGrid *grid, int64_t cell, const SortieModel *world,
                                const SortieSetup *setup);

#endif
