// The phases that follow flight: hiding, engagements and expiry.
#include "agents/tick.h"

static inline void hide_or_emerge(const Tick *tick, SortieEntity entity, uint8_t *current,
                                  const SortieHiding *hiding, int32_t purpose) {
    bool exposed = *current == SORTIE_TARGET_EXPOSED;
    if (sortie_chance_holds(&tick->stepper->chance, purpose, entity.index, entity.index,
                            exposed ? hiding->hide : hiding->emerge)) {
        tick_fire(tick, entity, current, exposed ? SORTIE_HIDE : SORTIE_EMERGE, 0, NOBODY, 0);
    }
}

void sortie_tick_hiding(Tick *tick) {
    const SortieMission *mission = tick->mission;
    for (int32_t i = 0; i < mission->hiding_target_count; i++) {
        int32_t index = mission->hiding_targets[i];
        uint8_t *current = &tick->targets[index];
        if (*current < SORTIE_TARGET_UNKNOWN ||
            (*current == SORTIE_TARGET_UNKNOWN &&
             mission->targets[index].open <= tick->state->clock.tick)) {
            hide_or_emerge(tick, TARGET(index), current, &mission->targets[index].hiding,
                           SORTIE_DRAW_TARGET_HIDING);
        }
    }
    uint8_t *sams = sortie_state_sams(mission, tick->state);
    for (int32_t index = 0; mission->sams_hide && index < mission->sam_count; index++) {
        if (sams[index] != SORTIE_SAM_DESTROYED) {
            hide_or_emerge(tick, SAM(index), &sams[index], &mission->sams[index].hiding,
                           SORTIE_DRAW_SAM_HIDING);
        }
    }
}

static inline bool takes_part(const SortieUav *spec, const SortieUavState *uav,
                              const SortieTarget *target, int32_t index) {
    if (uav->task == SORTIE_ENGAGING) {
        return uav->goal == index;
    }
    return target->duration == 0 && uav->shots > 0 && sortie_uav_can_strike(spec, target);
}

// One TARGET_ENGAGE, shared by the target and those UAVs of the chain that take part.
static inline void engage(Tick *tick, int32_t index, int32_t chain) {
    const SortieMission *mission = tick->mission;
    const SortieTarget *target = &mission->targets[index];
    const SortieChance *chance = &tick->stepper->chance;
    SortieVolley volley = {0};
    int32_t lead = -1;
    for (; chain > 0; chain = tick->next_at[chain - 1]) {
        const SortieUav *spec = &mission->uavs[chain - 1];
        if (takes_part(spec, &sortie_state_uavs(tick->state)[chain - 1], target, index)) {
            lead = chain - 1;
            tick_spend_shot(tick, lead, SORTIE_TARGET_ENGAGE, TARGET(index));
            sortie_volley_add(&volley, chance, SORTIE_DRAW_SUCCESS, lead, index,
                              sortie_odds_for(&target->success, spec->type));
        }
    }
    if (lead < 0) {
        return;
    }
    int outcome = target->retry ? SORTIE_MISS_RETRY : SORTIE_MISS;
    double payout = 0;
    if (sortie_volley_hits(&volley, chance, SORTIE_DRAW_SUCCESS, index)) {
        outcome = SORTIE_HIT;
        payout = sortie_target_payout(target, tick->state->clock.tick - target->duration);
        tick->reward += payout;
        tick->stepper->tallies[SORTIE_TALLY_TARGETS_DONE]++;
        tick->stepper->tallies[SORTIE_TALLY_COMPLETION + index]++;
    }
    tick_fire(tick, TARGET(index), &tick->targets[index], SORTIE_TARGET_ENGAGE, outcome, UAV(lead),
              payout);
}

static void end_engagements(Tick *tick, int32_t chain) {
    for (; chain > 0; chain = tick->next_at[chain - 1]) {
        SortieUavState *uav = &sortie_state_uavs(tick->state)[chain - 1];
        if (uav->task == SORTIE_ENGAGING) {
            tick->released[tick->released_count++] = uav->goal;
            uav->task = SORTIE_IDLE;
            uav->goal = 0;
        }
    }
}

// File order matters only among the targets of one node, which compete for shots.
void sortie_tick_engagements(Tick *tick) {
    const SortieMission *mission = tick->mission;
    int32_t now = tick->state->clock.tick;
    for (int32_t busy = 0; busy < tick->busy_node_count; busy++) {
        const SortieNode *node = &mission->nodes[tick->busy_nodes[busy]];
        int32_t chain = tick->first_at[tick->busy_nodes[busy]];
        tick->first_at[tick->busy_nodes[busy]] = 0;
        for (int32_t i = 0; i < node->target_count; i++) {
            int32_t index = mission->targets_by_node[node->first_target + i];
            const SortieTarget *target = &mission->targets[index];
            if (target->duration > 0 ? sortie_target_live(tick->targets[index])
                                     : tick->targets[index] == SORTIE_TARGET_EXPOSED &&
                                           target->open <= now && now <= target->close) {
                engage(tick, index, chain);
            }
        }
        if (node->has_timed_target) {
            end_engagements(tick, chain);
        }
    }
    tick->busy_node_count = 0;
}

static void mark_engaged(Tick *tick, bool mark) {
    const SortieUavState *uavs = sortie_state_uavs(tick->state);
    for (int32_t index = 0; index < tick->mission->uav_count; index++) {
        if (uavs[index].task == SORTIE_ENGAGING && uavs[index].phase != SORTIE_UAV_DEAD) {
            tick->engaged[uavs[index].goal] = mark;
        }
    }
}

static inline void expire(const Tick *tick, int32_t index) {
    if (sortie_target_live(tick->targets[index]) && !tick->engaged[index]) {
        tick_fire(tick, TARGET(index), &tick->targets[index], SORTIE_EXPIRE, 0, NOBODY, 0);
    }
}

void sortie_tick_expiry(Tick *tick) {
    const SortieMission *mission = tick->mission;
    int32_t now = tick->state->clock.tick;
    if (mission->has_timed_target) {
        mark_engaged(tick, true);
    }
    const SortieExpiry *expiry = &mission->calendar[tick->state->next_expiry];
    for (; expiry->tick <= now; expiry++) {
        expire(tick, expiry->target);
    }
    tick->state->next_expiry = (int32_t)(expiry - mission->calendar);
    if (mission->has_timed_target) {
        for (int32_t i = 0; i < tick->released_count; i++) {
            if (now > mission->targets[tick->released[i]].close) {
                expire(tick, tick->released[i]);
            }
        }
        tick->released_count = 0;
        mark_engaged(tick, false);
    }
}
