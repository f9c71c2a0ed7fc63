// Derives the lookup tables of a loaded mission.
#include "agents/hooks.h"
#include "agents/tick.h"

#include <stdlib.h>

static int by_ends(const void *first, const void *second) {
    const SortieEdge *one = first;
    const SortieEdge *other = second;
    return one->from != other->from ? one->from - other->from : one->to - other->to;
}

static int by_tick(const void *first, const void *second) {
    const SortieExpiry *one = first;
    const SortieExpiry *other = second;
    return one->tick != other->tick ? one->tick - other->tick : one->target - other->target;
}

static void index_edges(SortieMission *mission) {
    if (mission->edge_count > 0) {
        qsort(mission->edges, (size_t)mission->edge_count, sizeof(SortieEdge), by_ends);
    }
    int32_t edge = 0;
    for (int32_t index = 0; index < mission->node_count; index++) {
        SortieNode *node = &mission->nodes[index];
        node->first_edge = edge;
        node->edges = mission->edge_count > 0 ? mission->edges + edge : NULL;
        while (edge < mission->edge_count && mission->edges[edge].from == index) {
            edge++;
        }
        node->degree = mission->complete ? mission->node_count - 1 : edge - node->first_edge;
    }
}

static void group_targets_by_node(SortieMission *mission) {
    for (int32_t index = 0; index < mission->target_count; index++) {
        mission->nodes[mission->targets[index].node].target_count++;
    }
    for (int32_t index = 0, placed = 0; index < mission->node_count; index++) {
        mission->nodes[index].first_target = placed;
        placed += mission->nodes[index].target_count;
        mission->nodes[index].target_count = 0;
        mission->nodes[index].lone_target = -1;
        mission->nodes[index].first_open = SORTIE_NEVER;
    }
    for (int32_t index = 0; index < mission->target_count; index++) {
        SortieNode *node = &mission->nodes[mission->targets[index].node];
        mission->targets_by_node[node->first_target + node->target_count++] = index;
        node->lone_target = node->target_count == 1 ? index : -1;
        if (mission->targets[index].open < node->first_open) {
            node->first_open = mission->targets[index].open;
        }
        node->has_timed_target |= mission->targets[index].duration > 0;
        mission->has_timed_target |= node->has_timed_target;
        mission->has_instant_target |= mission->targets[index].duration == 0;
    }
}

static void fill_calendar(SortieMission *mission) {
    for (int32_t index = 0; index < mission->target_count; index++) {
        const SortieTarget *target = &mission->targets[index];
        int32_t tick = target->close + (target->duration > 0 || target->close == 0);
        mission->calendar[index] = (SortieExpiry){tick, index};
    }
    qsort(mission->calendar, (size_t)mission->target_count, sizeof(SortieExpiry), by_tick);
    mission->calendar[mission->target_count] = (SortieExpiry){SORTIE_NEVER, 0};
}

// A believed model may be shown something hidden that it thinks could never hide.
static bool can_change(const SortieHiding *hiding) {
    return hiding->hide > 0 || hiding->emerge > 0;
}

void sortie_mission_index_hiding(SortieMission *mission) {
    mission->hiding_target_count = 0;
    mission->sams_hide = false;
    for (int32_t index = 0; index < mission->target_count; index++) {
        if (can_change(&mission->targets[index].hiding)) {
            mission->hiding_targets[mission->hiding_target_count++] = index;
        }
        mission->model.conceals |= !mission->targets[index].hiding.known;
    }
    for (int32_t index = 0; index < mission->sam_count; index++) {
        mission->sams_hide |= can_change(&mission->sams[index].hiding);
        mission->model.conceals |= !mission->sams[index].hiding.known;
    }
    mission->model.hurries =
        mission->stops && mission->hiding_target_count == 0 && !mission->model.conceals;
}

static void name_tallies(const SortieMission *mission, SortieTally *tallies) {
    tallies[SORTIE_TALLY_TARGETS_DONE].name = "targets_done";
    tallies[SORTIE_TALLY_UAVS_LOST].name = "uavs_lost";
    tallies[SORTIE_TALLY_FUEL_USED].name = "fuel_used";
    tallies[SORTIE_TALLY_ANY_LOSS].name = "any_loss";
    tallies += SORTIE_TALLY_COMPLETION;
    for (int32_t index = 0; index < mission->target_count; index++) {
        *tallies++ = (SortieTally){"completion", mission->targets[index].id};
    }
    for (int32_t index = 0; index < mission->entry_count; index++) {
        *tallies++ = (SortieTally){"losses", mission->entry_ids[index]};
    }
}

static const char *default_planner(const SortieMission *mission) {
    for (int32_t index = 0; index < mission->uav_count; index++) {
        if (mission->uavs[index].role == SORTIE_WEASEL) {
            return "packages";
        }
    }
    return "cbba";
}

bool sortie_mission_index(SortieMission *mission) {
    SortieModel *model = &mission->model;
    size_t targets = (size_t)mission->target_count;
    model->tally_count = SORTIE_TALLY_COMPLETION + mission->target_count + mission->entry_count;
    SortieTally *tallies =
        sortie_arena_alloc(&model->arena, (size_t)model->tally_count, sizeof *tallies);
    mission->targets_by_node = sortie_arena_alloc(&model->arena, targets, sizeof(int32_t));
    mission->hiding_targets = sortie_arena_alloc(&model->arena, targets, sizeof(int32_t));
    mission->calendar = sortie_arena_alloc(&model->arena, targets + 1, sizeof(SortieExpiry));
    if (model->arena.failed) {
        return false;
    }
    index_edges(mission);
    group_targets_by_node(mission);
    fill_calendar(mission);
    if (!sortie_mission_index_stops(mission)) {
        return false;
    }
    sortie_mission_index_hiding(mission);
    name_tallies(mission, tallies);

    size_t state_bytes = sizeof(SortieState) + (size_t)mission->uav_count * sizeof(SortieUavState) +
                         targets + (size_t)mission->sam_count;
    model->kind = &sortie_kind_mission;
    model->default_planner = default_planner(mission);
    model->state_size = (state_bytes + 7) / 8 * 8;
    model->scratch_size = sortie_tick_lay_out(NULL, mission);
    model->agents = mission->uav_count;
    model->discount = 1;
    model->tallies = tallies;
    return true;
}
