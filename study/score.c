#include "study/score.h"

#include "engine/runner.h"
#include "planners/exact/solver.h"
#include "planners/plan.h"

#include <stdlib.h>

enum { EXACT_STATES = 4000, FIRST_EPISODES = 100 };

// Work is counted in draws. Each step also looks at every UAV and site. MOST_WORK takes a second or
// two.
enum { WORK_OF_LOOK = 4, WORK_OF_STEP = 20, WORK_OF_EPISODE = 200, MOST_WORK = 300000000 };
static const double tolerance = 0.0025;

typedef struct DrawCounter {
    SortieChanceSource source;
    double draws;
} DrawCounter;

static double count_draw(SortieChanceSource *source, const SortieChance *chance,
                         const SortieDraw *draw) {
    ((DrawCounter *)source)->draws++;
    return sortie_chance_sample(chance, draw);
}

// What one flight shows.
typedef struct Probe {
    double total, work;
    bool certain; // nothing was drawn, so every flight is the same
} Probe;

static bool fly_once(const SortiePlanner *follow, Probe *probe, SortieError *error) {
    const SortieMission *mission = sortie_mission_of(follow->setup.model);
    DrawCounter counter = {.source = {.answer = count_draw}};
    SortieEpisode episode;
    bool going = sortie_episode_open(&episode, &mission->model, follow, error);
    if (going) {
        sortie_episode_begin(&episode, follow->setup.seed, 0);
        episode.stepper.chance.source = &counter.source;
    }
    double steps = 0;
    while (going && !sortie_episode_over(&episode)) {
        going = sortie_episode_decide(&episode) &&
                sortie_control_continue(&follow->setup.control, NULL, 0, 0, error);
        if (going) {
            sortie_episode_advance(&episode);
            steps++;
        }
    }
    double step = WORK_OF_STEP + WORK_OF_LOOK * (mission->uav_count + mission->sam_count);
    *probe =
        (Probe){episode.total, WORK_OF_EPISODE + counter.draws + steps * step, counter.draws == 0};
    sortie_episode_close(&episode);
    return going;
}

static double rewards_on_offer(const SortieMission *mission) {
    double rewards = 0;
    for (int32_t target = 0; target < mission->target_count; target++) {
        rewards += mission->targets[target].reward;
    }
    return rewards;
}

static bool sample(SortieScore *score, const SortiePlanner *follow, double work,
                   SortieError *error) {
    const SortieModel *model = follow->setup.model;
    double wanted = tolerance * rewards_on_offer(sortie_mission_of(model));
    SortieRun run = sortie_run_defaults(model, follow);
    SortieSummary *summary = sortie_summary_create(model, error);
    bool flown = summary != NULL;
    for (run.episodes = FIRST_EPISODES; flown; run.episodes = run.first) {
        flown = sortie_run(&run, summary, error);
        run.first += run.episodes;
        *score = (SortieScore){sortie_run_interval(&run, summary), run.first};
        if (sortie_interval_margin(score->value) <= wanted ||
            2 * work * (double)run.first > MOST_WORK) {
            break;
        }
    }
    free(summary);
    return flown;
}

static bool evaluate(SortieScore *score, const SortiePlanner *follow, SortieError *error) {
    Probe probe;
    if (!fly_once(follow, &probe, error)) {
        return false;
    }
    double exact = probe.total;
    SortieSolverOptions options = {follow->setup.control, EXACT_STATES, .planner = follow};
    if (!probe.certain && !sortie_solver_attempt(follow->setup.model, &options, &exact, error)) {
        return false;
    }
    *score = (SortieScore){{exact, 0, exact, exact}, 0};
    return !isnan(exact) || sample(score, follow, probe.work, error);
}

bool sortie_score(SortieScore *score, const SortieSetup *setup, const SortieText *file,
                  SortieError *error) {
    SortiePlanner *follow = sortie_follow_create(setup, file, "the planner's plan", error);
    bool scored = follow && evaluate(score, follow, error);
    sortie_planner_free(follow);
    return scored;
}
