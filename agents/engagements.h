// The phases in which targets are engaged and expire. Only step.c includes this.
#ifndef SORTIE_AGENTS_ENGAGEMENTS_H
#define SORTIE_AGENTS_ENGAGEMENTS_H

#include "agents/tick.h"

// A quick test that rules out most UAVs: its node has nothing open and live.
static inline bool may_find_target(const Tick *tick, const SortieNode *node) {
    return node->first_open <= tick->now &&
           (node->lone_target < 0 || sortie_target_live(tick->targets[node->lone_target]));
}

static inline void enlist(Tick *tick, int32_t index, int32_t node) {
    TickRoom *room = tick->room;
    int32_t chain = room->first_at[node];
    room->first_at[node] = index + 1;
    room->next_at[index] = chain;
    if (chain == 0) {
        room->busy_nodes[tick->busy_node_count++] = node;
    }
}

static inline bool is_instant(const Tick *tick, const SortieTarget *target) {
    return tick->brisk || target->duration == 0;
}

static inline bool takes_part(const Tick *tick, const SortieUav *spec, const SortieUavState *uav,
                              const SortieTarget *target, int32_t index) {
    if (tick_engaging(tick, uav)) {
        return uav->goal == index;
    }
    return is_instant(tick, target) && uav->shots > 0 && sortie_uav_can_strike(spec, target);
}

// One TARGET_ENGAGE, shared by the target and those UAVs of the chain that take part.
static inline void engage(Tick *tick, int32_t index, int32_t chain) {
    const SortieMission *mission = tick->mission;
    const SortieTarget *target = &mission->targets[index];
    const SortieChance *chance = &tick->stepper->chance;
    SortieVolley volley = {0};
    int32_t lead = -1;
    do {
        const SortieUav *spec = &mission->uavs[chain - 1];
        if (takes_part(tick, spec, &sortie_state_uavs(tick->state)[chain - 1], target, index)) {
            lead = chain - 1;
            tick_spend_shot(tick, lead, SORTIE_TARGET_ENGAGE, TARGET(index));
            sortie_volley_add(&volley, chance, SORTIE_DRAW_SUCCESS, lead, index,
                              sortie_odds_for(&target->success, spec->type));
        }
        chain = tick->room->next_at[chain - 1];
    } while (chain > 0);
    if (lead < 0) {
        return;
    }
    int outcome = target->retry ? SORTIE_MISS_RETRY : SORTIE_MISS;
    double payout = 0;
    if (sortie_volley_hits(&volley, chance, SORTIE_DRAW_SUCCESS, index)) {
        outcome = SORTIE_HIT;
        payout = sortie_target_payout(target, tick->now - target->duration);
        tick->reward += payout;
        tick->stepper->tallies[SORTIE_TALLY_TARGETS_DONE]++;
        tick->stepper->tallies[SORTIE_TALLY_COMPLETION + index]++;
    }
    tick_fire(tick, TARGET(index), &tick->targets[index], SORTIE_TARGET_ENGAGE, outcome, UAV(lead),
              payout);
}

static inline void end_engagements(Tick *tick, int32_t chain) {
    for (; chain > 0; chain = tick->room->next_at[chain - 1]) {
        SortieUavState *uav = &sortie_state_uavs(tick->state)[chain - 1];
        if (uav->task == SORTIE_ENGAGING) {
            tick->room->released[tick->released_count++] = uav->goal;
            uav->task = SORTIE_IDLE;
            uav->goal = 0;
        }
    }
}

static inline void try_target(Tick *tick, int32_t index, int32_t chain, bool opened) {
    const SortieTarget *target = &tick->mission->targets[index];
    if (is_instant(tick, target)
            ? tick->targets[index] == SORTIE_TARGET_EXPOSED &&
                  (opened || target->open <= tick->now) && tick->now <= target->close
            : sortie_target_live(tick->targets[index])) {
        engage(tick, index, chain);
    }
}

// File order matters only among the targets of one node, which compete for shots.
static inline void resolve_engagements(Tick *tick) {
    const SortieMission *mission = tick->mission;
    while (tick->busy_node_count > 0) {
        int32_t at = tick->room->busy_nodes[--tick->busy_node_count];
        const SortieNode *node = &mission->nodes[at];
        int32_t chain = tick->room->first_at[at];
        tick->room->first_at[at] = 0;
        if (node->lone_target >= 0) {
            try_target(tick, node->lone_target, chain, tick->brisk);
        } else {
            for (int32_t i = 0; i < node->target_count; i++) {
                try_target(tick, mission->targets_by_node[node->first_target + i], chain, false);
            }
        }
        if (!tick->brisk && node->has_timed_target) {
            end_engagements(tick, chain);
        }
    }
}

static inline void mark_engaged(Tick *tick, bool mark) {
    const SortieUavState *uavs = sortie_state_uavs(tick->state);
    for (int32_t index = 0; index < tick->mission->uav_count; index++) {
        if (uavs[index].task == SORTIE_ENGAGING && uavs[index].phase != SORTIE_UAV_DEAD) {
            tick->room->engaged[uavs[index].goal] = mark;
        }
    }
}

static inline void expire(const Tick *tick, int32_t index) {
    if (sortie_target_live(tick->targets[index]) && (tick->brisk || !tick->room->engaged[index])) {
        tick_fire(tick, TARGET(index), &tick->targets[index], SORTIE_EXPIRE, 0, NOBODY, 0);
    }
}

static inline void expire_targets(Tick *tick) {
    const SortieMission *mission = tick->mission;
    int32_t now = tick->now;
    if (!tick->brisk && mission->has_timed_target) {
        mark_engaged(tick, true);
    }
    const SortieExpiry *expiry = &mission->calendar[tick->state->next_expiry];
    for (; expiry->tick <= now; expiry++) {
        expire(tick, expiry->target);
    }
    tick->state->next_expiry = (int32_t)(expiry - mission->calendar);
    if (!tick->brisk && mission->has_timed_target) {
        for (int32_t i = 0; i < tick->released_count; i++) {
            if (now > mission->targets[tick->room->released[i]].close) {
                expire(tick, tick->room->released[i]);
            }
        }
        mark_engaged(tick, false);
    }
}

#endif
