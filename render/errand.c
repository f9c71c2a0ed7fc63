#include "render/errand.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool note_progress(void *context, const char *unit, double done, double total) {
    SortieErrand *errand = context;
    if (unit && pthread_mutex_trylock(&errand->lock) == 0) {
        errand->progress = (SortieProgress){.done = done, .total = total};
        snprintf(errand->progress.unit, sizeof errand->progress.unit, "%s", unit);
        pthread_mutex_unlock(&errand->lock);
    }
    return !errand->cancelled;
}

static void *run(void *context) {
    SortieErrand *errand = context;
    errand->work(errand);
    errand->finished = true;
    return NULL;
}

static void destroy(SortieErrand *errand) {
    if (errand->release) {
        errand->release(errand);
    }
    pthread_cond_destroy(&errand->wake);
    pthread_mutex_destroy(&errand->lock);
    sortie_error_clear(&errand->error);
    sortie_loaded_release(errand->loaded);
    free(errand);
}

bool sortie_errand_start(SortieErrand *errand, SortieLoaded *loaded, uint64_t seed,
                         SortieControl control, SortieError *error) {
    errand->loaded = loaded;
    loaded->users++;
    errand->setup = sortie_scenario_setup(&loaded->scenario);
    errand->setup.seed = seed;
    // One core is left for the window.
    errand->setup.control = (SortieControl){control.threads > 1 ? control.threads - 1 : 1,
                                            control.memory, note_progress, errand};
    pthread_mutex_init(&errand->lock, NULL);
    pthread_cond_init(&errand->wake, NULL);
    int failure = pthread_create(&errand->thread, NULL, run, errand);
    if (failure) {
        destroy(errand);
        return sortie_fail(error, SORTIE_FAILED, "cannot start a thread: %s", strerror(failure));
    }
    return true;
}

bool sortie_errand_check_spec(const char *spec, bool learner, const SortieKind *kind,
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

void sortie_errand_sleep(SortieErrand *errand) {
    errand->idle = true;
    errand->progress = (SortieProgress){0};
    while (errand->idle && !errand->cancelled) {
        pthread_cond_wait(&errand->wake, &errand->lock);
    }
}

void sortie_errand_wake(SortieErrand *errand) {
    errand->idle = false;
    pthread_cond_signal(&errand->wake);
}

void sortie_errand_retire(SortieErrand *errand, SortieErrand **retired) {
    if (errand) {
        pthread_mutex_lock(&errand->lock);
        errand->cancelled = true;
        sortie_errand_wake(errand);
        pthread_mutex_unlock(&errand->lock);
        errand->next_retired = *retired;
        *retired = errand;
    }
}

void sortie_errands_reap(SortieErrand **retired, bool wait) {
    while (*retired) {
        SortieErrand *errand = *retired;
        if (wait || errand->finished) {
            *retired = errand->next_retired;
            pthread_join(errand->thread, NULL);
            destroy(errand);
        } else {
            retired = &errand->next_retired;
        }
    }
}
