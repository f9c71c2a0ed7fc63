// The thresholds. For an unknown distribution, with Z standard normal,
//
//     delta_n(s) = E max(s Z, -cost + s Z / (n + 1) + delta_{n+1}(s')),
//     s'^2 = s^2 n / (n + 1) (1 + Z^2 / (n + 1)),
//
// which is worked backwards from a large n, on a grid of log(s).
#include "problems/stopping/stopping.h"

#include <stdlib.h>

enum { HALF_NODES = 140 };
static const double node_step = 0.05; // of Z, in the trapezoid rule
static const double grid_step = 0.1;

static double density(double z) {
    return exp(-z * z / 2) / sqrt(2 * M_PI);
}

// The excess is convex and falling, so Newton's steps from the left rise to the root.
double sortie_stopping_z(double cost) {
    double z = -cost;
    for (double step = 1; step > 1e-13 * fmax(1, fabs(z));) {
        step = (density(z) - z * sortie_normal_tail(z) - cost) / sortie_normal_tail(z);
        z += step;
    }
    return z;
}

// Catmull-Rom, and flat past the ends of the grid.
static double interpolate(const SortieStoppingRule *rule, const double *values, double logarithm) {
    double place = (logarithm - rule->lowest) / grid_step;
    place = place > 1 ? place : 1;
    place = place < rule->points - 3 ? place : rule->points - 3;
    const double *at = values + (int32_t)place;
    double part = place - (int32_t)place;
    double cubic = 3 * (at[0] - at[1]) + at[2] - at[-1];
    double square = 2 * at[-1] - 5 * at[0] + 4 * at[1] - at[2];
    return at[0] + part / 2 * (at[1] - at[-1] + part * (square + part * cubic));
}

static double *ratios_at(const SortieStoppingRule *rule, int32_t seen) {
    return rule->ratios + (size_t)(seen < rule->last ? seen : rule->last) * (size_t)rule->points;
}

double sortie_stopping_delta(const SortieStoppingRule *rule, int32_t seen, double deviation) {
    return deviation * interpolate(rule, ratios_at(rule, seen), log(deviation));
}

static void work_back(const SortieStoppingRule *rule, int32_t seen, const double *weights) {
    double *ratios = ratios_at(rule, seen);
    double growth[HALF_NODES + 1];
    double shift[HALF_NODES + 1];
    for (int32_t node = 0; node <= HALF_NODES; node++) {
        double z = node * node_step;
        growth[node] = sqrt(seen / (seen + 1.0) * (1 + z * z / (seen + 1)));
        shift[node] = log(growth[node]);
    }
    for (int32_t point = 0; point < rule->points; point++) {
        double logarithm = rule->lowest + point * grid_step;
        double cost = rule->cost * exp(-logarithm);
        for (int32_t node = 0; node <= HALF_NODES; node++) {
            double z = node * node_step;
            double on =
                growth[node] * interpolate(rule, ratios + rule->points, logarithm + shift[node]) -
                cost;
            double both = fmax(z, on + z / (seen + 1)) + fmax(-z, on - z / (seen + 1));
            ratios[point] += weights[node] * both / (node == 0 ? 2 : 1);
        }
    }
}

// What drawing again is worth under the true distribution, over the running mean. The rule sees
// only deviations from that mean, which are independent of it, so the deviation is the whole state.
static double worth_of_drawing(const SortieStoppingRule *rule, int32_t seen, double deviation,
                               const double *later, const double *weights) {
    double pull = node_step * sqrt(seen / (seen + 1.0)); // of a node, on the lead over the new mean
    double bars[HALF_NODES + 1];
    double goes_on[HALF_NODES + 1];
    for (int32_t node = 0; node <= HALF_NODES; node++) {
        double z = node * node_step;
        double next = sqrt((seen * deviation * deviation + z * z) / (seen + 1));
        double logarithm = log(next);
        bars[node] = next * interpolate(rule, ratios_at(rule, seen + 1), logarithm) - rule->cost;
        goes_on[node] = interpolate(rule, later, logarithm);
    }
    double worth = -rule->cost;
    for (int32_t node = 1 - HALF_NODES; node < HALF_NODES; node++) {
        // The share of this node's stretch that is accepted.
        double slope = pull - (bars[abs(node + 1)] - bars[abs(node - 1)]) / 2;
        double share = fmin(fmax(0.5 + (node * pull - bars[abs(node)]) / fabs(slope), 0), 1);
        worth += weights[abs(node)] * (share * node * pull + (1 - share) * goes_on[abs(node)]);
    }
    return worth;
}

bool sortie_stopping_rule(SortieStoppingRule *rule, double cost, const SortieControl *control,
                          SortieArena *arena, SortieError *error) {
    double z = sortie_stopping_z(cost);
    *rule = (SortieStoppingRule){
        .cost = cost,
        .last = (int32_t)fmin(200 + 20 / sortie_normal_tail(z), 2000),
        .lowest = fmin(log(cost), 0) - 5,
    };
    rule->points = (int32_t)((4 - rule->lowest) / grid_step);
    size_t points = (size_t)rule->points;
    rule->ratios = sortie_arena_alloc(arena, ((size_t)rule->last + 1) * points, sizeof(double));
    double *worth[] = {sortie_arena_alloc(arena, points, sizeof(double)),
                       sortie_arena_alloc(arena, points, sizeof(double))};
    if (arena->failed) {
        return sortie_out_of_memory(error);
    }
    double weights[HALF_NODES + 1];
    for (int32_t node = 0; node <= HALF_NODES; node++) {
        weights[node] = density(node * node_step) * node_step;
    }

    // At the last n the distribution counts as known.
    for (int32_t point = 0; point < rule->points; point++) {
        double scaled = cost * exp(-rule->lowest - point * grid_step);
        ratios_at(rule, rule->last)[point] = sortie_stopping_z(scaled) + scaled;
        worth[0][point] = worth[1][point] = z;
    }

    // Work back the thresholds, and with them what following them is worth.
    for (int32_t seen = rule->last - 1; seen >= 2; seen--) {
        work_back(rule, seen, weights);
        for (int32_t point = 0; point < rule->points; point++) {
            double logarithm = rule->lowest + point * grid_step;
            if (fabs(logarithm) < 0.5 + 10 / sqrt(seen)) { // the true deviation is never further
                worth[seen % 2][point] =
                    worth_of_drawing(rule, seen, exp(logarithm), worth[1 - seen % 2], weights);
            }
        }
        if (!sortie_control_continue(control, "steps", rule->last - seen, rule->last, error)) {
            return false;
        }
    }
    rule->value = worth_of_drawing(rule, 1, 0, worth[0], weights) - cost;
    return true;
}
