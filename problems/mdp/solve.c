// Solves a table under its model's own criterion.
#include "problems/mdp/mdp.h"

SortieMdpScheme sortie_mdp_best_scheme(const SortieMdp *mdp) {
    return mdp->model.discount < 1 ? SORTIE_MDP_BY_MODIFIED : SORTIE_MDP_BY_VALUE;
}

void sortie_mdp_bound_start(const SortieMdpJob *job, const SortieMdp *mdp, double *lower,
                            double *upper) {
    double value = job->values[mdp->start];
    double error = job->errors ? job->errors[mdp->start] : job->proved;
    *lower = value - error;
    *upper = value + (job->errors ? fmax(error, job->gap) : error);
}

bool sortie_mdp_is_proved(const SortieMdpJob *job, const SortieMdp *mdp) {
    const double near = 1e-8; // the default tolerance
    double value = job->values[mdp->start];
    double error = job->errors ? fmax(job->errors[mdp->start], job->gap) : job->proved;
    return error <= near * fmax(1, fabs(value));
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
