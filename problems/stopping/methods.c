// The method of `solve`, and the planner that follows its thresholds.
#include "engine/planner.h"
#include "problems/stopping/stopping.h"

static double known_threshold(const SortieStopping *problem) {
    return problem->mean + problem->sd * sortie_stopping_z(problem->cost / problem->sd);
}

static void show_known(const SortieStopping *problem, SortieSolution *solution) {
    double z = sortie_stopping_z(problem->cost / problem->sd);
    if (solution->json) {
        sortie_write_number(solution->json, "threshold", solution->value);
        sortie_write_number(solution->json, "z", z);
        sortie_write_number(solution->json, "candidates", 1 / sortie_normal_tail(z));
    }
    if (solution->text) {
        sortie_text_printf(solution->text,
                           "Accept the first candidate above %.6g, the mean + z sd with z = %.4f.\n"
                           "That takes %.4g candidates on average.\n",
                           solution->value, z, 1 / sortie_normal_tail(z));
    }
}

static void show_unknown(const SortieStopping *problem, const SortieStoppingRule *rule,
                         SortieSolution *solution) {
    static const int32_t counts[] = {2, 3, 4, 5, 6, 7, 8, 9, 10, 15, 20, 30, 50, 100};
    static const double deviations[] = {0.25, 0.5, 1, 2, 4};
    if (solution->json) {
        sortie_write_list(solution->json, "thresholds", SORTIE_BLOCK);
        for (int32_t i = 0; i < SORTIE_COUNT(counts); i++) {
            sortie_write_object(solution->json, NULL, SORTIE_INLINE);
            sortie_write_integer(solution->json, "n", counts[i]);
            sortie_write_number(solution->json, "delta",
                                problem->sd * sortie_stopping_delta(rule, counts[i], 1));
            sortie_write_end(solution->json);
        }
        sortie_write_end(solution->json);
    }
    if (!solution->text) {
        return;
    }
    sortie_text_printf(solution->text,
                       "This rule and its value are numerical, to about 1e-4 of sd.\n"
                       "Accept the n-th candidate if it is above the running mean - %g + delta.\n"
                       "Delta, by n and the running deviation:\n\n",
                       problem->cost);
    SortieTable table = {.align = "rrrrrr"};
    sortie_table_cell(&table, "n");
    for (int32_t j = 0; j < SORTIE_COUNT(deviations); j++) {
        sortie_table_cell(&table, "%g", problem->sd * deviations[j]);
    }
    sortie_table_end_row(&table);
    for (int32_t i = 0; i < SORTIE_COUNT(counts); i++) {
        sortie_table_cell(&table, "%d", counts[i]);
        for (int32_t j = 0; j < SORTIE_COUNT(deviations); j++) {
            sortie_table_cell(&table, "%#.4g",
                              problem->sd * sortie_stopping_delta(rule, counts[i], deviations[j]));
        }
        sortie_table_end_row(&table);
    }
    sortie_table_finish(&table, solution->text);
}

static bool solve(const SortieSetup *setup, const void *settings, SortieSolution *solution,
                  SortieError *error) {
    (void)settings;
    const SortieStopping *problem = (const SortieStopping *)setup->model;
    if (problem->known) {
        solution->value = known_threshold(problem);
        solution->proved = true;
        solution->states = 1;
        show_known(problem, solution);
        return true;
    }
    SortieArena arena = {0};
    SortieStoppingRule rule;
    bool solved =
        sortie_stopping_rule(&rule, problem->cost / problem->sd, &setup->control, &arena, error);
    if (solved) {
        solution->value = problem->mean + problem->sd * rule.value;
        solution->bound = known_threshold(problem);
        solution->states = (int64_t)rule.last * rule.points;
        show_unknown(problem, &rule, solution);
    }
    sortie_arena_free(&arena);
    return solved;
}

static bool solve_exactly(const SortieSetup *setup, const void *settings, SortieSolution *solution,
                          SortieError *error) {
    return ((const SortieStopping *)setup->model)->known
               ? solve(setup, settings, solution, error)
               : sortie_fail(error, SORTIE_BAD_INPUT,
                             "with `known: false` the thresholds are numerical; use auto");
}

const SortieMethod sortie_method_stopping_auto = {
    .part = {.name = "auto", .summary = "the thresholds for accepting", .kind = "stopping"},
    .is_default = true,
    .solve = solve,
};

const SortieMethod sortie_method_stopping_exact = {
    .part = {.name = "exact",
             .summary = "the threshold for a known distribution",
             .kind = "stopping"},
    .solve = solve_exactly,
};

typedef struct Searcher {
    double threshold;
    SortieStoppingRule rule;
} Searcher;

static bool create(SortiePlanner *planner, SortieError *error) {
    const SortieStopping *problem = (const SortieStopping *)planner->setup.model;
    Searcher *searcher = planner->shared = sortie_arena_alloc(&planner->arena, 1, sizeof *searcher);
    if (!searcher) {
        return sortie_out_of_memory(error);
    }
    searcher->threshold = known_threshold(problem);
    return problem->known || sortie_stopping_rule(&searcher->rule, problem->cost / problem->sd,
                                                  &planner->setup.control, &planner->arena, error);
}

static bool decide(SortiePilot *pilot, SortieDecision *decision) {
    const SortieStopping *problem = (const SortieStopping *)pilot->planner->setup.model;
    const Searcher *searcher = pilot->planner->shared;
    const SortieStoppingState *state = decision->state;
    int32_t seen = state->clock.tick;
    double threshold = problem->known ? searcher->threshold : INFINITY;
    if (!problem->known && seen >= 2) {
        double deviation = sqrt(state->squares / seen) / problem->sd;
        threshold = state->mean - problem->cost +
                    problem->sd * sortie_stopping_delta(&searcher->rule, seen, deviation);
    }
    bool passes = state->candidate <= threshold && decision->choices[0] > 1;
    decision->orders[0] = passes ? SORTIE_PASS : SORTIE_ACCEPT;
    return true;
}

const SortiePlannerType sortie_planner_stopping_optimal = {
    .part = {.name = "optimal",
             .summary = "accepts the first candidate above its threshold",
             .kind = "stopping"},
    .create = create,
    .decide = decide,
};
