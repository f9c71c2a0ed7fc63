// The chance source that walks through every outcome of a piece of code, by running it again:
//
//     sortie_outcomes_begin(&outcomes);
//     do {
//         memcpy(next, state, size);
//         reward = sortie_step(&stepper, next, orders, until); // its source is &outcomes.source
//         value += outcomes.probability * (reward + value_of(next));
//     } while (sortie_outcomes_next(&outcomes));
#ifndef SORTIE_ENGINE_OUTCOMES_H
#define SORTIE_ENGINE_OUTCOMES_H

#include "engine/chance.h"

enum { SORTIE_MAX_BRANCHING_DRAWS = 48 };

typedef struct SortieOutcomes {
    SortieChanceSource source;
    double probability; // of the answers given in this pass
    bool incomplete;    // a real number was drawn, or too many draws: the walk stops short
    int32_t asked, scripted;
    struct {
        int32_t taken;
        int32_t following; // the next possible outcome, or 0 after the last
    } draws[SORTIE_MAX_BRANCHING_DRAWS];
} SortieOutcomes;

void sortie_outcomes_begin(SortieOutcomes *outcomes);
bool sortie_outcomes_next(SortieOutcomes *outcomes);

#endif
