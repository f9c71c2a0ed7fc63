// Looks at a sweep's cells before any is run.
#ifndef SORTIE_STUDY_SWEEP_PREVIEW_H
#define SORTIE_STUDY_SWEEP_PREVIEW_H

#include "study/sweep/ledger.h"

// Loads every cell that has no results yet and makes its planner or learner, as far as that is
// quick. It reports the first situation with bad input.
bool sortie_sweep_check(const SortieLedger *ledger, SortieControl control, SortieError *error);

typedef struct SortieForecast {
    double seconds; // on one thread
    bool at_least;  // some cell was too slow to time
} SortieForecast;

// Times a few units of a few cells, for a few seconds at most.
bool sortie_sweep_forecast(const SortieLedger *ledger, SortieControl control,
                           SortieForecast *forecast, SortieError *error);

#endif
