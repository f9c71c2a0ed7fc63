// Q-learning and SARSA, on a table and on features.
#ifndef SORTIE_LEARNERS_VALUES_VALUES_H
#define SORTIE_LEARNERS_VALUES_VALUES_H

#include "learners/linear.h"
#include "learners/trail.h"

typedef struct SortieValueSettings {
    int32_t features;
    double alpha, gamma, lambda;
    SortieCuriosity curiosity;
    bool on_policy; // SARSA
} SortieValueSettings;

extern const SortieLearnerForm sortie_values_table, sortie_values_linear;

#endif
