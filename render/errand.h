// Work on a thread of its own, which the window never waits for. The window looks in on it between
// frames, and one that is no longer wanted is left to stop in its own time.
#ifndef SORTIE_RENDER_ERRAND_H
#define SORTIE_RENDER_ERRAND_H

#include "render/loaded.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct SortieProgress {
    char unit[48]; // "" if the job has said nothing
    double done, total;
} SortieProgress;

// The first member of a struct from calloc that holds the work's own data.
typedef struct SortieErrand SortieErrand;
struct SortieErrand {
    void (*work)(SortieErrand *errand);    // returns once it is cancelled, or has failed
    void (*release)(SortieErrand *errand); // after the thread has ended; optional
    SortieLoaded *loaded;
    SortieSetup setup; // its control stops on cancelling
    SortieError error; // the thread's own until `finished`
    atomic_bool cancelled, finished;

    pthread_mutex_t lock; // guards these two, and all that the work shares
    SortieProgress progress;
    bool idle;

    pthread_cond_t wake;
    pthread_t thread;
    SortieErrand *next_retired;
};

// On failure the errand is freed.
bool sortie_errand_start(SortieErrand *errand, SortieLoaded *loaded, uint64_t seed,
                         SortieControl control, SortieError *error);

// Making a planner or learner may take long, and is an errand's work. This refuses a mistyped name
// or option at once.
bool sortie_errand_check_spec(const char *spec, bool learner, const SortieKind *kind,
                              SortieError *error);

// With the lock held: the thread sleeps, and the window wakes it.
void sortie_errand_sleep(SortieErrand *errand);
void sortie_errand_wake(SortieErrand *errand);

// Cancels an errand, which may be NULL, and adds it to a list.
void sortie_errand_retire(SortieErrand *errand, SortieErrand **retired);

// Frees those on the list that have ended; with `wait`, all of them.
void sortie_errands_reap(SortieErrand **retired, bool wait);

#endif
