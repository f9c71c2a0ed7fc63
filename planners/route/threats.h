// What the SAM sites mean for a leg.
#ifndef SORTIE_PLANNERS_ROUTE_THREATS_H
#define SORTIE_PLANNERS_ROUTE_THREATS_H

#include "planners/route/sites.h"
#include "planners/route/travel.h"

#include <string.h>

// The hazard of flying straight from one node to another, or of staying at one, for `ticks`.
double sortie_leg_hazard(const SortieTravel *travel, int32_t uav, int32_t from, int32_t to,
                         int32_t ticks);

static inline uint64_t sortie_mix_number(uint64_t key, double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return sortie_stream_branch(key, bits);
}

#endif
