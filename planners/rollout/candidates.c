// The orders that are tried. Changing one agent at a time misses moves that pay only together, so
// small teams try every joint order, and large ones the base's own variants and moves of groups.
#include "agents/orders.h"
#include "planners/rollout/rollout.h"

#include <string.h>

// How often a long wait is reconsidered, and how many draws may go to finding each local change.
enum { LOOKS_A_WAIT = 32, TRIES_A_CHANGE = 4 };

enum { ROOM_FOR_BLIND_CHANGES = 32 };

typedef enum Change { ONE_AGENT, WHOLE_GROUP, SWAP, JOIN, CHANGES } Change;

int32_t sortie_rollout_count_joint(const int32_t *choices, int32_t agents, int32_t most) {
    int64_t count = 1;
    for (int32_t agent = 0; agent < agents && count <= most; agent++) {
        count *= choices[agent] > 1 ? choices[agent] : 1;
    }
    return count <= most ? (int32_t)count : most + 1;
}

bool sortie_rollout_tries_all(const Scout *scout, int32_t most) {
    const Rollout *rollout = scout->rollout;
    int32_t others = (rollout->memory_size > 0) + (rollout->model_count > 1 ? OTHER_STANCES : 0);
    return sortie_rollout_count_joint(scout->choices, rollout->setup->model->agents, most) +
               others <=
           most;
}

bool sortie_rollout_mirrors(const Rollout *rollout, const void *state, const int32_t *orders) {
    const SortieMission *mission = rollout->mission;
    const SortieUavState *uavs = sortie_state_uavs(state);
    for (int32_t uav = 1; mission && uav < mission->uav_count; uav++) {
        if (orders[uav] < orders[uav - 1] &&
            mission->uavs[uav].entry == mission->uavs[uav - 1].entry &&
            memcmp(&uavs[uav], &uavs[uav - 1], sizeof *uavs) == 0) {
            return true;
        }
    }
    return false;
}

bool sortie_rollout_next_joint(const int32_t *choices, int32_t agents, int32_t *orders) {
    for (int32_t agent = agents - 1; agent >= 0; agent--) {
        if (++orders[agent] < choices[agent]) {
            return true;
        }
        orders[agent] = 0;
    }
    return false;
}

int32_t sortie_rollout_until(const SortieModel *model, int32_t tick, int32_t until) {
    int32_t latest = tick + 1 + (model->endless ? 0 : (model->horizon - tick) / LOOKS_A_WAIT);
    return until < latest ? until : latest;
}

void sortie_rollout_forget(const Rollout *rollout, void *state) {
    const SortieMission *mission = rollout->mission;
    if (!mission) {
        return;
    }
    sortie_state_forget_endings(mission, state);
    SortieUavState *uavs = sortie_state_uavs(state);
    for (int32_t uav = 0; uav < mission->uav_count; uav++) {
        if (uavs[uav].phase == SORTIE_UAV_DEAD) {
            uavs[uav] = (SortieUavState){.phase = SORTIE_UAV_DEAD, .node = mission->uavs[uav].base};
        }
    }
}

// The next candidate, as a copy of the base's choice.
static Candidate *draft(Scout *scout) {
    const Rollout *rollout = scout->rollout;
    Candidate *candidate = &scout->candidates[scout->count];
    memcpy(candidate->orders, scout->candidates->orders, rollout->orders_size);
    memcpy(candidate->memory, scout->candidates->memory, rollout->memory_size);
    candidate->until =
        sortie_rollout_until(rollout->setup->model, sortie_clock(scout->state)->tick, SORTIE_NEVER);
    candidate->variant = -1;
    candidate->valued = false;
    return candidate;
}

// Keeps the draft unless it equals one of the first `rivals` candidates.
static void keep_if_new(Scout *scout, int32_t rivals) {
    const Candidate *drafted = &scout->candidates[scout->count];
    for (const Candidate *other = scout->candidates; other < scout->candidates + rivals; other++) {
        if (memcmp(other->orders, drafted->orders, scout->rollout->orders_size) == 0 &&
            memcmp(other->memory, drafted->memory, scout->rollout->memory_size) == 0) {
            return;
        }
    }
    scout->count++;
}

// After these the base plans afresh, so that futures which reach one state are one future.
static void add_joint_orders(Scout *scout, int32_t joint) {
    int32_t agents = scout->rollout->setup->model->agents;
    size_t kept = scout->rollout->model_count > 1 ? sizeof(Stance) : 0;
    for (int32_t index = 0; index < joint; index++) {
        Candidate *candidate = draft(scout);
        memset((char *)candidate->memory + kept, 0, scout->rollout->memory_size - kept);
        for (int32_t agent = agents - 1, rest = index; agent >= 0; agent--) {
            int32_t choices = scout->choices[agent] > 1 ? scout->choices[agent] : 1;
            candidate->orders[agent] = rest % choices;
            rest /= choices;
        }
        if (!sortie_rollout_mirrors(scout->rollout, scout->state, candidate->orders)) {
            keep_if_new(scout, 1);
        }
    }
}

