// The errand that finds what a flight is measured against: the optimum, the default planner's mean,
// and what each order of a manual flight gave away.
#ifndef SORTIE_RENDER_VIEW_JUDGE_H
#define SORTIE_RENDER_VIEW_JUDGE_H

#include "render/errand.h"
#include "render/recording/recording.h"

typedef struct SortieVerdict {
    bool busy;
    bool solved;         // it has finished with the optimum, which stays NAN if out of reach
    double optimum;      // from the start
    double planner_mean; // NAN until known
} SortieVerdict;

SortieErrand *sortie_judge_start(bool flies_planner, SortieLoaded *loaded, uint64_t seed,
                                 SortieControl control, SortieError *error);

// Brings back the verdict. Given a flight, it has the strides graded one by one; `take` tells that
// flight from earlier ones. True if anything is new.
bool sortie_judge_visit(SortieErrand *errand, SortieVerdict *verdict, SortieRecording *flight,
                        int64_t take);

#endif
