// Flies the exact solution of the believed model. A state that the solution did not foresee is
// solved when it turns up.
#include "engine/states.h"
#include "planners/exact/solver.h"

#include <string.h>

enum { MOST_CACHE_BYTES = 32 << 20 };

typedef struct Shared {
    SortieSolver *solver;
    SortieKeyer keyer;
} Shared;

typedef struct Answer {
    double value;
    int32_t orders[];
} Answer;

typedef struct Workspace {
    SortieStates answers;
    void *key;
} Workspace;

static bool create(SortiePlanner *planner, SortieError *error) {
    const SortieModel *model = planner->setup.model;
    Shared *shared = sortie_arena_alloc(&planner->arena, 1, sizeof *shared);
    void *start = sortie_arena_alloc(&planner->arena, 1, model->state_size);
    planner->shared = shared;
    planner->ignores_history = true;
    if (!shared || !start || !sortie_keyer_prepare(&shared->keyer, model, false, &planner->arena)) {
        return sortie_out_of_memory(error);
    }
    sortie_model_start(model, start);
    if (model->conceals) {
        model->kind->conceal(model, start);
    }
    SortieSolverOptions options = {.control = planner->setup.control};
    shared->solver = sortie_solver_create(model, &options, error);
    double value;
    return shared->solver && sortie_solver_value(shared->solver, start, &value, error);
}

static void destroy(SortiePlanner *planner) {
    Shared *shared = planner->shared;
    sortie_solver_free(shared ? shared->solver : NULL);
}

static bool open_pilot(SortiePilot *pilot, SortieError *error) {
    const Shared *shared = pilot->planner->shared;
    const SortieSetup *setup = &pilot->planner->setup;
    Workspace *workspace = sortie_arena_alloc(&pilot->arena, 1, sizeof *workspace);
    void *key = sortie_arena_alloc(&pilot->arena, 1, shared->keyer.size);
    if (!workspace || !key) {
        return sortie_out_of_memory(error);
    }
    size_t answer_size = sizeof(Answer) + (size_t)setup->model->agents * sizeof(int32_t);
    size_t share = setup->control.memory / 64;
    *workspace =
        (Workspace){sortie_states_make(shared->keyer.size, answer_size,
                                       share < MOST_CACHE_BYTES ? share : MOST_CACHE_BYTES),
                    key};
    pilot->workspace = workspace;
    return true;
}

static void close_pilot(SortiePilot *pilot) {
    Workspace *workspace = pilot->workspace;
    if (workspace) {
        sortie_states_free(&workspace->answers);
    }
}

static bool decide(SortiePilot *pilot, SortieDecision *decision) {
    const Shared *shared = pilot->planner->shared;
    Workspace *workspace = pilot->workspace;
    int32_t agents = pilot->planner->setup.model->agents;
    size_t orders_size = (size_t)agents * sizeof(int32_t);
    sortie_keyer_write(&shared->keyer, decision->state, workspace->key);
    Answer *answer = sortie_states_find(&workspace->answers, workspace->key);
    double value;
    if (answer) {
        value = answer->value;
        memcpy(decision->orders, answer->orders, orders_size);
    } else {
        for (int32_t agent = 0; agent < agents; agent++) {
            decision->orders[agent] = SORTIE_ANY_ORDER;
        }
        if (!sortie_solver_orders(shared->solver, decision->state, decision->orders, &value,
                                  decision->error)) {
            return false;
        }
        answer = sortie_states_add(&workspace->answers, workspace->key, NULL);
        if (answer) {
            answer->value = value;
            memcpy(answer->orders, decision->orders, orders_size);
        }
    }
    for (int32_t agent = 0; decision->why && agent < agents; agent++) {
        if (decision->choices[agent] > 0) {
            sortie_text_printf(&decision->why[agent],
                               "part of the best joint order, which expects %.6g more from here",
                               value);
        }
    }
    return true;
}

const SortiePlannerType sortie_planner_optimal = {
    .part = {.name = "optimal", .summary = "flies the exact solution; for small scenarios"},
    .create = create,
    .destroy = destroy,
    .open = open_pilot,
    .close = close_pilot,
    .decide = decide,
};
