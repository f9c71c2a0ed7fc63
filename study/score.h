// A plan's score: the expected return of flying its file with `follow`.
#ifndef SORTIE_STUDY_SCORE_H
#define SORTIE_STUDY_SCORE_H

#include "engine/interval.h"

typedef struct SortieScore {
    SortieInterval value;
    int64_t episodes; // 0 if it is exact
} SortieScore;

// In `setup->model`. It is exact if that is quick. Otherwise it is the mean of as many of `run`'s
// episodes as put its 95% interval within 0.25% of the rewards on offer, or as fit a fixed amount
// of work. Neither the machine nor the number of threads changes it.
bool sortie_score(SortieScore *score, const SortieSetup *setup, const SortieText *file,
                  SortieError *error);

#endif
