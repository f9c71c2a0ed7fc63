// What a planner "expects": its mean return in its own model, replanning and all, over the first
// episodes that `run` flies. They are flown a step at a time, so that a window can do other work.
#ifndef SORTIE_STUDY_EXPECTATION_H
#define SORTIE_STUDY_EXPECTATION_H

#include "engine/runner.h"

typedef struct SortieExpectation {
    double mean;
    double margin;    // the longer side of its 95% interval; NAN if there is none
    int64_t episodes; // 0 while nothing is known
} SortieExpectation;

typedef struct SortieTrials {
    SortieExpectation expected; // so far
    bool done;
    SortieRun run;
    bool limited; // by the amount of work
    double work;
    SortieEpisode episode;
    SortieSummary *summary;
} SortieTrials;

// With 0 for `episodes` it flies as many as `run` does, or fewer where they are costly; how many
// never depends on the clock. Later failures go to `error` too. Closing is safe after a failed
// open, and on zeroed trials.
bool sortie_trials_open(SortieTrials *trials, const SortiePlanner *planner, int64_t episodes,
                        SortieError *error);
bool sortie_trials_step(SortieTrials *trials);
void sortie_trials_close(SortieTrials *trials);

// True if even the fewest trials may take far longer than one plan.
bool sortie_trials_are_slow(const SortiePlanner *planner);

#endif
