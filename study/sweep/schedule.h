// Decides who does what next. It only shapes the work: no result depends on it.
//
// Cells advance in rounds, each of which takes every cell to the same share of its units. A cell's
// first task is a short probe of its speed; later ones are sized by time. A worker stays with its
// cell for the round, and joins another's when no cell is left.
#ifndef SORTIE_STUDY_SWEEP_SCHEDULE_H
#define SORTIE_STUDY_SWEEP_SCHEDULE_H

#include "study/sweep/grid.h"
#include "study/sweep/task.h"

// Where a cell stands in the database.
typedef struct SortieStanding {
    int64_t id;     // 0 until it is there
    int64_t summed; // the units in its figures
    int64_t next;   // the first unit to do: below `summed` if rows are missing
} SortieStanding;

typedef struct SortieSchedule SortieSchedule;

// For one thread at a time. free() releases it.
SortieSchedule *sortie_schedule_create(const SortieGrid *grid, const SortieStanding *standings,
                                       int32_t workers, SortieError *error);

typedef enum SortieTurn {
    SORTIE_TURN_WORK,
    SORTIE_TURN_WAIT, // ask again after the next outcome
    SORTIE_TURN_END,
} SortieTurn;

// A worker notes the outcome of its task before it asks for another.
SortieTurn sortie_schedule_next(SortieSchedule *schedule, int32_t worker, SortieSweepTask *task);
void sortie_schedule_note(SortieSchedule *schedule, const SortieOutcome *outcome);

#endif
