#include "engine/episode.h"

#include <string.h>

bool sortie_episode_open(SortieEpisode *episode, const SortieModel *model,
                         const SortiePlanner *planner, SortieError *error) {
    *episode = (SortieEpisode){0};
    SortieArena *arena = &episode->arena;
    episode->state = sortie_arena_alloc(arena, 1, model->state_size);
    episode->first_state = sortie_arena_alloc(arena, 1, model->state_size);
    episode->seen = model->conceals ? sortie_arena_alloc(arena, 1, model->state_size) : NULL;
    episode->choices = sortie_arena_alloc(arena, (size_t)model->agents, sizeof(int32_t));
    episode->decision = (SortieDecision){
        .state = model->conceals ? episode->seen : episode->state,
        .choices = episode->choices,
        .memory = sortie_arena_alloc(arena, 1, planner ? planner->memory_size : 0),
        .orders = sortie_arena_alloc(arena, (size_t)model->agents, sizeof(int32_t)),
        .error = error,
    };
    if (arena->failed) {
        return sortie_out_of_memory(error);
    }
    sortie_model_start(model, episode->first_state);
    return sortie_stepper_open(&episode->stepper, model, error) &&
           (!planner || sortie_pilot_open(&episode->pilot, planner, error));
}

void sortie_episode_close(SortieEpisode *episode) {
    sortie_pilot_close(&episode->pilot);
    sortie_stepper_close(&episode->stepper);
    sortie_arena_free(&episode->arena);
    *episode = (SortieEpisode){0};
}

// Works out what the next decision is about.
static inline void observe(SortieEpisode *episode) {
    const SortieModel *model = episode->stepper.model;
    if (episode->seen) {
        memcpy(episode->seen, episode->state, model->state_size);
        model->kind->conceal(model, episode->seen);
    }
    episode->due = sortie_episode_over(episode)
                       ? 0
                       : model->kind->choices(model, episode->state, episode->choices);
}

static inline void restart(SortieEpisode *episode, const void *state, const void *memory) {
    const SortieModel *model = episode->stepper.model;
    size_t memory_size = episode->pilot.planner ? episode->pilot.planner->memory_size : 0;
    memmove(episode->state, state, model->state_size);
    if (memory) {
        memmove(episode->decision.memory, memory, memory_size);
    } else if (memory_size > 0) {
        memset(episode->decision.memory, 0, memory_size);
    }
    episode->decision.until = 0;
    episode->total = 0;
    episode->weight = model->averages ? 1.0 / model->horizon : 1;
    observe(episode);
}

void sortie_episode_begin(SortieEpisode *episode, uint64_t seed, int64_t index) {
    episode->stepper.chance.stream = sortie_stream(seed, SORTIE_STREAM_WORLD, (uint64_t)index);
    episode->decision.chance.stream = sortie_stream(seed, SORTIE_STREAM_PLANNER, (uint64_t)index);
    const SortiePlanner *planner = episode->pilot.planner;
    episode->decision.chance.replicate =
        planner && planner->replicates > 1 ? (int32_t)(index % planner->replicates) : 0;
    restart(episode, episode->first_state, NULL);
}

void sortie_episode_resume(SortieEpisode *episode, const void *state, const void *memory,
                           uint64_t stream) {
    episode->stepper.chance.stream = sortie_stream_branch(stream, SORTIE_STREAM_WORLD);
    episode->decision.chance.stream = sortie_stream_branch(stream, SORTIE_STREAM_PLANNER);
    restart(episode, state, memory);
}

static inline bool decide(SortieEpisode *episode) {
    return episode->due == 0 || sortie_pilot_decide(&episode->pilot, &episode->decision);
}

static inline double advance(SortieEpisode *episode) {
    episode->decisions += episode->due;
    double reward = sortie_step(&episode->stepper, episode->state, episode->decision.orders,
                                episode->decision.until);
    episode->total += episode->weight * reward;
    episode->weight *= episode->stepper.model->discount;
    observe(episode);
    return reward;
}

bool sortie_episode_decide(SortieEpisode *episode) {
    return decide(episode);
}

double sortie_episode_advance(SortieEpisode *episode) {
    return advance(episode);
}

static bool take_steps(SortieEpisode *episode, int32_t steps) {
    const SortieModel *model = episode->stepper.model;
    if (model->hurries && !episode->stepper.listen) {
        return model->kind->hurry(episode, steps);
    }
    for (; steps > 0 && !sortie_episode_over(episode); steps--) {
        if (!decide(episode)) {
            return false;
        }
        advance(episode);
    }
    return true;
}

bool sortie_episode_finish(SortieEpisode *episode) {
    // In a large world one step can take a good part of a second.
    enum { LARGE_STATE = 4096 };
    int32_t steps_between_checks = episode->stepper.model->state_size < LARGE_STATE ? 256 : 4;
    do {
        if (!take_steps(episode, steps_between_checks)) {
            return false;
        }
        if (sortie_episode_over(episode)) {
            return true;
        }
    } while (sortie_control_continue(&episode->pilot.planner->setup.control, NULL, 0, 0,
                                     episode->decision.error));
    return false;
}
