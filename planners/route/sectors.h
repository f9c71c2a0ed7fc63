// The nodes that are nearest to a node in each direction: its arcs in a Yao graph. Paths over these
// are nearly as short as over all pairs, however the nodes cluster.
#ifndef SORTIE_PLANNERS_ROUTE_SECTORS_H
#define SORTIE_PLANNERS_ROUTE_SECTORS_H

#include "agents/mission.h"

enum { SORTIE_SECTORS = 8, SORTIE_SECTOR_NODES = 4 };
enum { SORTIE_SURROUNDING = SORTIE_SECTORS * SORTIE_SECTOR_NODES };

// Lists them, and returns how many there are. Of equally near ones it takes the first.
int32_t sortie_sectors_list(const SortieMission *mission, int32_t node,
                            int32_t surrounding[SORTIE_SURROUNDING]);

#endif
