// The MDP methods, against every policy of small random tables.
#include "problems/mdp/mdp.h"
#include "test/support/solving.h"

#include <stdio.h>
#include <string.h>

enum { STATES = 5, ACTIONS = 2, TABLES = 150, DOUBLINGS = 24 };
static const double ticks = 1 << DOUBLINGS;

// Many rewards are 0 and many rows certain, so that every kind of loop turns up.
static SortieMdpTable random_table(uint64_t seed, SortieArena *arena) {
    static const double rewards[] = {0, 0, 0, 0, -1, -2, -3.25, 1.375};
    SortieRandom random = {sortie_stream(seed, SORTIE_STREAM_GENERATOR, 0)};
    SortieMdpTable table;
    ck_assert(sortie_mdp_reserve(&table, STATES, STATES * ACTIONS, STATES * ACTIONS * 2, arena));
    for (int32_t state = 0; state < STATES; state++) {
        for (int action = 0; action < ACTIONS && (state > 0 || seed % 4 == 0); action++) {
            bool certain = sortie_random_below(&random, 2);
            sortie_mdp_add_entry(&table, sortie_random_below(&random, STATES), certain ? 1 : 0.75);
            if (!certain) {
                sortie_mdp_add_entry(&table, sortie_random_below(&random, STATES), 0.25);
            }
            sortie_mdp_end_row(&table, rewards[sortie_random_below(&random, 8)]);
        }
        sortie_mdp_end_state(&table);
    }
    return table;
}

// A policy's totals over `ticks`, by squaring its matrix, whose last column is the reward.
static void follow(const SortieMdpTable *table, const int32_t *rows, double discount,
                   double *totals) {
    double matrix[STATES + 1][STATES + 1] = {[STATES][STATES] = 1};
    for (int32_t state = 0; state < STATES; state++) {
        int32_t row = rows[state];
        for (int32_t i = 0; row >= 0 && i < sortie_mdp_width(table, row); i++) {
            int32_t at = table->first_entry[row] + i;
            matrix[state][table->to[at]] += discount * table->chance[at];
            matrix[state][STATES] = table->reward[row];
        }
    }
    for (int doubling = 0; doubling < DOUBLINGS; doubling++) {
        double square[STATES + 1][STATES + 1] = {0};
        for (int i = 0; i <= STATES; i++) {
            for (int k = 0; k <= STATES; k++) {
                for (int j = 0; j <= STATES; j++) {
                    square[i][j] += matrix[i][k] * matrix[k][j];
                }
            }
        }
        memcpy(matrix, square, sizeof matrix);
    }
    for (int32_t state = 0; state < STATES; state++) {
        totals[state] = matrix[state][STATES];
    }
}

static void brute_force(const SortieMdpTable *table, double discount, double *best) {
    for (int policy = 0; policy < 1 << STATES; policy++) {
        int32_t rows[STATES];
        double totals[STATES];
        for (int32_t state = 0; state < STATES; state++) {
            rows[state] = sortie_mdp_actions(table, state)
                              ? table->first_row[state] + (policy >> state & 1)
                              : -1;
        }
        follow(table, rows, discount, totals);
        for (int32_t state = 0; state < STATES; state++) {
            best[state] = policy == 0 ? totals[state] : fmax(best[state], totals[state]);
        }
    }
}

// Each scheme, and then elimination.
enum { WAYS = SORTIE_MDP_BY_POLICY + 2 };

static SortieMdpJob job_for(int way, SortieArena *arena, SortieError *error) {
    static const SortieControl control = {.threads = 1, .memory = 1 << 28};
    return (SortieMdpJob){.scheme = way == WAYS - 1 ? SORTIE_MDP_BY_POLICY : (SortieMdpScheme)way,
                          .eliminates = way == WAYS - 1,
                          .policy_sweeps = 5,
                          .tolerance = 1e-8,
                          .control = &control,
                          .arena = arena,
                          .error = error};
}

START_TEST(discounted_values_lie_within_the_proved_error) {
    for (uint64_t seed = 0; seed < TABLES; seed++) {
        SortieArena arena = {0};
        SortieError error = {0};
        SortieMdpTable table = random_table(seed, &arena);
        double discount = (const double[]){0, 0.5, 0.99}[seed % 3];
        double best[STATES];
        brute_force(&table, discount, best);
        SortieMdpJob job = job_for(_i, &arena, &error);
        job.tolerance = seed % 2 ? 1e-8 : 0.1;
        ck_assert(sortie_mdp_iterate(&job, &table, discount));
        ck_assert_double_le(job.proved, job.tolerance);
        for (int32_t state = 0; state < STATES; state++) {
            ck_assert_double_eq_tol(job.values[state], best[state], job.proved + 1e-11);
        }
        sortie_arena_free(&arena);
    }
}
END_TEST

