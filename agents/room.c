// Lays out a stepper's scratch.
#include "agents/tick.h"

static void *carve(char *scratch, size_t *used, size_t count, size_t size) {
    size_t start = *used;
    *used += (count * size + 7) / 8 * 8;
    return scratch ? scratch + start : NULL;
}

size_t sortie_tick_lay_out(char *scratch, const SortieMission *mission) {
    TickRoom measured;
    TickRoom *room = scratch ? (TickRoom *)scratch : &measured;
    size_t uavs = (size_t)mission->uav_count;
    size_t used = sizeof *room;
    room->first_at = carve(scratch, &used, (size_t)mission->node_count, sizeof(int32_t));
    room->next_at = carve(scratch, &used, uavs, sizeof(int32_t));
    room->busy_nodes = carve(scratch, &used, uavs, sizeof(int32_t));
    room->arrivals = carve(scratch, &used, uavs, sizeof(int32_t));
    room->released = carve(scratch, &used, uavs, sizeof(int32_t));
    room->engaged = carve(scratch, &used, (size_t)mission->target_count, 1);
    room->stretches = carve(scratch, &used, uavs, sizeof(Stretch));
    room->by_cell = carve(scratch, &used, uavs, sizeof(int32_t));
    room->cell_starts = carve(scratch, &used, uavs + 3, sizeof(int32_t));
    room->in_range = carve(scratch, &used, uavs, sizeof(int32_t));
    return used;
}
