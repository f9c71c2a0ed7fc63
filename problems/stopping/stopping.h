// The `stopping` kind: when to stop searching (Mazalov and Kochetov, 1995).
#ifndef SORTIE_PROBLEMS_STOPPING_STOPPING_H
#define SORTIE_PROBLEMS_STOPPING_STOPPING_H

#include "problems/problem.h"

typedef struct SortieStopping {
    SortieModel model;
    double mean, sd, cost;
    bool known;
} SortieStopping;

// The tick is the number of candidates seen, the one at hand included.
typedef struct SortieStoppingState {
    SortieClock clock;
    double candidate;
    double mean, squares; // of those seen; `squares` sums their squared deviations
} SortieStoppingState;

enum { SORTIE_ACCEPT, SORTIE_PASS };

extern const SortieKind sortie_kind_stopping;

static inline double sortie_normal_tail(double z) {
    return erfc(z * M_SQRT1_2) / 2;
}

// The z at which a standard normal number's expected excess over z is `cost`.
double sortie_stopping_z(double cost);

// The rule for an unknown distribution, in units of the model's sd.
typedef struct SortieStoppingRule {
    double cost;
    int32_t last;   // the largest n that is worked out; from there on the mean is as good as known
    int32_t points; // on a grid of log(deviation), which starts at `lowest`
    double lowest;
    double *ratios; // delta / deviation: per n, per point
    double value;   // of following it, over the mean
} SortieStoppingRule;

bool sortie_stopping_rule(SortieStoppingRule *rule, double cost, const SortieControl *control,
                          SortieArena *arena, SortieError *error);

// For `seen` of at least 2.
double sortie_stopping_delta(const SortieStoppingRule *rule, int32_t seen, double deviation);

#endif
