// Actor-critic on features. Each agent has its own softmax, and all share the weights.
#include "learners/actor/actor.h"

#include <string.h>

typedef struct Actor {
    SortieLinear linear;
    SortiePace pace;
    bool normalises; // steps are divided by the features' squared length, which keeps them stable
    double *critic;  // the state's value
    double *advantages; // w, for `nac`
    double *gradient;   // psi of the latest orders
    double *critic_trace, *actor_trace;
    double *mean, *taken;
} Actor;

static bool create(SortieLearner *learner, SortieError *error) {
    SortieActorSettings *settings = learner->settings;
    Actor *actor = learner->workspace = sortie_arena_alloc(&learner->arena, 1, sizeof *actor);
    if (!actor) {
        return sortie_out_of_memory(error);
    }
    SortieLinear *linear = &actor->linear;
    if (!sortie_linear_open(linear, learner, error) ||
        !sortie_learner_weights(learner, linear->width, error)) {
        return false;
    }
    actor->normalises = isnan(settings->alpha);
    settings->alpha = isnan(settings->alpha) ? 0.02 : settings->alpha;
    settings->beta = isnan(settings->beta) ? 0.01 : settings->beta;
    actor->pace.settings = settings;
    double **vectors[] = {&actor->critic,      &actor->advantages,   &actor->gradient, &actor->mean,
                          &actor->actor_trace, &actor->critic_trace, &actor->taken};
    for (int32_t i = 0; i < SORTIE_COUNT(vectors); i++) {
        *vectors[i] = sortie_linear_vector(linear);
    }
    learner->not_enumerable = settings->greedy ? NULL : "it draws its orders from a softmax";
    return !learner->arena.failed || sortie_out_of_memory(error);
}

static double head_start(const SortieLearner *learner) {
    return learner->advice ? learner->advice->head_start : 0;
}

// Draws an agent's order in one pass, and leaves its features and their mean in the actor.
static int32_t sample(SortieLearner *learner, const SortieDecision *decision, int32_t agent,
                      SortieRandom *random) {
    Actor *actor = learner->workspace;
    const SortieLinear *linear = &actor->linear;
    int32_t taken = 0;
    double highest = -INFINITY;
    double sum = 0;
    for (int32_t order = 0; order < decision->choices[agent]; order++) {
        const double *features = sortie_linear_order(linear, decision->state, agent, order);
        double preference = (sortie_linear_dot(linear, learner->knowledge->weights, features) +
                             head_start(learner) * features[linear->width - 1]) /
                            actor->pace.settings->tau;
        double weight = preference > highest ? 1 : exp(preference - highest);
        sum = preference > highest ? sum * exp(highest - preference) + 1 : sum + weight;
        highest = preference > highest ? preference : highest;
        double share = weight / sum;
        sortie_linear_mix(linear, actor->mean, 1 - share, share, features);
        if (sortie_random_unit(random) < share) {
            taken = order;
            memcpy(actor->taken, features, (size_t)linear->width * sizeof *features);
        }
    }
    return taken;
}

static bool act(SortieLearner *learner, SortieDecision *decision) {
    Actor *actor = learner->workspace;
    const SortieLinear *linear = &actor->linear;
    memset(actor->gradient, 0, (size_t)linear->width * sizeof(double));
    for (int32_t agent = 0; agent < learner->setup.model->agents; agent++) {
        if (decision->choices[agent] > 0) {
            decision->orders[agent] = sample(learner, decision, agent, &learner->random);
            sortie_linear_mix(linear, actor->taken, 1, -1, actor->mean);
            sortie_linear_mix(linear, actor->gradient, 1, 1 / actor->pace.settings->tau,
                              actor->taken);
        }
    }
    return true;
}

static double step_size(const Actor *actor, const double *along) {
    return actor->normalises
               ? actor->pace.alpha / (1 + sortie_linear_dot(&actor->linear, along, along))
               : actor->pace.alpha;
}

static void improve(SortieLearner *learner, double signal) {
    Actor *actor = learner->workspace;
    const SortieLinear *linear = &actor->linear;
    const double *direction = actor->actor_trace;
    if (actor->pace.settings->rule == SORTIE_RULE_NATURAL) {
        double predicted = sortie_linear_dot(linear, actor->advantages, actor->gradient);
        sortie_linear_mix(linear, actor->advantages, 1,
                          step_size(actor, actor->actor_trace) * (signal - predicted),
                          actor->actor_trace);
        direction = actor->advantages;
        signal = 1;
    }
    sortie_linear_mix(linear, learner->knowledge->weights, 1, actor->pace.beta * signal, direction);
}

static bool learn(SortieLearner *learner, const SortieExperience *experience, SortieError *error) {
    Actor *actor = learner->workspace;
    const SortieLinear *linear = &actor->linear;
    const SortieActorSettings *settings = actor->pace.settings;
    sortie_pace_step(&actor->pace);
    double discount = sortie_discount(settings->gamma, experience);
    double target = sortie_pace_net(&actor->pace, learner->setup.model, experience->reward);
    if (experience->next_choices) {
        target += discount * sortie_linear_dot(linear, actor->critic,
                                               sortie_linear_state(linear, experience->next));
    }
    const double *features = sortie_linear_state(linear, experience->state);
    double difference = target - sortie_linear_dot(linear, actor->critic, features);
    sortie_linear_mix(linear, actor->critic_trace, 1, 1, features);
    sortie_linear_mix(linear, actor->actor_trace, 1, 1, actor->gradient);
    sortie_linear_mix(linear, actor->critic, 1, step_size(actor, features) * difference,
                      actor->critic_trace);

    double factor = sortie_pace_rescale(&actor->pace, difference);
    improve(learner, factor * (settings->rule == SORTIE_RULE_Q ? target : difference));
    double fading = experience->last ? 0 : discount * settings->lambda;
    sortie_linear_mix(linear, actor->critic_trace, fading, 0, features);
    sortie_linear_mix(linear, actor->actor_trace, fading, 0, features);
    return sortie_linear_check(linear, difference, error);
}

static bool choose(SortieLearner *learner, SortieDecision *decision) {
    Actor *actor = learner->workspace;
    if (actor->pace.settings->greedy) {
        sortie_linear_choose(&actor->linear, learner->knowledge->weights, head_start(learner),
                             decision);
        return true;
    }
    SortieRandom random = {sortie_chance_bits(&decision->chance, 0, 0, 0)};
    for (int32_t agent = 0; agent < learner->setup.model->agents; agent++) {
        decision->orders[agent] = sample(learner, decision, agent, &random);
    }
    return true;
}

const SortieLearnerForm sortie_actor_linear = {
    .create = create, .act = act, .learn = learn, .choose = choose};
