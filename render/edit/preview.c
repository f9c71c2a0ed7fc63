#include "render/edit/preview.h"

#include "study/plan.h"

#include <stdlib.h>

typedef struct Job {
    SortieErrand errand;
    const char *spec;
    SortieText findings;
    atomic_bool reviewed;
    SortiePlanner *planner;
    SortiePlan plan;
} Job;

static void work(SortieErrand *errand) {
    Job *job = (Job *)errand;
    const SortieModel *world = errand->loaded->scenario.world;
    if (!world->kind->review(world, &job->findings)) {
        sortie_out_of_memory(&errand->error);
        return;
    }
    job->reviewed = true;
    job->planner = sortie_planner_create(&errand->setup, job->spec, &errand->error);
    if (job->planner) {
        sortie_plan_from_start(&job->plan, job->planner, &errand->error);
    }
}

static void release(SortieErrand *errand) {
    Job *job = (Job *)errand;
    sortie_plan_free(&job->plan);
    sortie_planner_free(job->planner);
    sortie_text_free(&job->findings);
}

static SortieErrand *start(const SortiePreview *preview, SortieLoaded *loaded) {
    SortieError error = {0};
    Job *job = sortie_alloc(1, sizeof *job, &error);
    if (job) {
        job->errand.work = work;
        job->errand.release = release;
        job->spec = preview->planner;
    }
    bool started =
        job && sortie_errand_start(&job->errand, loaded, preview->seed, preview->control, &error);
    sortie_error_clear(&error);
    return started ? &job->errand : NULL;
}

bool sortie_preview_update(SortiePreview *preview, SortieLoaded *loaded) {
    SortiePreview before = *preview;
    preview->findings = preview->failure = NULL;
    preview->plan = NULL;
    if (preview->errand && preview->errand->loaded != loaded) {
        sortie_errand_retire(preview->errand, &preview->retired);
        preview->errand = NULL;
    }
    sortie_errands_reap(&preview->retired, false);
    // Quick edits must not pile up threads that are slow to stop.
    if (!preview->errand && !(preview->retired && preview->retired->next_retired)) {
        preview->errand = start(preview, loaded);
        preview->failure = preview->errand ? NULL : "cannot start a thread";
    }
    const Job *job = (const Job *)preview->errand;
    bool finished = job && job->errand.finished;
    if (job && job->reviewed) {
        preview->findings = sortie_text_string(&job->findings);
    }
    if (finished && job->errand.error.count > 0) {
        preview->failure = sortie_error_text(&job->errand.error);
    } else if (finished) {
        preview->plan = &job->plan;
    }
    return preview->findings != before.findings || preview->plan != before.plan ||
           preview->failure != before.failure;
}

void sortie_preview_close(SortiePreview *preview) {
    sortie_errand_retire(preview->errand, &preview->retired);
    sortie_errands_reap(&preview->retired, true);
    preview->errand = NULL;
}
