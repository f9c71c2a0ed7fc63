#include "planners/route/reserve.h"

#include "agents/mission.h"

#include <math.h>

// It overruns if fewer than `hops` of the first `hops + spare` tries hold: a binomial tail.
double sortie_slip_overrun(double slip, int32_t hops, int32_t spare) {
    if (spare < 0 || (slip >= 1 && hops > 0)) {
        return 1;
    }
    if (slip <= 0 || hops <= 0) {
        return 0;
    }
    // The terms are scaled down as they grow, since the first alone may underflow.
    const double large = 1e100;
    double tries = (double)hops + spare;
    double log_scale = tries * log(slip);
    double term = 1;
    double sum = 1;
    for (int32_t held = 1; held < hops; held++) {
        term *= (tries - held + 1) / held * (1 - slip) / fmax(slip, 1 / large);
        sum += term;
        if (sum > large) {
            log_scale += log(sum);
            term /= sum;
            sum = 1;
        }
    }
    return fmin(1, exp(log_scale + log(sum)));
}

int32_t sortie_slip_reserve(double slip, int32_t hops, double risk) {
    if (slip <= 0 || hops <= 0 || risk >= 1) {
        return 0;
    }
    if (slip >= 1 || risk <= 0) {
        return SORTIE_NEVER;
    }
    // So that a slip of 0.1, twice, meets a risk of 0.01 whatever the rounding.
    double allowed = risk * (1 + 1e-9);
    int32_t low = 0;
    int32_t high = 0;
    while (high < SORTIE_NEVER && sortie_slip_overrun(slip, hops, high) > allowed) {
        low = high + 1;
        high = high < SORTIE_NEVER / 2 ? 2 * high + 1 : SORTIE_NEVER;
    }
    while (low < high) {
        int32_t middle = low + (high - low) / 2;
        if (sortie_slip_overrun(slip, hops, middle) > allowed) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return high;
}
