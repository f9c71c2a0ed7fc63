#include "bindings/actions.h"

#include <string.h>

bool sortie_actions_prepare(SortieActions *actions, const SortieMission *mission,
                            SortieArena *arena) {
    size_t targets = (size_t)mission->target_count;
    *actions = (SortieActions){.mission = mission,
                               .count = 1 + mission->node_count,
                               .first_engage = 1 + mission->node_count,
                               .targets = sortie_arena_alloc(arena, targets, sizeof(int32_t)),
                               .of_target = sortie_arena_alloc(arena, targets, sizeof(int32_t))};
    for (int32_t target = 0; target < mission->target_count && !arena->failed; target++) {
        if (mission->targets[target].duration > 0) {
            actions->targets[actions->count - actions->first_engage] = target;
            actions->of_target[target] = actions->count++;
        }
    }
    return !arena->failed;
}

int32_t sortie_action_order(const SortieActions *actions, const SortieState *state, int32_t uav,
                            int64_t action) {
    if (action <= 0 || action >= actions->count) {
        return action == 0 ? SORTIE_ORDER_WAIT : SORTIE_ORDER_ILLEGAL;
    }
    return action < actions->first_engage
               ? sortie_order_go(actions->mission, state, uav, (int32_t)action - 1)
               : sortie_order_engage(actions->mission, state, uav,
                                     actions->targets[action - actions->first_engage]);
}

int32_t sortie_order_action(const SortieActions *actions, const SortieState *state, int32_t uav,
                            int32_t order) {
    SortieOrder meaning = sortie_order_meaning(actions->mission, state, uav, order);
    return meaning.task == SORTIE_FLYING     ? 1 + meaning.goal
           : meaning.task == SORTIE_ENGAGING ? actions->of_target[meaning.goal]
                                             : 0;
}

void sortie_actions_mark(const SortieActions *actions, const SortieState *state, int32_t uav,
                         int32_t choices, uint8_t *mask) {
    const SortieMission *mission = actions->mission;
    int32_t at = sortie_state_uavs(state)[uav].node;
    int32_t degree = mission->nodes[at].degree;
    mask[0] = 1;
    if (choices > 1 && mission->complete) {
        memset(mask + 1, 1, (size_t)mission->node_count);
        mask[1 + at] = 0;
    } else if (choices > 1) {
        for (int32_t edge = 0; edge < degree; edge++) {
            mask[1 + mission->nodes[at].edges[edge].to] = 1;
        }
    }
    for (int32_t order = 1 + degree; order < choices; order++) {
        mask[sortie_order_action(actions, state, uav, order)] = 1;
    }
}