// Asks the base again, on a memory that `variant` has changed, or with -1 on an empty one.
static bool add_second_opinion(Scout *scout, int32_t variant, bool *exists) {
    const SortieModel *model = scout->rollout->setup->model;
    Candidate *candidate = draft(scout);
    SortieDecision decision = {
        .state = scout->state,
        .choices = scout->choices,
        .memory = candidate->memory,
        .chance = {scout->stream, sortie_clock(scout->state)->tick, NULL},
        .orders = candidate->orders,
        .error = scout->error,
    };
    *exists =
        variant < 0 || scout->base.planner->type->vary(&scout->base, &decision, variant, NULL);
    if (!*exists) {
        return true;
    }
    if (variant < 0) {
        memset(candidate->memory, 0, scout->rollout->memory_size);
    }
    if (!sortie_pilot_decide(&scout->base, &decision)) {
        return false;
    }
    for (int32_t agent = 0; agent < model->agents; agent++) {
        candidate->orders[agent] *= scout->choices[agent] > 0;
    }
    candidate->until = sortie_rollout_until(model, decision.chance.tick, decision.until);
    candidate->variant = variant;
    keep_if_new(scout, scout->count);
    return true;
}

// The order by which `agent` does what `other` does by `order`, or -1.
static int32_t translate(const Scout *scout, int32_t agent, int32_t other, int32_t order) {
    const SortieMission *mission = scout->rollout->mission;
    if (!mission) {
        return scout->choices[agent] == scout->choices[other] ? order : -1;
    }
    SortieOrder meaning = sortie_order_meaning(mission, scout->state, other, order);
    if (meaning.task == SORTIE_IDLE) {
        return scout->choices[agent] > 0 ? SORTIE_ORDER_WAIT : -1;
    }
    return meaning.task == SORTIE_FLYING
               ? sortie_order_go(mission, scout->state, agent, meaning.goal)
               : sortie_order_engage(mission, scout->state, agent, meaning.goal);
}

// Gives `order` to an agent, and its like to all whom the base told to do the same as that one.
static void move_group(const Scout *scout, int32_t leader, int32_t order, int32_t *orders) {
    const int32_t *given = scout->candidates->orders;
    for (int32_t agent = 0; agent < scout->rollout->setup->model->agents; agent++) {
        if (scout->choices[agent] > 0 &&
            translate(scout, agent, leader, given[leader]) == given[agent]) {
            int32_t moved = translate(scout, agent, leader, order);
            orders[agent] = moved >= 0 ? moved : orders[agent];
        }
    }
}

static int32_t pick_agent(const Scout *scout, SortieRandom *random) {
    int32_t agents = scout->rollout->setup->model->agents;
    int32_t agent = sortie_random_below(random, agents);
    while (scout->choices[agent] <= 1) {
        agent = (agent + 1) % agents;
    }
    return agent;
}

static void add_local_change(Scout *scout, Change change, SortieRandom *random) {
    const int32_t *given = scout->candidates->orders;
    int32_t *orders = draft(scout)->orders;
    int32_t agent = pick_agent(scout, random);
    int32_t other = pick_agent(scout, random);
    int32_t order = sortie_random_below(random, scout->choices[agent]);
    int32_t taken = translate(scout, agent, other, given[other]);
    int32_t left = translate(scout, other, agent, given[agent]);
    if (change == WHOLE_GROUP) {
        move_group(scout, agent, order, orders);
    } else if (change == ONE_AGENT || taken < 0) {
        orders[agent] = order;
    } else {
        orders[agent] = taken;
        orders[other] = change == SWAP && left >= 0 ? left : orders[other];
    }
    keep_if_new(scout, scout->count);
}

bool sortie_rollout_propose(Scout *scout, int32_t most) {
    scout->count = 1;
    bool all = sortie_rollout_tries_all(scout, most);
    int32_t stances = scout->rollout->model_count > 1 ? OTHER_STANCES : 0;
    bool varies = scout->base.planner->type->vary != NULL;
    bool exists = varies;
    for (int32_t variant = 0; exists && scout->count < most && (!all || variant < stances);
         variant++) {
        if (!add_second_opinion(scout, variant, &exists)) {
            return false;
        }
    }
    if (all) {
        add_joint_orders(scout, sortie_rollout_count_joint(
                                    scout->choices, scout->rollout->setup->model->agents, most));
        return true;
    }
    if (!varies && scout->rollout->memory_size > 0 && scout->count < most &&
        !add_second_opinion(scout, -1, &exists)) {
        return false;
    }
    // Blind changes seldom beat a base that offers variants, so they come only with room to spare.
    if (varies && most < ROOM_FOR_BLIND_CHANGES) {
        return true;
    }
    SortieRandom random = {scout->stream};
    for (int32_t tries = 0; tries < TRIES_A_CHANGE * most && scout->count < most; tries++) {
        add_local_change(scout, (Change)(tries % CHANGES), &random);
    }
    return true;
}
