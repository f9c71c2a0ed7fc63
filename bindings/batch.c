#include "bindings/batch.h"

#include <stdlib.h>
#include <string.h>

enum { TABLED_ACTIONS = 64, CHUNK = 16 };

// On a small map, what a UAV with fuel can do at one node short of engaging. Looking it up is
// quicker than searching the edges, and has no branch that depends on the action.
typedef struct SortieExits {
    uint8_t mask[TABLED_ACTIONS];
    int8_t orders[TABLED_ACTIONS];  // by action
    int8_t actions[TABLED_ACTIONS]; // by order
} SortieExits;

static void tabulate(SortieBatch *batch) {
    const SortieMission *mission = batch->mission;
    batch->exits =
        sortie_arena_alloc(&batch->arena, (size_t)mission->node_count, sizeof(SortieExits));
    for (int32_t node = 0; batch->exits && node < mission->node_count; node++) {
        SortieExits *exits = &batch->exits[node];
        memset(exits->orders, SORTIE_ORDER_ILLEGAL, sizeof exits->orders);
        for (int32_t order = 0; order <= mission->nodes[node].degree; order++) {
            int32_t action = order == 0 ? 0 : 1 + sortie_map_edge(mission, node, order - 1).to;
            exits->mask[action] = 1;
            exits->orders[action] = (int8_t)order;
            exits->actions[order] = (int8_t)action;
        }
    }
}

static bool equip(SortieBatch *batch, SortieError *error) {
    const SortieModel *model = &batch->mission->model;
    SortieArena *arena = &batch->arena;
    size_t worlds = (size_t)batch->count;
    size_t uavs = (size_t)model->agents;
    batch->worlds = sortie_arena_alloc(arena, worlds, sizeof(SortieWorld));
    batch->states = sortie_arena_alloc(arena, worlds, model->state_size);
    batch->choices = sortie_arena_alloc(arena, worlds, uavs * sizeof(int32_t));
    batch->orders = sortie_arena_alloc(arena, uavs, sizeof(int32_t));
    batch->start = sortie_arena_alloc(arena, 1, model->state_size);
    batch->seen = sortie_arena_alloc(arena, 1, model->state_size);
    if (sortie_actions_prepare(&batch->actions, batch->mission, arena) &&
        sortie_batch_lay_out(batch) && batch->actions.count <= TABLED_ACTIONS) {
        tabulate(batch);
    }
    if (arena->failed) {
        return sortie_out_of_memory(error);
    }
    sortie_model_start(model, batch->start);
    return sortie_stepper_open(&batch->stepper, model, error);
}

SortieBatch *sortie_batch_open(SortieSession *session, int32_t worlds) {
    const SortieModel *world = session->scenario.world;
    const SortieMission *mission = sortie_mission_of(world);
    if (!mission || mission->uav_count == 0) {
        sortie_fail(&session->error, SORTIE_BAD_INPUT,
                    "an environment needs a mission with UAVs, and this is %s%s",
                    mission ? "one with none" : "of kind ", mission ? "" : world->kind->name);
        return NULL;
    }
    SortieBatch *batch = sortie_alloc(1, sizeof *batch, &session->error);
    if (!batch) {
        return NULL;
    }
    *batch = (SortieBatch){session, mission, .count = worlds};
    if (equip(batch, &session->error)) {
        return batch;
    }
    sortie_batch_close(batch);
    return NULL;
}

void sortie_batch_close(SortieBatch *batch) {
    sortie_stepper_close(&batch->stepper);
    sortie_arena_free(&batch->arena);
    free(batch);
}

int64_t sortie_batch_decisions(const SortieBatch *batch) {
    return batch->decisions;
}

const SortieState *sortie_batch_seen(const SortieBatch *batch, const SortieState *state) {
    const SortieModel *model = &batch->mission->model;
    if (!model->conceals) {
        return state;
    }
    model->kind->conceal(model, memcpy(batch->seen, state, model->state_size));
    return batch->seen;
}

