#include "study/expectation.h"

#include "agents/mission.h"

#include <stdlib.h>

// A round has an episode for each of a planner's default replicates.
enum { ROUND = 20 };

// A step's work is counted in pairs of an agent and a target. A planner has replicates because it
// searches or samples, which takes far longer.
enum { MOST_WORK = 50000000, WORK_OF_STEP = 100, SEARCHING = 200, SLOW_STEP = 20000 };

static double work_of_step(const SortiePlanner *planner) {
    const SortieMission *mission = sortie_mission_of(planner->setup.model);
    double pairs = (double)planner->setup.model->agents * (mission ? mission->target_count : 1);
    return (WORK_OF_STEP + pairs) * (planner->replicates > 1 ? SEARCHING : 1);
}

bool sortie_trials_are_slow(const SortiePlanner *planner) {
    return work_of_step(planner) > SLOW_STEP;
}

bool sortie_trials_open(SortieTrials *trials, const SortiePlanner *planner, int64_t episodes,
                        SortieError *error) {
    const SortieModel *model = planner->setup.model;
    *trials = (SortieTrials){.run = sortie_run_defaults(model, planner), .limited = episodes == 0};
    trials->run.episodes = episodes > 0 ? episodes : trials->run.episodes;
    trials->summary = sortie_summary_create(model, error);
    if (!trials->summary || !sortie_episode_open(&trials->episode, model, planner, error)) {
        return false;
    }
    sortie_episode_begin(&trials->episode, trials->run.seed, 0);
    return true;
}

static void end_episode(SortieTrials *trials) {
    sortie_summary_add(trials->summary, &trials->episode, trials->summary->returns.count);
    int64_t flown = trials->summary->returns.count;
    if (flown % ROUND == 0 || flown == trials->run.episodes) {
        SortieInterval interval = sortie_run_interval(&trials->run, trials->summary);
        double margin = sortie_interval_margin(interval);
        trials->expected = (SortieExpectation){interval.mean, margin, flown};
        trials->done = flown == trials->run.episodes ||
                       (trials->limited && (trials->work >= MOST_WORK || margin == 0));
    }
    sortie_episode_begin(&trials->episode, trials->run.seed, flown);
}

bool sortie_trials_step(SortieTrials *trials) {
    SortieEpisode *episode = &trials->episode;
    if (!sortie_episode_decide(episode)) {
        return false;
    }
    sortie_episode_advance(episode);
    trials->work += work_of_step(trials->run.planner);
    if (sortie_episode_over(episode)) {
        end_episode(trials);
    }
    return true;
}

void sortie_trials_close(SortieTrials *trials) {
    sortie_episode_close(&trials->episode);
    free(trials->summary);
    *trials = (SortieTrials){0};
}
