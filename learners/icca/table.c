// iCCA on a table. The critic tells the learner what each order might be worth, and keeps the
// planner's order in the policy until another is clearly better.
#include "learners/icca/critic.h"
#include "learners/icca/icca.h"

// A state is surveyed once it has been visited this often, and once for every two joint orders.
enum { VISITS_BEFORE_SURVEY = 8 };

// A survey gives up on an order that is this share of the scale behind after its first futures.
#define HOPELESS 0.3

typedef struct Table {
    SortieTrail trail;
    SortieCritic critic;
    double stakes; // the sizes of all rewards so far
    double reviews;
} Table;

static bool create(SortieLearner *learner, SortieError *error) {
    SortieIcca *icca = learner->workspace;
    Table *table = icca->form = sortie_arena_alloc(&learner->arena, 1, sizeof *table);
    if (!table) {
        return sortie_out_of_memory(error);
    }
    table->trail.per_order = SORTIE_CRITIC_ARRAYS;
    table->trail.extra = SORTIE_VALUES_IN(SortieAppraisal);
    table->trail.gamma = sortie_gamma_for(learner->setup.model, NAN);
    table->critic.bonus = icca->settings->bonus;
    table->critic.confidence = icca->advice.confidence;
    icca->advice.scale = icca->published ? -1 : 0;
    return true;
}

// Fills in the state's leads from the believed model.
static bool survey(SortieLearner *learner, SortieEntry *entry, const SortieDecision *decision) {
    SortieIcca *icca = learner->workspace;
    if (!icca->survey.usual && !sortie_survey_open(&icca->survey, icca->planner,
                                                   icca->settings->futures, decision->error)) {
        return false;
    }
    SortieDecision asked = sortie_icca_for_planner(icca, decision);
    return sortie_survey_state(&icca->survey, &asked, entry->count,
                               sortie_critic_appraisal(entry)->planned,
                               HOPELESS * icca->advice.scale, sortie_random_bits(&learner->random),
                               sortie_critic_leads(entry));
}

// Counts a visit, and puts what the planner and the critic know of the state in the advice.
static bool visit(SortieLearner *learner, SortieEntry *entry, const SortieDecision *decision) {
    SortieIcca *icca = learner->workspace;
    SortieAppraisal *appraisal = sortie_critic_appraisal(entry);
    int32_t agents = learner->setup.model->agents;
    if (!sortie_icca_plan(icca, decision)) {
        return false;
    }
    if (appraisal->visits++ == 0) {
        entry->best = appraisal->planned =
            sortie_joint_pack(agents, decision->choices, icca->planned);
        sortie_entry_mark_untried(entry);
    }
    sortie_joint_unpack(agents, decision->choices, appraisal->planned, icca->planned);
    icca->advice.worth = sortie_critic_worth(entry);
    if (appraisal->surveyed || icca->published || appraisal->visits < VISITS_BEFORE_SURVEY ||
        2 * appraisal->visits < entry->count) {
        return true;
    }
    appraisal->surveyed = true;
    return icca->settings->futures == 0 || survey(learner, entry, decision);
}

static bool act(SortieLearner *learner, SortieDecision *decision) {
    SortieIcca *icca = learner->workspace;
    Table *table = icca->form;
    int32_t agents = learner->setup.model->agents;
    SortieEntry *entry = sortie_trail_here(&table->trail, learner, decision);
    if (!entry || !visit(learner, entry, decision) || !sortie_icca_propose(icca, decision)) {
        return false;
    }
    // The planner's order is flown first, so that the critic starts at the planner's value.
    const SortieAppraisal *appraisal = sortie_critic_appraisal(entry);
    int32_t joint = appraisal->visits == 1 && !icca->published
                        ? appraisal->planned
                        : sortie_joint_pack(agents, decision->choices, decision->orders);
    icca->advice.overridden = false;
    if (joint != appraisal->planned && !sortie_entry_arms(entry)[joint] &&
        !sortie_icca_guard(learner, decision, icca->planned)) {
        return false;
    }
    if (icca->advice.overridden) {
        sortie_critic_worth(entry)[joint] = -INFINITY;
    } else {
        sortie_joint_unpack(agents, decision->choices, joint, decision->orders);
    }
    return true;
}

// Goes backwards, so that each state is valued after those that followed it.
static bool review(SortieLearner *learner, SortieError *error) {
    SortieIcca *icca = learner->workspace;
    Table *table = icca->form;
    icca->advice.scale = table->critic.scale = table->stakes / ++table->reviews;
    while (table->trail.length > 0) {
        const SortieTrailStep *step = &table->trail.steps[--table->trail.length];
        double ahead = step->next ? sortie_critic_appraisal(step->next)->value : 0;
        SortieLink *added = NULL;
        if (!sortie_counts_add(learner, step, ahead, &added, error)) {
            return false;
        }
        sortie_critic_back_up(&table->critic, step->entry);
    }
    return true;
}

// With no critic, the greedy policy is the learner's own.
static void adopt_learner(SortieIcca *icca, SortieEntry *entry,
                          const SortieExperience *experience) {
    SortieDecision decision = {
        .state = experience->state, .choices = experience->choices, .orders = icca->planned};
    if (sortie_learner_recall(icca->inner, &decision)) {
        entry->best =
            sortie_joint_pack(icca->inner->setup.model->agents, decision.choices, decision.orders);
    }
}

static bool learn(SortieLearner *learner, const SortieExperience *experience, SortieError *error) {
    SortieIcca *icca = learner->workspace;
    Table *table = icca->form;
    const SortieTrailStep *step = sortie_trail_add(&table->trail, learner, experience, error);
    if (!step || !icca->inner->type->learn(icca->inner, experience, error)) {
        return false;
    }
    if (icca->published) {
        table->trail.length = 0;
        adopt_learner(icca, step->entry, experience);
        return true;
    }
    table->stakes += fabs(experience->reward);
    return !sortie_trail_due(&table->trail) || review(learner, error);
}

static bool choose(SortieLearner *learner, SortieDecision *decision) {
    SortieIcca *icca = learner->workspace;
    if (!sortie_icca_plan(icca, decision)) {
        return false;
    }
    if (sortie_learner_recall(learner, decision)) {
        return sortie_icca_guard(learner, decision, icca->planned);
    }
    for (int32_t agent = 0; agent < learner->setup.model->agents; agent++) {
        decision->orders[agent] = icca->planned[agent];
        if (decision->why && decision->choices[agent] > 0) {
            sortie_text_printf(&decision->why[agent],
                               "the planner's order, as this state is new\n");
        }
    }
    return true;
}

const SortieLearnerForm sortie_icca_table = {
    .create = create, .act = act, .learn = learn, .choose = choose};
