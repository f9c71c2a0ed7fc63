// Lists a state's joint orders, and the outcomes of each, through the model's own step.
#include "engine/outcomes.h"
#include "planners/exact/walk.h"

#include <math.h>

enum { WORK_OF_DECISION = 4 * SORTIE_WORK_OF_STEP };

static const char *node_in_hand(const SortieWalk *walk) {
    return walk->stack + sortie_walk_frame(walk)->node;
}

SortieValueCell *sortie_walk_cell(SortieWalk *walk, double *offset) {
    SortieSolver *solver = walk->solver;
    size_t state_size = solver->model->state_size;
    *offset = solver->bounds ? solver->bounds->merge(solver->prepared, walk->next) : 0;
    sortie_keyer_write(&solver->keyer, walk->next, walk->key);
    if (solver->node_size > state_size) {
        memcpy(walk->key + solver->keyer.size, walk->next + state_size,
               solver->node_size - state_size);
    }
    SortieValueCell *cell = sortie_values_cell(&solver->values, walk->recent, walk->key);
    if (!cell) {
        sortie_walk_out_of_memory(walk);
    }
    return cell;
}

// An agent whose order is given, or that is due none, is left with one choice.
static void apply_given(SortieWalk *walk, const int32_t *given) {
    for (int32_t agent = 0; agent < walk->solver->model->agents; agent++) {
        bool fixed = given && given[agent] != SORTIE_ANY_ORDER && walk->choices[agent] > 0;
        walk->orders[agent] = fixed ? given[agent] : 0;
        if (fixed || walk->choices[agent] == 0) {
            walk->choices[agent] = 0;
            walk->twins[agent] = -1;
        } else if (walk->twins[agent] >= 0 && walk->choices[walk->twins[agent]] == 0) {
            walk->twins[agent] = -1;
        }
    }
}

// Twins take their orders in rising sequence, so together they pick a multiset.
static double count_joint_orders(SortieWalk *walk) {
    double count = 1;
    for (int32_t agent = 0; agent < walk->solver->model->agents; agent++) {
        int32_t twin = walk->twins[agent];
        int32_t rank = twin < 0 ? 1 : walk->ranks[twin] + 1;
        walk->ranks[agent] = rank;
        if (walk->choices[agent] > 0) {
            count = count * ((double)walk->choices[agent] + rank - 1) / rank;
        }
    }
    return count;
}

// Moves on to the next joint order, and returns the first agent whose order changed.
static int32_t next_joint_order(SortieWalk *walk, int32_t agents) {
    int32_t changed = agents - 1;
    while (walk->orders[changed] + 1 >= walk->choices[changed]) {
        changed--;
    }
    walk->orders[changed]++;
    for (int32_t agent = changed + 1; agent < agents; agent++) {
        if (walk->choices[agent] > 0) {
            walk->orders[agent] = walk->twins[agent] < 0 ? 0 : walk->orders[walk->twins[agent]];
        }
    }
    return changed;
}

static bool push_candidates(SortieWalk *walk, uint32_t count) {
    const SortieSolver *solver = walk->solver;
    int32_t agents = solver->model->agents;
    size_t bytes = count * walk->candidate_size;
    if (!sortie_walk_spend(walk, (int64_t)bytes / 12) || !sortie_walk_push(walk, bytes)) {
        return false;
    }
    sortie_walk_frame(walk)->count = count;
    for (uint32_t i = 0; i < count; i++) {
        int32_t same = i == 0 ? 0 : next_joint_order(walk, agents);
        SortieCandidate *candidate = sortie_walk_candidate(walk, i);
        candidate->value =
            solver->prunes && count > 1
                ? solver->bounds->upper(solver->prepared, walk->room, walk->orders, same)
                : INFINITY;
        candidate->serial = (int32_t)i;
        for (int32_t agent = 0; agent < agents; agent++) {
            candidate->orders[agent] = walk->orders[agent];
        }
    }
    return true;
}

bool sortie_walk_list_candidates(SortieWalk *walk) {
    const SortieSolver *solver = walk->solver;
    const SortieModel *model = solver->model;
    if (solver->options.planner) {
        return push_candidates(walk, 1);
    }
    int32_t due = model->kind->choices(model, node_in_hand(walk), walk->choices);
    if (solver->prunes && due > 0) {
        solver->bounds->survey(solver->prepared, node_in_hand(walk), walk->choices, walk->twins,
                               walk->room);
    } else {
        memset(walk->twins, -1, (size_t)model->agents * sizeof *walk->twins);
    }
    apply_given(walk, sortie_walk_frame(walk)->cell ? NULL : walk->given);
    double count = count_joint_orders(walk);
    if (count > SORTIE_MAX_BRANCHES) {
        return sortie_walk_too_wide(walk, "there are more than 16 million joint orders");
    }
    return sortie_walk_spend(walk, (int64_t)solver->room / 256) &&
           push_candidates(walk, (uint32_t)count);
}

