#include "learners/icca/survey.h"

#include "engine/learner.h"

#include <math.h>

enum { FEWEST_FUTURES = 4, LONGEST_FUTURE = 1000 };

bool sortie_fly_future(SortieEpisode *episode) {
    for (int32_t steps = 0; steps < LONGEST_FUTURE && !sortie_episode_over(episode); steps++) {
        if (!sortie_episode_decide(episode)) {
            return false;
        }
        sortie_episode_advance(episode);
    }
    return true;
}

bool sortie_survey_open(SortieSurvey *survey, const SortiePlanner *planner, int64_t futures,
                        SortieError *error) {
    *survey = (SortieSurvey){.futures = futures};
    if (!sortie_episode_open(&survey->episode, planner->setup.model, planner, error)) {
        return false;
    }
    survey->usual = sortie_arena_alloc(&survey->episode.arena, (size_t)futures, sizeof(double));
    return survey->usual || sortie_out_of_memory(error);
}

void sortie_survey_close(SortieSurvey *survey) {
    sortie_episode_close(&survey->episode);
}

// The return is left in the episode.
static bool fly(SortieEpisode *episode, const SortieDecision *decision, int32_t joint,
                uint64_t stream) {
    sortie_episode_resume(episode, decision->state, decision->memory, stream);
    episode->weight = 1;
    sortie_joint_unpack(episode->stepper.model->agents, decision->choices, joint,
                        episode->decision.orders);
    episode->decision.until = sortie_clock(decision->state)->tick + 1;
    sortie_episode_advance(episode);
    return sortie_fly_future(episode);
}

// The margin narrows as a standard error does, so most futures go to the close calls.
static bool given_up(double sum, int64_t flown, double hopeless) {
    return flown >= FEWEST_FUTURES && sum <= -hopeless * sqrt((double)(FEWEST_FUTURES * flown));
}

bool sortie_survey_state(SortieSurvey *survey, const SortieDecision *decision, int32_t count,
                         int32_t planned, double hopeless, uint64_t stream, double *leads) {
    SortieEpisode *episode = &survey->episode;
    episode->decision.error = decision->error;
    for (int64_t future = 0; future < survey->futures; future++) {
        if (!fly(episode, decision, planned, sortie_stream_branch(stream, (uint64_t)future))) {
            return false;
        }
        survey->usual[future] = episode->total;
    }
    for (int32_t joint = 0; joint < count; joint++) {
        double sum = 0;
        int64_t flown = 0;
        for (; joint != planned && flown < survey->futures && !given_up(sum, flown, hopeless);
             flown++) {
            if (!fly(episode, decision, joint, sortie_stream_branch(stream, (uint64_t)flown))) {
                return false;
            }
            sum += episode->total - survey->usual[flown];
        }
        leads[joint] = flown > 0 ? sum / (double)flown : 0;
        if (!sortie_control_continue(&episode->pilot.planner->setup.control, NULL, 0, 0,
                                     decision->error)) {
            return false;
        }
    }
    return true;
}