static inline int32_t below(int32_t value, int32_t size) {
    return value < size ? value : size - 1;
}

// Bytes to numbers, in groups of a fixed size that the compiler turns into vector instructions.
static inline void widen(int32_t *restrict numbers, const uint8_t *restrict bytes,
                         ptrdiff_t count) {
    enum { GROUP = 8 };
    for (; count >= GROUP; count -= GROUP, numbers += GROUP, bytes += GROUP) {
        for (int k = 0; k < GROUP; k++) {
            numbers[k] = bytes[k];
        }
    }
    for (ptrdiff_t k = 0; k < count; k++) {
        numbers[k] = bytes[k];
    }
}

static inline void observe(const SortieBatch *batch, const SortieState *state,
                           int32_t *restrict out) {
    const SortieMission *mission = batch->mission;
    const SortieUavState *uav = sortie_state_uavs(state);
    const uint8_t *targets = sortie_state_targets(mission, state);
    const int32_t *sizes = batch->sizes + 1;
    *out++ = state->clock.tick;
    for (; (const uint8_t *)uav != targets; uav++) {
        out[0] = uav->phase;
        out[1] = uav->task;
        out[2] = uav->node;
        out[3] = uav->goal;
        out[4] = below(uav->left, sizes[4]);
        out[5] = below(uav->fuel, sizes[5]);
        out[6] = below(uav->shots, sizes[6]);
        out += SORTIE_UAV_FIELDS;
        sizes += SORTIE_UAV_FIELDS;
    }
    widen(out, targets, mission->target_count + mission->sam_count);
}

// Fills in the mask of a ready UAV with fuel, and returns its number of legal orders. With
// `room_behind`, the flags after the mask are yet to be written, and may be zeroed.
static inline int32_t mark(const SortieBatch *batch, const SortieState *state, int32_t uav,
                           uint8_t *restrict mask, bool room_behind) {
    const SortieMission *mission = batch->mission;
    int32_t at = sortie_state_uavs(state)[uav].node;
    const SortieNode *node = &mission->nodes[at];
    if (batch->exits && room_behind) {
        for (ptrdiff_t done = 0; done < batch->actions.first_engage; done += CHUNK) {
            memcpy(mask + done, batch->exits[at].mask + done, CHUNK);
        }
    } else {
        for (int32_t edge = 0; edge < node->degree; edge++) {
            mask[1 + sortie_map_edge(mission, at, edge).to] = 1;
        }
    }
    return 1 + node->degree +
           (node->has_timed_target
                ? sortie_actions_mark_engagements(&batch->actions, state, uav, mask)
                : 0);
}

// Fills in a world's masks and choices. False if the episode goes on with no order due.
static inline bool offer(const SortieBatch *batch, const SortieState *state,
                         int32_t *restrict choices, uint8_t *mask, const uint8_t *masks_end) {
    const SortieUavState *uavs = sortie_state_uavs(state);
    ptrdiff_t width = batch->actions.count;
    bool over = state->clock.over != 0;
    bool due = over;
    for (int32_t uav = 0, count = batch->mission->uav_count; uav < count; uav++, mask += width) {
        bool ready = !over && sortie_uav_ready(&uavs[uav]);
        choices[uav] = ready && uavs[uav].fuel > 0
                           ? mark(batch, state, uav, mask, masks_end - mask >= TABLED_ACTIONS)
                           : ready;
        mask[0] = 1;
        due |= ready;
    }
    return due;
}

static inline int32_t order_of(const SortieBatch *batch, const SortieState *state, int32_t uav,
                               int64_t action, int32_t choices) {
    if (batch->exits && choices > 1 && (uint64_t)action < (uint64_t)batch->actions.first_engage) {
        return batch->exits[sortie_state_uavs(state)[uav].node].orders[action];
    }
    return sortie_action_order(&batch->actions, state, uav, action);
}

