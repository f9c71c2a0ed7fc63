// What passes between the schedule, the workers and the writer, on threads and on ranks alike.
#ifndef SORTIE_STUDY_SWEEP_TASK_H
#define SORTIE_STUDY_SWEEP_TASK_H

#include "engine/error.h"

// Some units of one cell: episodes, or a learner's runs.
typedef struct SortieSweepTask {
    int64_t cell;
    int64_t first, count;
    double seconds; // above 0 for a probe, which stops after this long
} SortieSweepTask;

typedef struct SortieOutcome {
    SortieSweepTask task;
    int64_t done;        // fewer than the task's for a probe, or if it stopped or failed
    SortieStatus status; // a failure is that of unit `first + done`
    double setup_seconds, seconds;
    double reopening_seconds; // what coming back to the cell will cost: 0 if it stays open
    struct SortieOutcome *next;

    // For a failure, the message. For a learner, its SortieLearned. For a planner, packed: its
    // spec, the number of figures and of those with rows, each figure's name and total, the sample,
    // and then for each row its return, ticks and figures.
    size_t length;
    char body[];
} SortieOutcome;

#endif
