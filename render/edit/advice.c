#include "render/edit/advice.h"

#include "study/plan.h"

#include <stdlib.h>

typedef struct Study {
    SortieErrand errand;
    const char *spec;
    SortieText findings;
    atomic_bool reviewed;
    SortiePlanner *planner;
    SortiePlan plan;
} Study;

static void work(SortieErrand *errand) {
    Study *study = (Study *)errand;
    const SortieModel *world = errand->loaded->scenario.world;
    if (!world->kind->review(world, &study->findings)) {
        sortie_out_of_memory(&errand->error);
        return;
    }
    study->reviewed = true;
    study->planner = sortie_planner_create(&errand->setup, study->spec, &errand->error);
    if (study->planner) {
        sortie_plan_from_start(&study->plan, study->planner, &errand->error);
    }
}

static void release(SortieErrand *errand) {
    Study *study = (Study *)errand;
    sortie_plan_free(&study->plan);
    sortie_planner_free(study->planner);
    sortie_text_free(&study->findings);
}

static SortieErrand *start(const SortieAdvice *advice, SortieLoaded *loaded) {
    SortieError error = {0};
    Study *study = sortie_alloc(1, sizeof *study, &error);
    if (study) {
        study->errand.work = work;
        study->errand.release = release;
        study->spec = advice->planner;
    }
    bool started =
        study && sortie_errand_start(&study->errand, loaded, advice->seed, advice->control, &error);
    sortie_error_clear(&error);
    return started ? &study->errand : NULL;
}

bool sortie_advice_update(SortieAdvice *advice, SortieLoaded *loaded) {
    SortieAdvice before = *advice;
    advice->findings = advice->failure = NULL;
    advice->plan = NULL;
    if (advice->errand && advice->errand->loaded != loaded) {
        sortie_errand_retire(advice->errand, &advice->retired);
        advice->errand = NULL;
    }
    sortie_errands_reap(&advice->retired, false);
    // Quick edits must not pile up threads that are slow to stop.
    if (!advice->errand && !(advice->retired && advice->retired->next_retired)) {
        advice->errand = start(advice, loaded);
        advice->failure = advice->errand ? NULL : "cannot start a thread";
    }
    const Study *study = (const Study *)advice->errand;
    bool finished = study && study->errand.finished;
    if (study && study->reviewed) {
        advice->findings = sortie_text_string(&study->findings);
    }
    if (finished && study->errand.error.count > 0) {
        advice->failure = sortie_error_text(&study->errand.error);
    } else if (finished) {
        advice->plan = &study->plan;
    }
    return advice->findings != before.findings || advice->plan != before.plan ||
           advice->failure != before.failure;
}

void sortie_advice_close(SortieAdvice *advice) {
    sortie_errand_retire(advice->errand, &advice->retired);
    sortie_errands_reap(&advice->retired, true);
    advice->errand = NULL;
}
