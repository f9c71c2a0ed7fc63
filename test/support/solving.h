// For tests that solve or generate scenarios.
#ifndef SORTIE_TEST_SOLVING_H
#define SORTIE_TEST_SOLVING_H

#include "study/solve.h"
#include "test/support/support.h"

// On one thread, with no decision kept. Give a method, a planner or neither.
SortieSolved solve_with(const SortieScenario *scenario, const char *method, const char *planner);

// The exact expected return of a planner, or with NULL the optimum.
double exact_value(const SortieScenario *scenario, const char *planner);

// `spec` is "family:option=value,...".
SortieScenario load_generated(const char *spec, uint64_t seed);

#endif
