// Every UAV and target multiplies the states by the cells of the grid, so only a tiny case has an
// exact optimum. This says so at once, where the general method would go on for hours.
#include "problems/problem.h"
#include "problems/tracking/tracking.h"

static bool solve(const SortieSetup *setup, const void *settings, SortieSolution *solution,
                  SortieError *error) {
    const double most_steps = 1e8;
    const SortieTracking *tracking = (const SortieTracking *)setup->model;
    double cells = (double)tracking->width * tracking->height;
    double steps = tracking->model.horizon * pow(cells * fmin(cells, SORTIE_TRACKING_MOVES),
                                                 tracking->model.agents + tracking->targets);
    if (steps > most_steps) {
        return sortie_fail(error, SORTIE_BAD_INPUT,
                           "this tracking problem is too large to solve exactly; try "
                           "`compare --planner chase --learner fuzzy`, or insist with "
                           "--method pruned");
    }
    const SortieMethod *general = (const SortieMethod *)sortie_part_find(
        setup->catalog->methods, "method", "pruned", setup->model->kind, error);
    return general && general->solve(setup, settings, solution, error);
}

const SortieMethod sortie_method_tracking_auto = {
    .part = {.name = "auto",
             .summary = "dynamic programming, if the grid is tiny",
             .kind = "tracking"},
    .is_default = true,
    .solve = solve,
};
