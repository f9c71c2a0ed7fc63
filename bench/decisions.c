// Times each decision of a planner on one thread: decisions FILE PLANNER EPISODES
#include "engine/episode.h"
#include "study/scenario.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef struct Times {
    double sum, longest;
    int64_t count;
} Times;

static double processor_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static bool time_episode(SortieEpisode *episode, int64_t index, Times *times) {
    sortie_episode_begin(episode, 1, index);
    while (!sortie_episode_over(episode)) {
        double began = processor_seconds();
        if (!sortie_episode_decide(episode)) {
            return false;
        }
        double took = processor_seconds() - began;
        times->sum += took;
        times->longest = fmax(times->longest, took);
        times->count += episode->due > 0;
        sortie_episode_advance(episode);
    }
    return true;
}

int main(int count, char **words) {
    if (count != 4) {
        fputs("usage: decisions FILE PLANNER EPISODES\n", stderr);
        return SORTIE_BAD_INPUT;
    }
    SortieError error = {0};
    SortieScenario scenario;
    SortieEpisode episode = {0};
    Times times = {0};
    bool going = sortie_scenario_load(&scenario, &(SortieSource){.path = words[1]}, &error);
    SortieSetup setup = sortie_scenario_setup(&scenario);
    SortiePlanner *planner = going ? sortie_planner_create(&setup, words[2], &error) : NULL;
    going = planner && sortie_episode_open(&episode, scenario.world, planner, &error);
    for (int64_t index = 0; going && index < strtoll(words[3], NULL, 10); index++) {
        going = time_episode(&episode, index, &times);
    }
    if (going) {
        printf("{\"decisions\": %lld, \"mean\": %g, \"longest\": %g}\n", (long long)times.count,
               times.sum / (double)times.count, times.longest);
    } else {
        fprintf(stderr, "%s\n", sortie_error_text(&error));
    }
    SortieStatus status = error.status;
    sortie_episode_close(&episode);
    sortie_planner_free(planner);
    sortie_scenario_free(&scenario);
    sortie_error_clear(&error);
    return (int)status;
}
