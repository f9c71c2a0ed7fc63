// An order's value is the mean of what followed it, drawn toward a prior: the state's level plus
// the order's lead. The level comes from experience alone, so a believed model that is wrong about
// how much there is to earn does no harm. Without the prior, one lucky try would look best.
#include "learners/icca/critic.h"

// The tries that the prior counts for, and how far one of them may be off, as a share of the scale.
#define PRIOR_TRIES 10.0
#define PRIOR_SPREAD 0.3

// The believed model backs an order that is at most this share of the scale behind the planner's.
// Any other needs more standard errors of lead: of many orders, one is always lucky.
#define NEAR_TIE 0.01
#define UNBACKED_ERRORS 1.1

// Sums the order's returns, and their variance: their own spread, and the doubt in what follows.
static inline double sum_returns(const SortieArm *arm, double *variance) {
    double sum = arm->rewards;
    double squares = arm->squares;
    double doubt = 0;
    for (const SortieLink *link = arm->links; link; link = link->sibling) {
        const SortieAppraisal *next = sortie_critic_appraisal(link->next);
        sum += link->weight * next->value;
        squares += (2 * link->rewards + link->weight * next->value) * next->value;
        doubt += link->weight * link->weight * next->variance;
    }
    double spread = squares - sum * sum / arm->tries;
    *variance = doubt + (spread > 0 ? spread : 0);
    return sum;
}

// Leaves the values of the tried orders in place, and their variances where their worths go.
// Returns the level: the precision-weighted mean of what they say of the planner's order.
static double appraise(const SortieCritic *critic, SortieEntry *entry) {
    SortieArm *const *arms = sortie_entry_arms(entry);
    const double *leads = sortie_critic_leads(entry);
    double *values = sortie_entry_values(entry);
    double *variances = sortie_critic_worth(entry);
    double prior_spread = PRIOR_SPREAD * critic->scale;
    double level = 0;
    double mass = 0;
    for (int32_t joint = 0; joint < entry->count; joint++) {
        if (arms[joint]) {
            double share = 1 / (arms[joint]->tries + PRIOR_TRIES);
            double variance = 0;
            values[joint] = sum_returns(arms[joint], &variance);
            variances[joint] =
                share * share * (variance + PRIOR_TRIES * prior_spread * prior_spread);
            level += share * (values[joint] - arms[joint]->tries * leads[joint]);
            mass += share * arms[joint]->tries;
        }
    }
    level /= mass;
    for (int32_t joint = 0; joint < entry->count; joint++) {
        if (arms[joint]) {
            values[joint] = (values[joint] + PRIOR_TRIES * (level + leads[joint])) /
                            (arms[joint]->tries + PRIOR_TRIES);
        }
    }
    return level;
}

static double errors_needed(const SortieCritic *critic, const SortieEntry *entry, int32_t joint) {
    bool backed = sortie_critic_appraisal(entry)->surveyed &&
                  sortie_critic_leads(entry)[joint] >= -NEAR_TIE * critic->scale;
    return critic->confidence + (backed ? 0 : UNBACKED_ERRORS);
}

// The planner's order, unless another leads it by more than the doubt in both.
static int32_t clearly_best(const SortieCritic *critic, const SortieEntry *entry) {
    const double *values = sortie_entry_values(entry);
    const double *variances = sortie_critic_worth(entry);
    int32_t planned = sortie_critic_appraisal(entry)->planned;
    int32_t best = planned;
    double widest = 0;
    for (int32_t joint = 0; joint < entry->count; joint++) {
        double lead = values[joint] - values[planned];
        if (lead > widest) {
            lead -=
                errors_needed(critic, entry, joint) * sqrt(variances[joint] + variances[planned]);
        }
        if (lead > widest) {
            widest = lead;
            best = joint;
        }
    }
    return best;
}

void sortie_critic_back_up(const SortieCritic *critic, SortieEntry *entry) {
    SortieAppraisal *appraisal = sortie_critic_appraisal(entry);
    SortieArm *const *arms = sortie_entry_arms(entry);
    if (!arms[appraisal->planned]) {
        return; // where states recur, a later visit is counted before the first
    }
    double level = appraise(critic, entry);
    double *worth = sortie_critic_worth(entry);
    entry->best = clearly_best(critic, entry);
    appraisal->value = sortie_entry_values(entry)[entry->best];
    appraisal->variance = worth[entry->best];

    double bonus = critic->bonus * critic->scale * sqrt(log(appraisal->visits + 1));
    double untried =
        appraisal->surveyed ? bonus / sqrt(PRIOR_TRIES) : -PRIOR_SPREAD * critic->scale;
    for (int32_t joint = 0; joint < entry->count; joint++) {
        if (arms[joint]) {
            worth[joint] =
                sortie_entry_values(entry)[joint] + bonus / sqrt(arms[joint]->tries + PRIOR_TRIES);
        } else if (worth[joint] > -INFINITY) {
            worth[joint] = level + sortie_critic_leads(entry)[joint] + untried;
        }
    }
}
