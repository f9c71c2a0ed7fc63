#include "planners/rollout/luck.h"

#include "agents/state.h"

#include <string.h>

// Draws of one thread are numbered in turn. Two that share a counter are still independent.
static uint64_t thread_of(const Luck *luck, const SortieDraw *draw) {
    bool at_object = draw->purpose == SORTIE_DRAW_SUCCESS || draw->purpose == SORTIE_DRAW_SUPPRESS;
    uint32_t actor = luck->mission && at_object ? 0 : (uint32_t)draw->actor;
    uint32_t object =
        luck->mission && draw->purpose == SORTIE_DRAW_KILL ? 0 : (uint32_t)draw->object;
    return sortie_mix_high(((uint64_t)actor << 32 | object) * 64 + (uint64_t)draw->purpose);
}

static double entropy(const SortieDraw *draw) {
    const double of_a_real_number = 53;
    if (draw->outcomes == 0 || !draw->cumulative) {
        return draw->outcomes == 0 ? of_a_real_number : log2(draw->outcomes);
    }
    double bits = 0;
    for (int32_t outcome = 0; outcome < draw->outcomes; outcome++) {
        double chance =
            draw->cumulative[outcome] - (outcome > 0 ? draw->cumulative[outcome - 1] : 0);
        bits -= chance > 0 ? chance * log2(chance) : 0;
    }
    return bits;
}

static double answer(SortieChanceSource *source, const SortieChance *chance,
                     const SortieDraw *draw) {
    (void)chance;
    Luck *luck = (Luck *)source;
    uint64_t thread = thread_of(luck, draw);
    uint32_t *drawn = &luck->drawn[(thread >> 32) % LUCK_THREADS];
    SortieChance keyed = {luck->stream + thread, (int32_t)((*drawn)++ & INT32_MAX), NULL};
    SortieDraw plain = {0, 0, 0, draw->outcomes, draw->cumulative};
    double outcome = sortie_chance_sample(&keyed, &plain);
    if (luck->mission && draw->purpose == SORTIE_DRAW_KILL && draw->cumulative) {
        luck->refund +=
            ((outcome == 0) - draw->cumulative[0]) * luck->mission->uavs[draw->object].loss;
    }
    luck->draws++;
    luck->bits += luck->measures ? entropy(draw) : 0;
    return outcome;
}

void sortie_luck_begin(Luck *luck, const SortieMission *mission, uint64_t stream) {
    luck->source = (SortieChanceSource){.answer = answer};
    luck->mission = mission;
    luck->stream = stream;
    luck->bits = luck->refund = 0;
    memset(luck->drawn, 0, sizeof luck->drawn);
}
