#include "render/edit/preview.h"

#include "study/plan.h"

#include <stdlib.h>

typedef struct Planning {
    SortieJob job;
    const char *spec;
    SortieText findings;
    atomic_bool reviewed;
    SortiePlanner *planner;
    SortiePlan plan;
} Planning;

static void work(SortieJob *job) {
    Planning *planning = (Planning *)job;
    const SortieModel *world = job->shared->scenario.world;
    if (!world->kind->review(world, &planning->findings)) {
        sortie_out_of_memory(&job->error);
        return;
    }
    planning->reviewed = true;
    planning->planner = sortie_planner_create(&job->setup, planning->spec, &job->error);
    if (planning->planner) {
        sortie_plan_from_start(&planning->plan, planning->planner, &job->error);
    }
}

static void release(SortieJob *job) {
    Planning *planning = (Planning *)job;
    sortie_plan_free(&planning->plan);
    sortie_planner_free(planning->planner);
    sortie_text_free(&planning->findings);
}

static SortieJob *start(const SortiePreview *preview, SortieSharedScenario *shared) {
    SortieError error = {0};
    Planning *planning = sortie_alloc(1, sizeof *planning, &error);
    if (planning) {
        planning->job.work = work;
        planning->job.release = release;
        planning->spec = preview->planner;
    }
    bool started = planning && sortie_job_start(&planning->job, shared, preview->seed,
                                                preview->control, &error);
    sortie_error_clear(&error);
    return started ? &planning->job : NULL;
}

bool sortie_preview_update(SortiePreview *preview, SortieSharedScenario *shared) {
    SortiePreview before = *preview;
    preview->findings = preview->failure = NULL;
    preview->plan = NULL;
    if (preview->job && preview->job->shared != shared) {
        sortie_job_retire(preview->job, &preview->retired);
        preview->job = NULL;
    }
    sortie_jobs_reap(&preview->retired, false);
    // Quick edits must not pile up threads that are slow to stop.
    if (!preview->job && !(preview->retired && preview->retired->next_retired)) {
        preview->job = start(preview, shared);
        preview->failure = preview->job ? NULL : "cannot start a thread";
    }
    const Planning *planning = (const Planning *)preview->job;
    bool finished = planning && planning->job.finished;
    if (planning && planning->reviewed) {
        preview->findings = sortie_text_string(&planning->findings);
    }
    if (finished && planning->job.error.count > 0) {
        preview->failure = sortie_error_text(&planning->job.error);
    } else if (finished) {
        preview->plan = &planning->plan;
    }
    return preview->findings != before.findings || preview->plan != before.plan ||
           preview->failure != before.failure;
}

void sortie_preview_close(SortiePreview *preview) {
    sortie_job_retire(preview->job, &preview->retired);
    sortie_jobs_reap(&preview->retired, true);
    preview->job = NULL;
}
