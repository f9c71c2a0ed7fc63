// Actor-critic and natural actor-critic, on a table and on features.
#ifndef SORTIE_LEARNERS_ACTOR_ACTOR_H
#define SORTIE_LEARNERS_ACTOR_ACTOR_H

#include "learners/linear.h"
#include "learners/trail.h"

enum { SORTIE_RULE_TD, SORTIE_RULE_Q, SORTIE_RULE_NATURAL };

enum { SORTIE_CRITIC_STEPS, SORTIE_CRITIC_SQUARES };

typedef struct SortieActorSettings {
    int32_t features, rule, critic;
    double alpha, beta, alpha_decay, beta_decay, gamma, lambda, tau, scale, entropy;
    bool greedy;
} SortieActorSettings;

// The step sizes and running figures that both forms keep.
typedef struct SortiePace {
    const SortieActorSettings *settings;
    double alpha, beta;
    double steps;
    double mean_reward; // where the aim is an average; otherwise 0
    double mean_square; // of the temporal differences
} SortiePace;

// Counts a step and moves the step sizes along their schedules.
void sortie_pace_step(SortiePace *pace);

// What a reward counts for: itself, or where the aim is an average, its excess over the mean.
static inline double sortie_pace_net(SortiePace *pace, const SortieModel *model, double reward) {
    if (model->averages) {
        pace->mean_reward += 0.95 * pace->alpha * (reward - pace->mean_reward);
    }
    return reward - pace->mean_reward;
}

// Takes in a temporal difference, and returns what to multiply it by to free it of any scale.
static inline double sortie_pace_rescale(SortiePace *pace, double difference) {
    if (!isnan(pace->settings->scale)) {
        return 1 / pace->settings->scale;
    }
    double weight = pace->steps < 10000 ? 1 / pace->steps : 1e-4;
    pace->mean_square += weight * (difference * difference - pace->mean_square);
    return pace->mean_square > 0 ? 1 / sqrt(pace->mean_square) : 0;
}

// Under iCCA's own critic, the actor follows that and learns nothing by itself.
static inline bool sortie_advice_has_critic(const SortieAdvice *advice) {
    return advice && advice->scale >= 0;
}

extern const SortieLearnerType sortie_learner_ac, sortie_learner_nac;
extern const SortieLearnerForm sortie_actor_table, sortie_actor_linear;

#endif
