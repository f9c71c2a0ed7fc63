#include "render/recording/recording.h"

#include "agents/orders.h"

#include <stdlib.h>
#include <string.h>

static const size_t most_bytes = (size_t)1 << 30;

void sortie_stride_free(SortieStride *stride) {
    if (stride) {
        sortie_plan_free(&stride->plan);
        sortie_arena_free(&stride->arena);
        free(stride);
    }
}

bool sortie_recording_open(SortieRecording *flight, const SortieModel *model, SortieError *error) {
    *flight = (SortieRecording){.model = model, .start = sortie_alloc(3, model->state_size, error)};
    if (!flight->start) {
        return false;
    }
    flight->now = (char *)flight->start + model->state_size;
    flight->next = (char *)flight->now + model->state_size;
    sortie_model_start(model, flight->start);
    return true;
}

void sortie_recording_close(SortieRecording *flight) {
    sortie_recording_cut(flight, 0);
    free(flight->strides);
    free(flight->events);
    free(flight->start);
    *flight = (SortieRecording){0};
}

// Returns the array with room for `count` items, or NULL.
static void *grown(void *items, size_t *room, size_t count, size_t size) {
    if (count < *room) {
        return items;
    }
    items = reallocarray(items, 2 * count + 1, size);
    *room = items ? 2 * count + 1 : *room;
    return items;
}

static bool make_room(SortieRecording *flight, const SortieStride *stride, SortieError *error) {
    if (flight->bytes + stride->bytes > most_bytes) {
        return sortie_fail(error, SORTIE_FAILED,
                           "the episode is too long to keep: its first %d ticks take 1 GiB",
                           stride->from);
    }
    SortieStride **strides = grown(flight->strides, &flight->stride_room,
                                   (size_t)flight->stride_count + 1, sizeof(SortieStride *));
    flight->strides = strides ? strides : flight->strides;
    SortieEvent *events = grown(flight->events, &flight->event_room,
                                (size_t)flight->event_count + stride->event_count, sizeof *events);
    flight->events = events ? events : flight->events;
    return (strides && events) || sortie_out_of_memory(error);
}

bool sortie_recording_add(SortieRecording *flight, SortieStride *stride, SortieError *error) {
    if (!make_room(flight, stride, error)) {
        sortie_stride_free(stride);
        return false;
    }
    stride->events_before = flight->event_count;
    for (int32_t i = 0; i < stride->event_count; i++) {
        flight->events[flight->event_count++] = stride->events[i];
    }
    flight->strides[flight->stride_count++] = stride;
    flight->bytes += stride->bytes;
    return true;
}

void sortie_recording_cut(SortieRecording *flight, int32_t strides) {
    while (flight->stride_count > strides) {
        SortieStride *stride = flight->strides[--flight->stride_count];
        flight->event_count = stride->events_before;
        flight->bytes -= stride->bytes;
        sortie_stride_free(stride);
    }
}

const void *sortie_recording_before(const SortieRecording *flight, int32_t stride) {
    return stride > 0 ? flight->strides[stride - 1]->state : flight->start;
}

int32_t sortie_recording_end(const SortieRecording *flight) {
    return sortie_clock(sortie_recording_before(flight, flight->stride_count))->tick;
}

bool sortie_recording_over(const SortieRecording *flight) {
    return sortie_clock(sortie_recording_before(flight, flight->stride_count))->over != 0;
}

