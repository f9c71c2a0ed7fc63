// Solves a table under its model's own criterion.
#include "problems/mdp/mdp.h"

SortieMdpScheme sortie_mdp_best_scheme(const SortieMdp *mdp) {
    enum { FEW_STATES = 256 };
    if (mdp->table.states <= FEW_STATES) {
        return SORTIE_MDP_BY_POLICY;
    }
    return mdp->model.discount < 1 ? SORTIE_MDP_BY_MODIFIED : SORTIE_MDP_BY_VALUE;
}

static bool report_no_value(SortieMdpJob *job, double value) {
    const char *why =
        "rewards that cancel out can be collected for ever, so the total has no limit";
    if (isinf(value)) {
        why = value > 0 ? "a loop that gains can be followed for ever"
                        : "there is no sure way out of a loop that loses";
    }
    job->values = NULL;
    return sortie_fail(job->error, SORTIE_BAD_INPUT,
                       "the start has no finite value: %s. Give a discount below 1, a horizon, or "
                       "\"criterion\": \"average\"",
                       why);
}

bool sortie_mdp_solve(SortieMdpJob *job, const SortieMdp *mdp, const SortieMdpTable *table,
                      bool every_tick) {
    const SortieModel *model = &mdp->model;
    if (!model->endless) {
        return sortie_mdp_backward(job, table, model->discount, model->horizon, every_tick);
    }
    if (model->averages) {
        return sortie_mdp_average(job, table);
    }
    if (model->discount < 1) {
        return sortie_mdp_iterate(job, table, model->discount);
    }
    bool solved = sortie_mdp_total(job, table);
    if (job->values && !isfinite(job->values[mdp->start])) {
        return report_no_value(job, job->values[mdp->start]);
    }
    return solved;
}
