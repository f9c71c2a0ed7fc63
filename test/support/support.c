#include "test/support/support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static SortieScenario load(const SortieSource *source) {
    SortieScenario scenario;
    SortieError error = {0};
    bool loaded = sortie_scenario_load(&scenario, source, &error);
    ck_assert_msg(loaded, "%.2000s", sortie_error_text(&error));
    return scenario;
}

SortieScenario load_file(const char *path, const char *set) {
    return load(&(SortieSource){.path = path, .set = {&set, set != NULL}});
}

SortieScenario load_json(const char *json) {
    char *text = strdup(json);
    ck_assert_ptr_nonnull(text);
    for (char *quote = text; (quote = strchr(quote, '\''));) {
        *quote = '"';
    }
    SortieScenario scenario =
        load(&(SortieSource){.path = "test.json", .text = text, .length = strlen(text)});
    free(text);
    return scenario;
}

SortiePlanner *make_planner(const SortieScenario *scenario, const char *spec) {
    SortieError error = {0};
    SortieSetup setup = sortie_scenario_setup(scenario);
    setup.control.threads = 1;
    SortiePlanner *planner = sortie_planner_create(&setup, spec, &error);
    ck_assert_msg(planner != NULL, "%s", sortie_error_text(&error));
    return planner;
}

SortieSummary *run_planner(const SortieScenario *scenario, const char *spec, int64_t episodes) {
    SortieError error = {0};
    SortiePlanner *planner = make_planner(scenario, spec);
    SortieRun run = sortie_run_defaults(scenario->world, planner);
    run.episodes = episodes;
    SortieSummary *summary = sortie_summary_create(scenario->world, &error);
    bool done = summary && sortie_run(&run, summary, &error);
    ck_assert_msg(done, "%s", sortie_error_text(&error));
    sortie_planner_free(planner);
    return summary;
}

// Exact values are known to nine decimals.
static double tolerance(const SortieMoments *sample, double exact) {
    return 4 * sortie_moments_stderr(sample) + 1e-9 * (1 + fabs(exact));
}

void assert_agrees(const SortieMoments *sample, double exact, const char *what) {
    double mean = sortie_moments_mean(sample);
    ck_assert_msg(fabs(mean - exact) <= tolerance(sample, exact),
                  "%s: %.9g (stderr %g) is not %.9g", what, mean, sortie_moments_stderr(sample),
                  exact);
}

void assert_not_below(const SortieMoments *sample, double floor, const char *what) {
    double mean = sortie_moments_mean(sample);
    ck_assert_msg(mean >= floor - tolerance(sample, floor), "%s: %.9g (stderr %g) is below %.9g",
                  what, mean, sortie_moments_stderr(sample), floor);
}

Reference reference_at(int index) {
    FILE *file = fopen("test/reference/values.csv", "r");
    ck_assert_msg(file != NULL, "run the tests from the project's root");
    char line[256];
    for (int skipped = 0; skipped <= index + 1; skipped++) {
        ck_assert_ptr_nonnull(fgets(line, sizeof line, file));
    }
    fclose(file);
    Reference reference;
    ck_assert_int_eq(
        sscanf(line, "%127[^,],%lf,%lf", reference.path, &reference.optimal, &reference.random), 3);
    return reference;
}

bool stop_at_once(void *context, const char *unit, double done, double total) {
    (void)context, (void)unit, (void)done, (void)total;
    return false;
}
