// Intervals, against closed forms and against how often they cover a known mean.
#include "test/support/solving.h"

#include <math.h>
#include <stdlib.h>

static SortieInterval interval_of(const double *values, int32_t count, int32_t replicates,
                                  SortieStakes stakes) {
    SortieMoments moments = {0};
    SortieBatches *batches = calloc(1, sizeof *batches);
    ck_assert_ptr_nonnull(batches);
    for (int32_t i = 0; i < count; i++) {
        sortie_moments_add(&moments, values[i]);
        sortie_batches_add(batches, i, values[i]);
    }
    SortieInterval interval = sortie_interval(sortie_spread(&moments, batches, replicates, stakes));
    free(batches);
    return interval;
}

// Wilson's upper limit for 0 in 20 is z^2 / (20 + z^2) = 0.1611.
START_TEST(with_no_spread_it_is_wilsons) {
    const double none[20] = {0};
    SortieInterval interval = interval_of(none, 20, 1, (SortieStakes){3, 1, 1, .most = INFINITY});
    ck_assert_double_eq_tol(interval.high, 0.1611, 1e-4);
    ck_assert_double_eq_tol(interval.low, -3 * 0.1611, 3e-4);
    ck_assert_double_eq(interval_of(none, 20, 1, (SortieStakes){3, 1, 1, .most = 0}).high, 0);
}
END_TEST

START_TEST(with_nothing_rare_it_is_students) {
    const double values[] = {1, 2, 3, 4, 5};
    SortieInterval interval = interval_of(values, 5, 1, (SortieStakes){2, 2, 2, .most = INFINITY});
    ck_assert_double_eq_tol(interval.high, 3 + 2.776445 * sqrt(0.5), 1e-6);
    ck_assert_double_eq_tol(interval.low, 3 - 2.776445 * sqrt(0.5), 1e-6);
}
END_TEST

START_TEST(episodes_that_repeat_their_replicate_add_nothing) {
    double values[1000];
    for (int32_t i = 0; i < SORTIE_COUNT(values); i++) {
        values[i] = 1 + i % 5;
    }
    SortieInterval interval = interval_of(values, SORTIE_COUNT(values), 5, (SortieStakes){0});
    ck_assert_double_eq_tol(interval.standard_error, sqrt(0.5), 1e-12);
    ck_assert_double_eq_tol(interval.high, 3 + 2.776445 * sqrt(0.5), 1e-6);
}
END_TEST

// Student's interval alone covers 63% at one loss in a sample, and under 90% up to seven.
START_TEST(it_covers_a_rare_loss_at_any_rate) {
    enum { EPISODES = 200, TRIALS = 1000 };
    static const double expected_losses[] = {0.3, 1, 2, 3.5, 5, 7, 12};
    double chance = expected_losses[_i / 2] / EPISODES;
    double noise = _i % 2 ? 20 : 0;
    SortieRandom random = {(uint64_t)_i};
    int32_t covered = 0;
    for (int32_t trial = 0; trial < TRIALS; trial++) {
        SortieMoments sample = {0};
        for (int32_t i = 0; i < EPISODES; i++) {
            double loss = sortie_random_unit(&random) < chance ? 1000 : 0;
            sortie_moments_add(&sample, noise * (sortie_random_unit(&random) - 0.5) - loss);
        }
        SortieInterval interval = sortie_interval(
            sortie_spread(&sample, NULL, 1, (SortieStakes){1000, noise, 1, .most = INFINITY}));
        covered += interval.low <= -1000 * chance && -1000 * chance <= interval.high;
    }
    ck_assert_int_ge(covered, 0.92 * TRIALS);
}
END_TEST

#define MISSION(top, target, sams)                                                                 \
    "{'horizon': 4, " top "'nodes': [{'id': 'b', 'x': 0, 'y': 0, 'base': true},"                   \
    "{'id': 'n', 'x': 1, 'y': 0}], 'uavs': [{'id': 'u', 'base': 'b', 'loss': 1000}],"              \
    "'targets': [{'id': 't', 'at': 'n', 'reward': 100" target "}], 'sams': [" sams "]}"

static const char *const rare_worlds[] = {
    MISSION("", "", "{'id': 's', 'x': 1, 'y': 0, 'range': 0.4, 'kill': 1e-6}"),
    MISSION("", "",
            "{'id': 's', 'x': 1, 'y': 0, 'range': 0.4, 'kill': 1, 'known': false, 'emerge': 1e-6}"),
    MISSION("", ", 'success': 0.999999", ""),
    MISSION("", ", 'success': {'striker': 1e-6}", ""),
    MISSION("", ", 'hide': 1e-6", ""),
    MISSION("", ", 'hidden': true, 'emerge': 1e-6", ""),
    MISSION("'slip': 1e-4, 'fuel_cost': 1, ", "", ""),
    "{'kind': 'assignment', 'targets': [{'id': 't', 'value': 5}], 'weapons': [{'id': 'w', "
    "'success': 0.999999}]}",
    "{'kind': 'mdp', 'states': 2, 'terminal': [1], 'transitions': [{'from': 0, 'action': 0, 'to': "
    "1,"
    "'chance': 0.999999}, {'from': 0, 'action': 0, 'to': 0, 'chance': 1e-6, 'reward': -1e4}]}",
};

static SortieInterval interval_of_run(const SortieScenario *scenario, const char *spec) {
    SortiePlanner *planner = make_planner(scenario, spec);
    SortieSummary *summary = run_planner(scenario, spec, 100);
    SortieRun run = sortie_run_defaults(scenario->world, planner);
    SortieInterval interval = sortie_run_interval(&run, summary);
    free(summary);
    sortie_planner_free(planner);
    return interval;
}

START_TEST(an_outcome_that_never_showed_is_covered) {
    SortieScenario scenario = load_json(rare_worlds[_i]);
    const char *planner = scenario.world->default_planner;
    SortieInterval interval = interval_of_run(&scenario, planner);
    double exact = exact_value(&scenario, planner);
    ck_assert_double_eq(interval.standard_error, 0);
    ck_assert_double_ne(exact, interval.mean);
    ck_assert(interval.low <= exact && exact <= interval.high);
    sortie_scenario_free(&scenario);
}
END_TEST

START_TEST(only_what_cannot_vary_has_no_width) {
    SortieScenario scenario = load_json(MISSION("", "", ""));
    SortieInterval certain = interval_of_run(&scenario, "cbba");
    ck_assert(certain.low == 100 && certain.high == 100);
    ck_assert_double_lt(interval_of_run(&scenario, "cbba:drop=1e-6").low, 100);
    ck_assert_double_lt(interval_of_run(&scenario, "search").low, 100);
    sortie_scenario_free(&scenario);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, with_no_spread_it_is_wilsons);
    tcase_add_test(tests, with_nothing_rare_it_is_students);
    tcase_add_test(tests, episodes_that_repeat_their_replicate_add_nothing);
    tcase_add_loop_test(tests, it_covers_a_rare_loss_at_any_rate, 0, 14);
    tcase_add_loop_test(tests, an_outcome_that_never_showed_is_covered, 0,
                        SORTIE_COUNT(rare_worlds));
    tcase_add_test(tests, only_what_cannot_vary_has_no_width);
}
