// Statistics and random draws, against known answers.
#include "test/support/support.h"

#include <math.h>
#include <stdlib.h>

START_TEST(moments_match_a_worked_example) {
    SortieMoments moments = {0};
    const double values[] = {2, 4, 4, 4, 5, 5, 7, 9};
    for (int i = 0; i < SORTIE_COUNT(values); i++) {
        sortie_moments_add(&moments, values[i] - 1e12);
    }
    ck_assert_double_eq(sortie_moments_mean(&moments), 5 - 1e12);
    ck_assert_double_eq_tol(sortie_moments_stderr(&moments), sqrt(32.0 / 7 / 8), 1e-14);
    ck_assert_double_eq_tol(sortie_student_point(7), 2.364624, 1e-6);
    ck_assert_double_eq_tol(sortie_student_point(11), 2.200985, 1e-4);
    ck_assert_double_eq_tol(sortie_student_point(29), 2.045230, 1e-5);
}
END_TEST

START_TEST(a_constant_has_no_spread) {
    SortieMoments moments = {0};
    for (int i = 0; i < 9999; i++) {
        sortie_moments_add(&moments, -0.1);
    }
    ck_assert_double_eq(sortie_moments_mean(&moments), -0.1);
    ck_assert_double_eq(sortie_moments_stderr(&moments), 0);
}
END_TEST

START_TEST(sums_lose_nothing) {
    SortieSum sum = {0};
    const double values[] = {1e300, 3, 5e-324, -1e300, -3};
    for (int i = 0; i < SORTIE_COUNT(values); i++) {
        sortie_sum_add(&sum, values[i]);
    }
    ck_assert_double_eq(sortie_sum_value(&sum), 5e-324);
}
END_TEST

START_TEST(quantiles_do_not_depend_on_order_or_split) {
    enum { VALUES = 100000, SHARES = 3 };
    const double shares[SHARES] = {0.05, 0.5, 0.99};
    SortieHistogram *parts = calloc(3, sizeof *parts);
    for (int i = 1; i <= VALUES; i++) {
        sortie_histogram_add(&parts[0], i, 1);
        sortie_histogram_add(&parts[i < 100 ? 1 : 2], VALUES + 1 - i, 1);
    }
    sortie_histogram_merge(&parts[1], &parts[2]);
    double whole[SHARES];
    double merged[SHARES];
    sortie_histogram_quantiles(&parts[0], shares, SHARES, whole);
    sortie_histogram_quantiles(&parts[1], shares, SHARES, merged);
    for (int i = 0; i < SHARES; i++) {
        ck_assert_double_eq(whole[i], merged[i]);
        ck_assert_double_eq_tol(whole[i] / VALUES, shares[i], 0.01 * shares[i]);
    }
    free(parts);
}
END_TEST

// Neighbouring keys, in each of their five parts and across streams, fill a 16 by 16 table evenly.
START_TEST(neighbouring_draws_are_independent) {
    enum { SIDE = 16, DRAWS = 256000 };
    int counts[SIDE * SIDE] = {0};
    for (int i = 0; i < DRAWS; i++) {
        int key[] = {i / 64, i % 4, i / 4 % 4, i / 16 % 4, 0, 0};
        int cells[2];
        for (int side = 0; side < 2; side++) {
            SortieChance chance = {sortie_stream(1, (SortieOwner)key[5], 2 * (uint64_t)key[0]),
                                   key[4], 0, NULL};
            cells[side] = sortie_chance_below(&chance, key[1], key[2], key[3], SIDE);
            key[_i] += _i == 0 ? DRAWS : _i < 4 ? 4 : 1;
        }
        counts[cells[0] * SIDE + cells[1]]++;
    }
    double chi_square = 0;
    for (int i = 0; i < SIDE * SIDE; i++) {
        chi_square += pow(counts[i] - 1000, 2) / 1000;
    }
    ck_assert_double_eq_tol(chi_square, 255, 4 * sqrt(2 * 255));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, moments_match_a_worked_example);
    tcase_add_test(tests, a_constant_has_no_spread);
    tcase_add_test(tests, sums_lose_nothing);
    tcase_add_test(tests, quantiles_do_not_depend_on_order_or_split);
    tcase_add_loop_test(tests, neighbouring_draws_are_independent, 0, 6);
}
