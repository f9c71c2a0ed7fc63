#include "engine/interval.h"

#include <math.h>

void sortie_batches_merge(SortieBatches *batches, const SortieBatches *other) {
    for (int32_t i = 0; i < SORTIE_BATCHES; i++) {
        if (other->counts[i] > 0) {
            batches->counts[i] += other->counts[i];
            sortie_sum_merge(&batches->sums[i], &other->sums[i]);
        }
    }
}

SortieStakes sortie_stakes(const SortieModel *world, const SortiePlanner *planner) {
    SortieStakes stakes = {.most = INFINITY};
    if (world->kind->stakes) {
        world->kind->stakes(world, planner->draws || planner->not_enumerable, &stakes);
    }
    return stakes;
}

SortieStakes sortie_stakes_of_difference(SortieStakes one, SortieStakes other) {
    double either = fmax(fmax(one.loss, one.gain), fmax(other.loss, other.gain));
    return (SortieStakes){either, either, fmax(one.typical, other.typical), .most = INFINITY};
}

static SortieSpread independent(const SortieMoments *values, SortieStakes stakes) {
    return (SortieSpread){sortie_moments_mean(values), sortie_moments_stderr(values),
                          values->count - 1, values->count, .stakes = stakes};
}

SortieSpread sortie_spread(const SortieMoments *values, const SortieBatches *batches,
                           int32_t replicates, SortieStakes stakes) {
    SortieSpread spread = independent(values, stakes);
    double squares = 0;
    double cubes = 0;
    for (int32_t replicate = 0; replicates > 1 && replicate < replicates; replicate++) {
        double error = 0;
        int64_t count = 0;
        for (int32_t i = replicate; i < SORTIE_BATCHES; i += replicates) {
            error += sortie_sum_value(&batches->sums[i]) - (double)batches->counts[i] * spread.mean;
            count += batches->counts[i];
        }
        squares += error * error;
        cubes += error * error * error;
        spread.clusters += count > 0;
    }
    if (spread.clusters > 1 && spread.standard_error > 0) {
        double clusters = (double)spread.clusters;
        double clustered = sqrt(squares * clusters / (clusters - 1)) / (double)values->count;
        spread.standard_error = fmax(spread.standard_error, clustered);
        spread.skew = squares > 0 ? cubes / squares * clusters / (double)values->count : 0;
    }
    spread.freedom = spread.clusters > 0 ? spread.clusters - 1 : spread.freedom;
    return spread;
}

SortieSpread sortie_spread_of_runs(const SortieMoments *means, int64_t episodes,
                                   SortieStakes stakes) {
    SortieSpread spread = independent(means, stakes);
    spread.episodes = episodes;
    spread.clusters = means->count;
    return spread;
}

// Moving the mean by m through outcomes that lie `stake` away adds m * stake to the variance. The
// score interval solves m^2 = margin^2 + z^2 m stake / n, which for no spread at all is Wilson's.
static double widen(double margin, int64_t count, double stake) {
    const double z2 = SORTIE_NORMAL_POINT * SORTIE_NORMAL_POINT;
    double shift = z2 * stake / (2 * ((double)count + z2));
    return stake > 0 ? shift + hypot(shift, margin) : margin;
}

SortieInterval sortie_interval(SortieSpread spread) {
    double error = spread.standard_error;
    if (spread.freedom < 1 || isnan(error)) {
        return (SortieInterval){spread.mean, NAN, NAN, NAN};
    }
    SortieStakes stakes = spread.stakes;
    int64_t count = spread.episodes;
    if (stakes.loss == 0 && stakes.gain == 0 && spread.clusters > 0) {
        // Episodes only repeat each other, so what can be rare is a cluster that does otherwise.
        stakes.loss = stakes.gain = stakes.typical;
        count = spread.clusters;
    }
    double margin = sortie_student_point(spread.freedom) * error;
    double gain = fmin(stakes.gain, stakes.most - spread.mean);
    // An outcome within two standard deviations is not rare.
    double usual = 2 * error * sqrt((double)count);
    double below = fmax(widen(margin, count, stakes.loss - usual),
                        widen(margin, spread.clusters, -spread.skew));
    double above =
        fmax(widen(margin, count, gain - usual), widen(margin, spread.clusters, spread.skew));
    return (SortieInterval){spread.mean, error, spread.mean - below, spread.mean + above};
}

double sortie_interval_margin(SortieInterval interval) {
    return fmax(interval.high - interval.mean, interval.mean - interval.low);
}

const char *sortie_interval_over(int32_t replicates) {
    return replicates > 1 ? "episodes and the planner's draws" : "episodes";
}

const char *sortie_interval_over_runs(int64_t runs) {
    return runs > 1 ? "training runs" : "episodes of one trained policy";
}
