#include "planners/route/sectors.h"

typedef struct Sector {
    double squares[SORTIE_SECTOR_NODES]; // of the distances, rising
    int32_t nodes[SORTIE_SECTOR_NODES];
    int32_t count;
} Sector;

static void offer(Sector *sector, int32_t node, double square) {
    sector->count += sector->count < SORTIE_SECTOR_NODES;
    int32_t place = sector->count - 1;
    for (; place > 0 && sector->squares[place - 1] > square; place--) {
        sector->squares[place] = sector->squares[place - 1];
        sector->nodes[place] = sector->nodes[place - 1];
    }
    sector->squares[place] = square;
    sector->nodes[place] = node;
}

int32_t sortie_sectors_list(const SortieMission *mission, int32_t node,
                            int32_t surrounding[SORTIE_SURROUNDING]) {
    Sector sectors[SORTIE_SECTORS] = {0};
    for (int32_t other = 0; other < mission->node_count; other++) {
        double dx = mission->nodes[other].x - mission->nodes[node].x;
        double dy = mission->nodes[other].y - mission->nodes[node].y;
        double square = dx * dx + dy * dy;
        Sector *sector = &sectors[4 * (dx < 0) + 2 * (dy < 0) + (fabs(dx) < fabs(dy))];
        if (other != node && (sector->count < SORTIE_SECTOR_NODES ||
                              square < sector->squares[SORTIE_SECTOR_NODES - 1])) {
            offer(sector, other, square);
        }
    }
    int32_t count = 0;
    for (const Sector *sector = sectors; sector < sectors + SORTIE_SECTORS; sector++) {
        for (int32_t k = 0; k < sector->count; k++) {
            surrounding[count++] = sector->nodes[k];
        }
    }
    return count;
}
