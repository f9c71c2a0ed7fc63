// Worker processes. Planners and learners run only in these, so one that crashes fails its task and
// nothing else. They are copies of the calling process, and die with the thread that opened them.
#ifndef SORTIE_STUDY_SWEEP_CREW_H
#define SORTIE_STUDY_SWEEP_CREW_H

#include "study/sweep/worker.h"

typedef struct SortieCrewJob {
    const SortieGrid *grid;
    int32_t workers;
    SortieAllowance allowance;
    SortieTaskResult *(*perform)(SortieWorker *worker, SortieSweepTask task);
    const void *context;
    // It lasts long: its workers start at once, and load every plug-in before it can be rebuilt.
    bool lasting;
} SortieCrewJob;

typedef struct SortieCrew SortieCrew;

// The crew's own failures go to `error`: after one, only close it. Closing accepts NULL.
SortieCrew *sortie_crew_open(SortieCrewJob job, SortieError *error);
void sortie_crew_close(SortieCrew *crew);

// The worker must have no task.
bool sortie_crew_give(SortieCrew *crew, int32_t worker, SortieSweepTask task);

// Waits a moment for a result, which the caller frees. `*result` is NULL if none came.
bool sortie_crew_take(SortieCrew *crew, int32_t *worker, SortieTaskResult **result);

// Asks every worker to end its task early.
void sortie_crew_stop(SortieCrew *crew);

// Gives worker 0 a task and waits for its result, which is cut short if `control` says to stop.
SortieTaskResult *sortie_crew_ask(SortieCrew *crew, SortieSweepTask task,
                                  const SortieControl *control);

#endif
