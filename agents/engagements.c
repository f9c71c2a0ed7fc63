// The phases in which targets are engaged and expire.
#include "agents/tick.h"

static bool takes_part(const SortieUav *spec, const SortieUavState *uav, const SortieTarget *target,
                       int32_t index) {
    if (uav->task == SORTIE_ENGAGING) {
        return uav->goal == index;
    }
    return target->duration == 0 && uav->shots > 0 && sortie_uav_can_strike(spec, target);
}

// One TARGET_ENGAGE, shared by the target and those UAVs of the chain that take part.
static void engage(Tick *tick, int32_t index, int32_t chain) {
    const SortieMission *mission = tick->mission;
    const SortieTarget *target = &mission->targets[index];
    const SortieChance *chance = &tick->stepper->chance;
    SortieVolley volley = {0};
    int32_t lead = -1;
    do {
        const SortieUav *spec = &mission->uavs[chain - 1];
        if (takes_part(spec, &sortie_state_uavs(tick->state)[chain - 1], target, index)) {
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

static void end_engagements(Tick *tick, int32_t chain) {
    for (; chain > 0; chain = tick->room->next_at[chain - 1]) {
        SortieUavState *uav = &sortie_state_uavs(tick->state)[chain - 1];
        if (uav->task == SORTIE_ENGAGING) {
            tick->room->released[tick->released_count++] = uav->goal;
            uav->task = SORTIE_IDLE;
            uav->goal = 0;
        }
    }
}

static bool can_be_resolved(const Tick *tick, int32_t index) {
    const SortieTarget *target = &tick->mission->targets[index];
    if (target->duration > 0) {
        return sortie_target_live(tick->targets[index]);
    }
    return tick->targets[index] == SORTIE_TARGET_EXPOSED && target->open <= tick->now &&
           tick->now <= target->close;
}

// File order matters only among the targets of one node, which compete for shots.
void sortie_tick_engage_at(Tick *tick, int32_t node, int32_t chain) {
    const SortieNode *place = &tick->mission->nodes[node];
    const int32_t *targets = tick->mission->targets_by_node + place->first_target;
    for (int32_t i = 0; i < place->target_count; i++) {
        if (can_be_resolved(tick, targets[i])) {
            engage(tick, targets[i], chain);
        }
    }
    if (place->has_timed_target) {
        end_engagements(tick, chain);
    }
}

static void mark_engaged(Tick *tick, bool mark) {
    const SortieUavState *uavs = sortie_state_uavs(tick->state);
    for (int32_t index = 0; index < tick->mission->uav_count; index++) {
        if (uavs[index].task == SORTIE_ENGAGING && uavs[index].phase != SORTIE_UAV_DEAD) {
            tick->room->engaged[uavs[index].goal] = mark;
        }
    }
}

// A live target expires unless an engagement of it is under way. Those are marked on first need.
static void expire(Tick *tick, int32_t index, bool *marked) {
    if (!sortie_target_live(tick->targets[index])) {
        return;
    }
    if (!*marked && tick->mission->has_timed_target) {
        mark_engaged(tick, true);
        *marked = true;
    }
    if (!tick->room->engaged[index]) {
        tick_fire(tick, TARGET(index), &tick->targets[index], SORTIE_EXPIRE, 0, NOBODY, 0);
    }
}

void sortie_tick_expire(Tick *tick) {
    const SortieMission *mission = tick->mission;
    bool marked = false;
    const SortieExpiry *expiry = &mission->calendar[tick->state->next_expiry];
    for (; expiry->tick <= tick->now; expiry++) {
        expire(tick, expiry->target, &marked);
    }
    tick->state->next_expiry = (int32_t)(expiry - mission->calendar);
    for (int32_t i = 0; i < tick->released_count; i++) {
        if (tick->now > mission->targets[tick->room->released[i]].close) {
            expire(tick, tick->room->released[i], &marked);
        }
    }
    if (marked) {
        mark_engaged(tick, false);
    }
}
