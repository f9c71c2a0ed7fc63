// Gaussian elimination as Grassmann, Taksar and Heyman arrange it: no chance is ever subtracted, so
// it stays accurate however near the discount is to 1.
#include "problems/mdp/solve.h"

#include <string.h>

// A state's equation is its chance of going to each state, then of ending, then its reward.
static void write_equations(const SortieMdpTable *chain, const SortieMdpValues *values,
                            double *room) {
    size_t states = (size_t)chain->states;
    memset(room, 0, states * (states + 2) * sizeof(double));
    for (int32_t state = 0; state < chain->states; state++) {
        double *equation = room + (size_t)state * (states + 2);
        equation[states] = 1;
        for (int32_t row = chain->first_row[state]; row < chain->first_row[state + 1]; row++) {
            for (int32_t at = chain->first_entry[row]; at < chain->first_entry[row + 1]; at++) {
                equation[chain->to[at]] += values->discount * chain->chance[at];
                equation[states] = 1 - values->discount;
            }
            equation[states + 1] = chain->reward[row] + values->bonus;
        }
    }
}

bool sortie_mdp_eliminate(const SortieMdpTable *chain, SortieMdpValues *values, double *room) {
    const double least_pivot = 1e-13;
    size_t states = (size_t)chain->states;
    size_t width = states + 2;
    write_equations(chain, values, room);
    for (size_t state = 0; state < states; state++) {
        double *pivot = room + state * width;
        double leaves = 0;
        for (size_t to = state + 1; to <= states; to++) {
            leaves += pivot[to];
        }
        if (leaves < least_pivot) {
            return false;
        }
        for (size_t to = state + 1; to < width; to++) {
            pivot[to] /= leaves;
        }
        for (double *other = pivot + width; other < room + states * width; other += width) {
            double share = other[state];
            for (size_t to = state + 1; share > 0 && to < width; to++) {
                other[to] += share * pivot[to];
            }
        }
    }
    for (size_t state = states; state-- > 0;) {
        const double *equation = room + state * width;
        double value = equation[states + 1];
        for (size_t to = state + 1; to < states; to++) {
            value += equation[to] * values->now[to];
        }
        values->now[state] = value;
    }
    return true;
}