START_TEST(undiscounted_totals_are_found_or_called_infinite) {
    int finite = 0;
    int gaining = 0;
    int losing = 0;
    for (uint64_t seed = 0; seed < TABLES; seed++) {
        SortieArena arena = {0};
        SortieError error = {0};
        SortieMdpTable table = random_table(seed, &arena);
        double best[STATES];
        double flown[STATES];
        brute_force(&table, 1, best);
        SortieMdpJob job = job_for(_i, &arena, &error);
        ck_assert(sortie_mdp_total(&job, &table));
        ck_assert_double_le(job.proved, job.tolerance);
        follow(&table, job.policy, 1, flown);
        double highest = -INFINITY;
        bool gains = false;
        for (int32_t state = 0; state < STATES; state++) {
            if (isfinite(job.values[state])) {
                ck_assert_double_eq_tol(job.values[state], best[state], 1e-6);
                ck_assert_double_eq_tol(flown[state], best[state], 1e-6);
                finite++;
            } else if (job.values[state] < 0) {
                ck_assert_double_lt(best[state], -1000);
                losing++;
            }
            gains |= job.values[state] == INFINITY;
            highest = fmax(highest, best[state]);
        }
        ck_assert(gains == (highest > 1000));
        gaining += gains;
        sortie_arena_free(&arena);
    }
    ck_assert(finite > 100 && gaining > 10 && losing > 10);
}
END_TEST

START_TEST(average_reward_is_found_with_any_number_of_loops) {
    for (uint64_t seed = 0; seed < TABLES; seed++) {
        SortieArena arena = {0};
        SortieError error = {0};
        SortieMdpTable table = random_table(seed, &arena);
        double best[STATES];
        double flown[STATES];
        brute_force(&table, 1, best);
        SortieMdpJob job = job_for(_i, &arena, &error);
        ck_assert(sortie_mdp_average(&job, &table));
        follow(&table, job.policy, 1, flown);
        for (int32_t state = 0; state < STATES; state++) {
            ck_assert_double_eq_tol(job.values[state], best[state] / ticks, 1e-4);
            ck_assert_double_eq_tol(flown[state] / ticks, best[state] / ticks, 1e-4);
        }
        sortie_arena_free(&arena);
    }
}
END_TEST

START_TEST(backward_induction_agrees_with_the_general_solver) {
    SortieScenario scenario = load_file("scenarios/maintenance.json", "horizon=12");
    double value = solve_with(&scenario, "backward", NULL).value;
    ck_assert_double_eq_tol(value, solve_with(&scenario, "plain", NULL).value, 1e-9);
    ck_assert_double_eq_tol(value, exact_value(&scenario, "optimal"), 1e-9);
    sortie_scenario_free(&scenario);
}
END_TEST

START_TEST(a_named_garnet_is_the_listed_one) {
    SortieScenario listed = load_generated("garnet:discount=0.9,form=listed", 7);
    SortieScenario named = load_generated("garnet:discount=0.9,form=named", 7);
    ck_assert_double_eq_tol(solve_with(&listed, NULL, NULL).value,
                            solve_with(&named, NULL, NULL).value, 1e-10);
    ck_assert_mem_eq(((SortieMdp *)listed.world)->features, ((SortieMdp *)named.world)->features,
                     sizeof(double[30][8]));
    sortie_scenario_free(&listed);
    sortie_scenario_free(&named);
}
END_TEST

START_TEST(a_discount_near_one_takes_few_sweeps) {
    SortieScenario scenario = load_generated("garnet:states=500,discount=0.999999", 1);
    SortieArena arena = {0};
    SortieError error = {0};
    SortieMdpJob job = job_for(_i, &arena, &error);
    job.eliminates = _i == SORTIE_MDP_BY_POLICY;
    ck_assert(sortie_mdp_iterate(&job, &((SortieMdp *)scenario.world)->table, 0.999999));
    ck_assert_int_lt(job.sweeps, 2000);
    ck_assert_double_eq_tol(job.values[0], solve_with(&scenario, "policy", NULL).value, 1e-6);
    sortie_arena_free(&arena);
    sortie_scenario_free(&scenario);
}
END_TEST

