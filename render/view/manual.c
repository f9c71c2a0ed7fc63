#include "render/view/manual.h"

#include "agents/orders.h"

#include <stdlib.h>

bool sortie_manual_open(SortieManual *manual, const SortieModel *world, SortieError *error) {
    *manual = (SortieManual){.stride = -1};
    manual->choices = sortie_alloc((size_t)world->agents, sizeof(int32_t), error);
    manual->orders = sortie_alloc((size_t)world->agents, sizeof(int32_t), error);
    return manual->choices && manual->orders &&
           sortie_recorder_open(&manual->recorder, world, NULL, NULL, error);
}

void sortie_manual_close(SortieManual *manual) {
    sortie_recorder_close(&manual->recorder);
    free(manual->choices);
    free(manual->orders);
    *manual = (SortieManual){0};
}

static int32_t agents_of(const SortieManual *manual) {
    return manual->recorder.episode.stepper.model->agents;
}

static bool step(SortieManual *manual, SortieRecording *flight, const int32_t *orders,
                 int32_t until) {
    SortieDecision *decision = &manual->recorder.episode.decision;
    for (int32_t agent = 0; agent < agents_of(manual); agent++) {
        bool given = orders && orders[agent] != SORTIE_NO_ORDER;
        decision->orders[agent] = given ? orders[agent] : SORTIE_ORDER_WAIT;
    }
    decision->until = until;
    if (!flight) {
        sortie_episode_advance(&manual->recorder.episode);
        return true;
    }
    SortieStride *stride = sortie_recorder_step(&manual->recorder, INT32_MAX);
    return stride && sortie_recording_add(flight, stride, manual->recorder.error);
}

static bool coast(SortieManual *manual, SortieRecording *flight) {
    const SortieEpisode *episode = &manual->recorder.episode;
    manual->stride = -1;
    while (!sortie_episode_over(episode)) {
        for (int32_t agent = 0; agent < agents_of(manual); agent++) {
            if (episode->choices[agent] > 1) {
                return true;
            }
        }
        if (!step(manual, flight, NULL, flight->model->horizon)) {
            return false;
        }
    }
    return true;
}

bool sortie_manual_begin(SortieManual *manual, SortieRecording *flight, uint64_t seed,
                         int64_t index) {
    manual->seed = seed;
    return sortie_recorder_begin(&manual->recorder, seed, index) && coast(manual, flight);
}

void sortie_manual_attend(SortieManual *manual, const SortieRecording *flight, int32_t tick) {
    int32_t stride = sortie_recording_strides_by(flight, tick);
    const void *state = sortie_recording_before(flight, stride);
    if (sortie_clock(state)->tick != tick || sortie_clock(state)->over) {
        manual->stride = -1;
    } else if (stride != manual->stride) {
        manual->stride = stride;
        flight->model->kind->choices(flight->model, state, manual->choices);
        for (int32_t agent = 0; agent < agents_of(manual); agent++) {
            manual->orders[agent] = SORTIE_NO_ORDER;
        }
    }
}

static bool needs_order(const SortieManual *manual, int32_t agent) {
    return manual->choices[agent] > 1 && manual->orders[agent] == SORTIE_NO_ORDER;
}

int32_t sortie_manual_asks(const SortieManual *manual, int32_t preferred) {
    if (manual->stride < 0) {
        return -1;
    }
    if (preferred >= 0 && needs_order(manual, preferred)) {
        return preferred;
    }
    for (int32_t agent = 0; agent < agents_of(manual); agent++) {
        if (needs_order(manual, agent)) {
            return agent;
        }
    }
    return -1;
}

bool sortie_manual_fly(SortieManual *manual, SortieRecording *flight) {
    // Draws are keyed, so flying the kept strides again comes to the same state.
    if (manual->stride < flight->stride_count) {
        sortie_recording_cut(flight, manual->stride);
        sortie_recorder_begin(&manual->recorder, manual->seed, manual->recorder.index);
        for (int32_t i = 0; i < flight->stride_count; i++) {
            step(manual, NULL, flight->strides[i]->orders, flight->strides[i]->to);
        }
    }
    return step(manual, flight, manual->orders, sortie_recording_end(flight) + 1) &&
           coast(manual, flight);
}

bool sortie_manual_plan(const SortieRecording *flight, SortieText *file, SortieError *error) {
    SortiePlan plan;
    bool made = sortie_plan_open(&plan, sortie_mission_of(flight->model), error);
    for (int32_t i = 0; made && i < flight->stride_count; i++) {
        for (int32_t uav = 0; uav < flight->model->agents; uav++) {
            int32_t order = flight->strides[i]->orders[uav];
            if (order != SORTIE_NO_ORDER) {
                sortie_plan_record(&plan, sortie_recording_before(flight, i), uav, order);
            }
        }
    }
    made = made && (!plan.arena.failed || sortie_out_of_memory(error));
    if (made) {
        sortie_plan_write(&plan, file);
    }
    sortie_plan_free(&plan);
    return made;
}
