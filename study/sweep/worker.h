// Turns tasks into outcomes, on one thread.
#ifndef SORTIE_STUDY_SWEEP_WORKER_H
#define SORTIE_STUDY_SWEEP_WORKER_H

#include "study/learn.h"
#include "study/sweep/hangar.h"
#include "study/sweep/sample.h"
#include "study/sweep/task.h"

// Start it as {.hangar = &hangar}. It stops when the hangar's control says so.
typedef struct SortieWorker {
    SortieHangar *hangar;
    SortieFlight *flight; // of the last task
    bool keeps;           // whether to leave that cell open
    SortieSample *sample;
    SortieText body, rows;
} SortieWorker;

// The caller frees the outcome. NULL if there was no memory even to say so.
SortieOutcome *sortie_worker_perform(SortieWorker *worker, SortieSweepTask task);
void sortie_worker_close(SortieWorker *worker);

SortieLesson sortie_grid_lesson(const SortieGrid *grid, int64_t cell, const SortieModel *world,
                                const SortieSetup *setup);

#endif