// Returns how many actions were illegal.
static inline int32_t translate(SortieBatch *batch, const SortieState *state,
                                const int32_t *choices, const int64_t *actions) {
    int32_t *restrict orders = batch->orders;
    int32_t illegal = 0;
    int32_t due = 0;
    for (int32_t uav = 0, count = batch->mission->uav_count; uav < count; uav++) {
        if (choices[uav] > 0) {
            int32_t order = order_of(batch, state, uav, actions[uav], choices[uav]);
            orders[uav] = order < 0 ? SORTIE_ORDER_WAIT : order;
            illegal += order < 0;
            due++;
        }
    }
    batch->decisions += due;
    return illegal;
}

static void begin(const SortieBatch *batch, SortieWorld *world, SortieState *state) {
    uint64_t episode = (uint64_t)(world->episode += batch->count);
    world->stream = sortie_stream(batch->seed, SORTIE_STREAM_WORLD, episode);
    world->planner_stream = sortie_stream(batch->seed, SORTIE_STREAM_PLANNER, episode);
    world->total = 0;
    memcpy(state, batch->start, batch->mission->model.state_size);
}

__attribute__((flatten)) void sortie_batch_step(SortieBatch *batch, const int64_t *actions,
                                                const SortieBatchOutput *given) {
    const SortieBatchOutput output = *given;
    const ptrdiff_t uavs = batch->mission->uav_count;
    const ptrdiff_t flags = uavs * batch->actions.count;
    const uint8_t *masks_end = output.masks + batch->count * flags;
    for (ptrdiff_t index = 0; index < batch->count; index++) {
        SortieWorld *world = &batch->worlds[index];
        SortieState *state = sortie_batch_state(batch, index);
        int32_t *choices = batch->choices + index * uavs;
        bool ended = state->clock.over != 0;
        if (ended) {
            begin(batch, world, state);
        } else {
            output.illegal[index] = translate(batch, state, choices, actions + index * uavs);
            batch->stepper.chance.stream = world->stream;
        }
        double reward = 0;
        do {
            if (!ended) {
                double gain =
                    sortie_step(&batch->stepper, state, batch->orders, state->clock.tick + 1);
                reward += gain;
                world->total += gain;
            }
        } while (!offer(batch, state, choices, output.masks + index * flags, masks_end));
        observe(batch, sortie_batch_seen(batch, state),
                output.observations + index * batch->observation_size);
        output.rewards[index] = reward;
        output.returns[index] = world->total;
        output.ended[index] = state->clock.over != 0;
    }
}

// Every world is marked as having ended the episode before its first, and a step begins them all.
void sortie_batch_reset(SortieBatch *batch, uint64_t seed, int64_t first,
                        const SortieBatchOutput *output) {
    batch->seed = seed;
    for (int32_t index = 0; index < batch->count; index++) {
        batch->worlds[index].episode = first + index - batch->count;
        sortie_batch_state(batch, index)->clock.over = SORTIE_ENDED;
    }
    sortie_batch_step(batch, NULL, output);
}

void sortie_batch_sample(const SortieBatch *batch, int64_t *restrict actions) {
    const SortieMission *mission = batch->mission;
    const SortieExits *exits = mission->has_timed_target ? NULL : batch->exits;
    const int32_t *choices = batch->choices;
    for (ptrdiff_t index = 0; index < batch->count; index++) {
        const SortieState *state = sortie_batch_state(batch, index);
        const SortieChance chance = {batch->worlds[index].planner_stream, state->clock.tick, NULL};
        for (int32_t uav = 0; uav < mission->uav_count; uav++) {
            int32_t order = sortie_chance_below(&chance, 0, uav, 0, *choices++);
            *actions++ = exits ? exits[sortie_state_uavs(state)[uav].node].actions[order]
                               : sortie_order_action(&batch->actions, state, uav, order);
        }
    }
}
