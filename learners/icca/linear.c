// iCCA on features. The planner is asked at every step, and its order is a feature with a head
// start.
#include "learners/icca/icca.h"

static bool create(SortieLearner *learner, SortieError *error) {
    (void)error;
    SortieIcca *icca = learner->workspace;
    learner->knowledge = icca->inner->knowledge;
    return true;
}

static bool act(SortieLearner *learner, SortieDecision *decision) {
    SortieIcca *icca = learner->workspace;
    return sortie_icca_plan(icca, decision) && sortie_icca_propose(icca, decision) &&
           sortie_icca_guard(learner, decision, icca->planned);
}

static bool learn(SortieLearner *learner, const SortieExperience *experience, SortieError *error) {
    SortieIcca *icca = learner->workspace;
    return icca->inner->type->learn(icca->inner, experience, error);
}

static bool choose(SortieLearner *learner, SortieDecision *decision) {
    SortieIcca *icca = learner->workspace;
    icca->inner->knowledge = learner->knowledge;
    return sortie_icca_plan(icca, decision) && sortie_learner_choose(icca->inner, decision) &&
           sortie_icca_guard(learner, decision, icca->planned);
}

const SortieLearnerForm sortie_icca_linear = {
    .create = create, .act = act, .learn = learn, .choose = choose};