START_TEST(threads_change_no_bit) {
    SortieScenario scenario = load_generated("garnet:states=10000,actions=5,discount=0.9", 1);
    const SortieMdpTable *table = &((SortieMdp *)scenario.world)->table;
    SortieArena arena = {0};
    SortieMdpValues runs[2];
    for (int32_t i = 0; i < 2; i++) {
        runs[i] = (SortieMdpValues){sortie_arena_alloc(&arena, 10000, sizeof(double)),
                                    sortie_arena_alloc(&arena, 10000, sizeof(double)), 0.9,
                                    .threads = 1 + 2 * i};
        for (int sweep = 0; sweep < 9; sweep++) {
            sortie_mdp_sweep(table, &runs[i], (SortieMdpPass)(sweep % 3), NULL);
        }
    }
    ck_assert_mem_eq(runs[0].now, runs[1].now, sizeof(double[10000]));
    ck_assert(runs[0].least == runs[1].least && runs[0].most == runs[1].most);
    sortie_arena_free(&arena);
    sortie_scenario_free(&scenario);
}
END_TEST

static double plain_backup(const SortieMdpTable *table, const SortieMdpValues *values,
                           int32_t state) {
    double best = -INFINITY;
    for (int32_t row = table->first_row[state]; row < table->first_row[state + 1]; row++) {
        double ahead = 0;
        for (int32_t at = table->first_entry[row]; at < table->first_entry[row + 1]; at++) {
            ahead += table->chance[at] * values->before[table->to[at]];
        }
        best = fmax(best, table->reward[row] + values->discount * ahead);
    }
    return best + values->bonus;
}

START_TEST(a_sweep_of_any_width_is_the_plain_one) {
    bool choice = _i % 2;
    char spec[64];
    snprintf(spec, sizeof spec, "garnet:actions=%d,successors=%d", choice ? 3 : 1, 1 + _i / 2);
    SortieScenario scenario = load_generated(spec, 1);
    const SortieMdpTable *table = &((SortieMdp *)scenario.world)->table;
    double room[2][30] = {0};
    SortieMdpValues values = {room[0], room[1], .discount = 0.9, .bonus = 0.25, .threads = 1};
    for (int sweep = 0; sweep < 3; sweep++) {
        sortie_mdp_sweep(table, &values, choice ? SORTIE_MDP_TOGETHER : SORTIE_MDP_NO_CHOICE, NULL);
    }
    for (int32_t state = 0; state < table->states; state++) {
        ck_assert_double_eq(values.now[state], plain_backup(table, &values, state));
    }
    sortie_scenario_free(&scenario);
}
END_TEST

static bool stop_early(void *context, const char *unit, double done, double total) {
    (void)context, (void)unit, (void)total;
    return done < 4;
}

START_TEST(an_interrupted_method_shows_its_policy_and_a_true_bound) {
    SortieScenario scenario = load_file("scenarios/maintenance.json", NULL);
    double optimum = solve_with(&scenario, NULL, NULL).value;
    SortieSolving solving = {scenario.world, sortie_scenario_setup(&scenario), "value", NULL,
                             SORTIE_TO_PRINT};
    solving.setup.control.progress = stop_early;
    SortieSolved solved;
    SortieError error = {0};
    ck_assert(!sortie_solve(&solving, &solved, &error));
    ck_assert_int_eq(error.status, SORTIE_INTERRUPTED);
    ck_assert(solved.at_least <= optimum && optimum <= solved.bound && isnan(solved.value));
    ck_assert_ptr_nonnull(strstr(sortie_text_string(&solved.text), "service"));
    sortie_solved_free(&solved);
    sortie_error_clear(&error);
    sortie_scenario_free(&scenario);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, discounted_values_lie_within_the_proved_error, 0, WAYS);
    tcase_add_loop_test(tests, undiscounted_totals_are_found_or_called_infinite, 0, WAYS);
    tcase_add_loop_test(tests, average_reward_is_found_with_any_number_of_loops, 0, WAYS);
    tcase_add_test(tests, backward_induction_agrees_with_the_general_solver);
    tcase_add_test(tests, a_named_garnet_is_the_listed_one);
    tcase_add_loop_test(tests, a_discount_near_one_takes_few_sweeps, 0, 3);
    tcase_add_test(tests, threads_change_no_bit);
    tcase_add_loop_test(tests, a_sweep_of_any_width_is_the_plain_one, 0, 10);
    tcase_add_test(tests, an_interrupted_method_shows_its_policy_and_a_true_bound);
}
