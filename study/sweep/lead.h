// Hands out a sweep's tasks and records their results, whether the workers are near or far.
#ifndef SORTIE_STUDY_SWEEP_LEAD_H
#define SORTIE_STUDY_SWEEP_LEAD_H

#include "study/sweep/writer.h"

// Its calls are those of a crew.
typedef struct SortieTeam {
    void *self;
    int32_t workers;
    bool (*give)(void *self, int32_t worker, SortieSweepTask task);
    bool (*take)(void *self, int32_t *worker, SortieTaskResult **result);
    void (*stop)(void *self);
} SortieTeam;

typedef enum SortieSweepEnd {
    SORTIE_SWEEP_DONE,
    SORTIE_SWEEP_STOPPED,   // all that the workers had finished is recorded
    SORTIE_SWEEP_ABANDONED, // workers may be left with tasks
} SortieSweepEnd;

// Failures go to the store's error.
SortieSweepEnd sortie_sweep_lead(SortieSweepWriter *writer, SortieTeam team);

#endif
