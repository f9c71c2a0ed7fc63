// Targets and sites that hide and emerge.
#include "agents/tick.h"

static inline void hide_or_emerge(const Tick *tick, SortieEntity entity, uint8_t *current,
                                  const SortieHiding *hiding, int32_t purpose) {
    bool exposed = *current == SORTIE_TARGET_EXPOSED;
    if (sortie_chance_holds(&tick->stepper->chance, purpose, entity.index, entity.index,
                            exposed ? hiding->hide : hiding->emerge)) {
        tick_fire(tick, entity, current, exposed ? SORTIE_HIDE : SORTIE_EMERGE, 0, NOBODY, 0);
    }
}

void sortie_tick_hiding(const Tick *tick) {
    const SortieMission *mission = tick->mission;
    for (int32_t i = 0; i < mission->hiding_target_count; i++) {
        int32_t index = mission->hiding_targets[i];
        uint8_t *current = &tick->targets[index];
        if (*current < SORTIE_TARGET_UNKNOWN ||
            (*current == SORTIE_TARGET_UNKNOWN && mission->targets[index].open <= tick->now)) {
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
