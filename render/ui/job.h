// Work on a thread of its own, which the window never waits for. The window polls it between
// frames. A job that is no longer wanted is retired: told to stop, and freed once it has.
#ifndef SORTIE_RENDER_UI_JOB_H
#define SORTIE_RENDER_UI_JOB_H

#include "render/ui/shared_scenario.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct SortieProgress {
    char unit[48]; // "" if the job has said nothing
    double done, total;
} SortieProgress;

// The first member of a struct that holds the work's own data.
typedef struct SortieJob SortieJob;
struct SortieJob {
    void (*work)(SortieJob *job);    // returns once it is done, cancelled or has failed
    void (*release)(SortieJob *job); // after the thread has ended; optional
    SortieSharedScenario *shared;
    SortieSetup setup; // its control stops on cancelling
    SortieArena arena; // freed with the job
    SortieError error; // the thread's own until `finished`
    atomic_bool cancelled, finished;

    pthread_mutex_t lock; // guards these two, and all that the work shares
    SortieProgress progress;
    bool idle;

    pthread_cond_t wake;
    pthread_t thread;
    SortieJob *next_retired;
};

// Takes a job from calloc. If this fails, or its arena has, the job is freed.
bool sortie_job_start(SortieJob *job, SortieSharedScenario *shared, uint64_t seed,
                      SortieControl control, SortieError *error);

// Making a planner or learner may take long, and is a job's work. This refuses a mistyped name
// or option at once.
bool sortie_job_check_spec(const char *spec, bool learner, const SortieKind *kind,
                           SortieError *error);

// With the lock held: the thread sleeps, and the window wakes it.
void sortie_job_sleep(SortieJob *job);
void sortie_job_wake(SortieJob *job);

// Cancels a job, which may be NULL, and adds it to a list.
void sortie_job_retire(SortieJob *job, SortieJob **retired);

// Frees those on the list that have ended; with `wait`, all of them.
void sortie_jobs_reap(SortieJob **retired, bool wait);

#endif