int32_t sortie_recording_strides_by(const SortieRecording *flight, int32_t tick) {
    int32_t low = 0, high = flight->stride_count;
    while (low < high) {
        int32_t middle = low + (high - low) / 2;
        if (flight->strides[middle]->to <= tick) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

// The stride that has begun but not ended at this tick, or NULL. Only missions have long strides,
// and all that happens before their last tick is that UAVs launch and fly.
static const SortieStride *stride_around(const SortieRecording *flight, int32_t tick) {
    int32_t index = sortie_recording_strides_by(flight, tick);
    bool inside = index < flight->stride_count && flight->strides[index]->from < tick;
    return inside && sortie_mission_of(flight->model) ? flight->strides[index] : NULL;
}

int32_t sortie_recording_events_by(const SortieRecording *flight, int32_t tick) {
    int32_t index = sortie_recording_strides_by(flight, tick);
    if (index == flight->stride_count) {
        return flight->event_count;
    }
    const SortieStride *stride = flight->strides[index];
    int32_t launches = 0;
    while (launches < stride->event_count && stride->events[launches].tick < tick) {
        launches++;
    }
    return stride->events_before + launches;
}

double sortie_recording_total(const SortieRecording *flight, int32_t tick) {
    int32_t index = sortie_recording_strides_by(flight, tick);
    double total = index > 0 ? flight->strides[index - 1]->total : 0;
    const SortieStride *stride = stride_around(flight, tick);
    if (!stride) {
        return total;
    }
    const SortieUavState *uavs = sortie_state_uavs(sortie_recording_before(flight, index));
    double airborne = 0;
    for (int32_t i = 0; i < flight->model->agents; i++) {
        airborne += sortie_uav_airborne(&uavs[i]) || stride->orders[i] > SORTIE_ORDER_WAIT;
    }
    return total - sortie_mission_of(flight->model)->fuel_cost * airborne * (tick - stride->from);
}

static void begin_order(const SortieMission *mission, SortieState *state, int32_t index,
                        int32_t order) {
    SortieUavState *uav = &sortie_state_uavs(state)[index];
    SortieOrder meaning = sortie_order_meaning(mission, state, index, order);
    uav->task = (uint8_t)meaning.task;
    uav->goal = meaning.goal;
    uav->left = meaning.task == SORTIE_ENGAGING
                    ? mission->targets[meaning.goal].duration
                    : sortie_leg_ticks(sortie_map_edge(mission, uav->node, order - 1).length,
                                       mission->uavs[index].speed);
    if (uav->phase == SORTIE_UAV_BASE) {
        uav->phase = uav->shots > 0 ? SORTIE_UAV_INGRESS : SORTIE_UAV_EGRESS;
    }
}

static void fly_part(const SortieMission *mission, const SortieStride *stride, int32_t tick,
                     SortieState *state) {
    int32_t passed = tick - stride->from;
    for (int32_t i = 0; i < mission->uav_count; i++) {
        SortieUavState *uav = &sortie_state_uavs(state)[i];
        if (stride->orders[i] > SORTIE_ORDER_WAIT) {
            begin_order(mission, state, i, stride->orders[i]);
        }
        if (sortie_uav_airborne(uav)) {
            uav->fuel -= uav->fuel == SORTIE_UNLIMITED ? 0 : passed;
            uav->left -= uav->task == SORTIE_IDLE ? 0 : passed;
            uav->spent += uav->task == SORTIE_IDLE ? 0 : passed;
        }
    }
    state->clock.tick = tick;
    while (mission->calendar[state->next_expiry].tick <= tick) {
        state->next_expiry++;
    }
}

void sortie_recording_state(const SortieRecording *flight, int32_t tick, void *state) {
    memcpy(state, sortie_recording_before(flight, sortie_recording_strides_by(flight, tick)),
           flight->model->state_size);
    const SortieStride *stride = stride_around(flight, tick);
    if (stride) {
        fly_part(sortie_mission_of(flight->model), stride, tick, state);
    }
}

SortieScene sortie_recording_scene(SortieRecording *flight, double time, int32_t linger) {
    int32_t tick = (int32_t)time;
    sortie_recording_state(flight, tick, flight->now);
    sortie_recording_state(flight, tick + (tick < sortie_recording_end(flight)), flight->next);
    int32_t first = sortie_recording_events_by(flight, tick > linger ? tick - linger : 0);
    SortieScene scene = {.model = flight->model,
                         .state = flight->now,
                         .next = flight->next,
                         .share = time - tick,
                         .event_count = sortie_recording_events_by(flight, tick) - first};
    scene.events = scene.event_count > 0 ? flight->events + first : NULL;
    int32_t index = sortie_recording_strides_by(flight, tick);
    if (index < flight->stride_count && flight->strides[index]->plan.routes) {
        scene.plan = &flight->strides[index]->plan;
    }
    return scene;
}
