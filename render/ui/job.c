#include "render/ui/job.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool note_progress(void *context, const char *unit, double done, double total) {
    SortieJob *job = context;
    if (unit && pthread_mutex_trylock(&job->lock) == 0) {
        job->progress = (SortieProgress){.done = done, .total = total};
        snprintf(job->progress.unit, sizeof job->progress.unit, "%s", unit);
        pthread_mutex_unlock(&job->lock);
    }
    return !job->cancelled;
}

static void *run(void *context) {
    SortieJob *job = context;
    job->work(job);
    job->finished = true;
    return NULL;
}

static void destroy(SortieJob *job) {
    if (job->release) {
        job->release(job);
    }
    pthread_cond_destroy(&job->wake);
    pthread_mutex_destroy(&job->lock);
    sortie_error_clear(&job->error);
    sortie_arena_free(&job->arena);
    sortie_shared_scenario_release(job->shared);
    free(job);
}

bool sortie_job_start(SortieJob *job, SortieSharedScenario *shared, uint64_t seed,
                      SortieControl control, SortieError *error) {
    job->shared = shared;
    shared->users++;
    job->setup = sortie_scenario_setup(&shared->scenario);
    job->setup.seed = seed;
    // One core is left for the window.
    job->setup.control = (SortieControl){control.threads > 1 ? control.threads - 1 : 1,
                                         control.memory, note_progress, job};
    pthread_mutex_init(&job->lock, NULL);
    pthread_cond_init(&job->wake, NULL);
    int failure = job->arena.failed ? ENOMEM : pthread_create(&job->thread, NULL, run, job);
    if (failure) {
        destroy(job);
        return sortie_fail(error, SORTIE_FAILED, "cannot start a thread: %s", strerror(failure));
    }
    return true;
}

bool sortie_job_check_spec(const char *spec, bool learner, const SortieKind *kind,
                           SortieError *error) {
    const SortieCatalog *catalog = sortie_catalog();
    SortieArena arena = {0};
    void *settings;
    bool known =
        sortie_part_resolve(learner ? catalog->learners : catalog->planners,
                            learner ? "learner" : "planner", spec, kind, &settings, &arena, error);
    sortie_arena_free(&arena);
    return known;
}

void sortie_job_sleep(SortieJob *job) {
    job->idle = true;
    job->progress = (SortieProgress){0};
    while (job->idle && !job->cancelled) {
        pthread_cond_wait(&job->wake, &job->lock);
    }
}

void sortie_job_wake(SortieJob *job) {
    job->idle = false;
    pthread_cond_signal(&job->wake);
}

void sortie_job_retire(SortieJob *job, SortieJob **retired) {
    if (job) {
        pthread_mutex_lock(&job->lock);
        job->cancelled = true;
        sortie_job_wake(job);
        pthread_mutex_unlock(&job->lock);
        job->next_retired = *retired;
        *retired = job;
    }
}

void sortie_jobs_reap(SortieJob **retired, bool wait) {
    while (*retired) {
        SortieJob *job = *retired;
        if (wait || job->finished) {
            *retired = job->next_retired;
            pthread_join(job->thread, NULL);
            destroy(job);
        } else {
            retired = &job->next_retired;
        }
    }
}