static bool push_branch(SortieWalk *walk, uint32_t candidate, double weight) {
    double offset;
    SortieValueCell *cell = sortie_walk_cell(walk, &offset);
    if (!cell) {
        return false;
    }
    sortie_walk_candidate(walk, candidate)->value += weight * offset;
    size_t node_size = sortie_cell_solved(cell) ? 0 : walk->solver->node_size;
    SortieBranch *branch = sortie_walk_push(walk, sizeof *branch + node_size);
    if (!branch) {
        return false;
    }
    *branch = (SortieBranch){cell, weight, candidate, (uint32_t)(sizeof *branch + node_size)};
    if (node_size > 0) {
        memcpy(branch + 1, walk->next, node_size);
    }
    return true;
}

// Steps from `decided` on `orders`, once for each outcome. `steps` counts them.
static bool push_outcomes(SortieWalk *walk, uint32_t candidate, int32_t until, double chance,
                          int32_t *steps) {
    const SortieModel *model = walk->solver->model;
    SortieOutcomes outcomes;
    sortie_outcomes_begin(&outcomes);
    walk->stepper.chance.source = &outcomes.source;
    bool going;
    do {
        memcpy(walk->next, walk->decided, walk->solver->node_size);
        double reward = sortie_step(&walk->stepper, walk->next, walk->orders, until);
        double weight = chance * outcomes.probability;
        sortie_walk_candidate(walk, candidate)->value += weight * reward;
        if (outcomes.incomplete || ++*steps > SORTIE_MAX_BRANCHES) {
            going = sortie_walk_too_wide(walk, "a step has too many outcomes to list");
        } else {
            going = sortie_walk_spend(walk,
                                      SORTIE_WORK_OF_STEP + outcomes.asked * outcomes.asked / 2) &&
                    (sortie_clock(walk->next)->over ||
                     push_branch(walk, candidate, weight * model->discount));
        }
    } while (going && sortie_outcomes_next(&outcomes));
    walk->stepper.chance.source = NULL;
    return going;
}

// Leaves the planner's orders in `orders`, and the state with its new memory in `decided`.
static bool ask_planner(SortieWalk *walk, SortieDecision *decision) {
    const SortieModel *model = walk->solver->model;
    memcpy(walk->decided, node_in_hand(walk), walk->solver->node_size);
    memcpy(walk->seen, walk->decided, model->state_size);
    if (model->conceals) {
        model->kind->conceal(model, walk->seen);
    }
    return model->kind->choices(model, walk->decided, walk->choices) == 0 ||
           (sortie_pilot_decide(&walk->pilot, decision) &&
            sortie_walk_spend(walk, WORK_OF_DECISION));
}

// A planner that reads its stream directly draws behind the back of the walk. Another stream then
// gives other orders sooner or later, and a wrong value is never called exact.
static bool same_on_another_stream(SortieWalk *walk, const SortieDecision *first) {
    SortieDecision second = *first;
    second.chance.stream = sortie_mix((uint64_t)walk->done);
    second.orders = walk->ranks;
    if (!ask_planner(walk, &second)) {
        return false;
    }
    for (int32_t agent = 0; agent < walk->solver->model->agents; agent++) {
        if (walk->choices[agent] > 0 && first->orders[agent] != second.orders[agent]) {
            return sortie_solver_refuse(walk->solver->options.planner,
                                        "it reads its random stream directly", &walk->error);
        }
    }
    return true;
}

static bool push_planner_branches(SortieWalk *walk) {
    SortieOutcomes draws;
    sortie_outcomes_begin(&draws);
    int32_t steps = 0;
    do {
        SortieDecision decision = {.state = walk->seen,
                                   .choices = walk->choices,
                                   .memory = walk->decided + walk->solver->model->state_size,
                                   .chance = {.source = &draws.source},
                                   .orders = walk->orders,
                                   .error = &walk->error};
        if (!ask_planner(walk, &decision)) {
            return false;
        }
        if (draws.incomplete) {
            return sortie_solver_refuse(walk->solver->options.planner,
                                        "it draws a real number, or too often", &walk->error);
        }
        if ((draws.asked == 0 && !same_on_another_stream(walk, &decision)) ||
            !push_outcomes(walk, 0, decision.until, draws.probability, &steps)) {
            return false;
        }
    } while (sortie_outcomes_next(&draws));
    return true;
}

bool sortie_walk_list_branches(SortieWalk *walk, uint32_t index) {
    SortieCandidate *candidate = sortie_walk_candidate(walk, index);
    candidate->value = 0;
    if (walk->solver->options.planner) {
        return push_planner_branches(walk);
    }
    memcpy(walk->orders, candidate->orders,
           (size_t)walk->solver->model->agents * sizeof *walk->orders);
    memcpy(walk->decided, node_in_hand(walk), walk->solver->node_size);
    int32_t steps = 0;
    return push_outcomes(walk, index, sortie_clock(walk->decided)->tick + 1, 1, &steps);
}
