// Two-stage allocation, against the general solver, which tries every order in every state.
#include "test/support/solving.h"

#include <stdio.h>
#include <stdlib.h>

static const char *const methods[] = {"exact", "incremental", "sampled", "relaxed"};

static void check_against_general(const SortieScenario *scenario) {
    double optimum = solve_with(scenario, "plain", NULL).value;
    ck_assert_double_eq_tol(solve_with(scenario, "exact", NULL).value, optimum, 1e-9);
    for (int32_t i = 0; i < SORTIE_COUNT(methods); i++) {
        SortieSolved solved = solve_with(scenario, methods[i], NULL);
        ck_assert_double_eq_tol(solved.value, solve_with(scenario, NULL, methods[i]).value, 1e-9);
        ck_assert_double_ge(solved.bound, optimum - 1e-9);
    }
}

START_TEST(values_and_bounds_hold_on_random_problems) {
    for (int seed = 0; seed < 24; seed++) {
        char spec[96];
        snprintf(spec, sizeof spec, "allocation:tasks=%d,resources=%d,cost=%d,low=0,high=1",
                 1 + seed % 4, seed % 7, seed % 3);
        SortieScenario scenario = load_generated(spec, (uint64_t)seed);
        check_against_general(&scenario);
        sortie_scenario_free(&scenario);
    }
}
END_TEST

START_TEST(values_and_bounds_hold_with_ties_and_certainties) {
    SortieScenario scenario = load_json(
        "{'kind': 'allocation', 'resources': 5, 'tasks': ["
        "{'id': 'a', 'value': 4, 'success': 0.5}, {'id': 'b', 'value': 4, 'success': 0.5},"
        "{'id': 'c', 'value': 3, 'success': [1, 0]}, {'id': 'd', 'value': 2, 'success': [0, 1]},"
        "{'id': 'e', 'value': 0, 'success': 0.5}]}");
    check_against_general(&scenario);
    sortie_scenario_free(&scenario);
}
END_TEST

START_TEST(quick_methods_come_near_the_optimum) {
    enum { PROBLEMS = 200 };
    double shares[SORTIE_COUNT(methods)] = {0};
    for (int seed = 0; seed < PROBLEMS; seed++) {
        char spec[64];
        snprintf(spec, sizeof spec, "allocation:tasks=%d,resources=%d", 5 + seed % 5, 5 + seed % 7);
        SortieScenario scenario = load_generated(spec, (uint64_t)seed);
        double optimum = solve_with(&scenario, "exact", NULL).value;
        for (int32_t i = 1; i < SORTIE_COUNT(methods); i++) {
            shares[i] += solve_with(&scenario, methods[i], NULL).value / optimum / PROBLEMS;
        }
        sortie_scenario_free(&scenario);
    }
    for (int32_t i = 1; i < SORTIE_COUNT(methods); i++) {
        ck_assert_msg(shares[i] >= 0.995, "%s: %g", methods[i], shares[i]);
    }
}
END_TEST

// The larger has a sampled value.
START_TEST(relaxed_nears_its_bound_and_flies_as_valued) {
    SortieScenario scenario =
        load_generated(_i ? "allocation:tasks=5000" : "allocation:tasks=1000", 1);
    SortieSolved solved = solve_with(&scenario, "relaxed", NULL);
    ck_assert(solved.value >= 0.99 * solved.bound && solved.value < solved.bound);
    SortieSummary *summary = run_planner(&scenario, "relaxed", 200);
    assert_agrees(&summary->returns, solved.value, "relaxed");
    free(summary);
    sortie_scenario_free(&scenario);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, values_and_bounds_hold_on_random_problems);
    tcase_add_test(tests, values_and_bounds_hold_with_ties_and_certainties);
    tcase_add_test(tests, quick_methods_come_near_the_optimum);
    tcase_add_loop_test(tests, relaxed_nears_its_bound_and_flies_as_valued, 0, 2);
}
