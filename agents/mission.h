// The mission world as loaded from a file: constant, and shared by threads.
#ifndef SORTIE_AGENTS_MISSION_H
#define SORTIE_AGENTS_MISSION_H

#include "engine/model.h"

#include <math.h>

SORTIE_BEGIN_PUBLIC

// Fuel or shots that never run down.
#define SORTIE_UNLIMITED INT32_MAX

// More ticks than any horizon, yet safe to add to a tick.
#define SORTIE_NEVER 1000000001

typedef struct SortieTypeChance {
    int32_t type;
    double chance;
} SortieTypeChance;

// A chance that may depend on the UAV's type.
typedef struct SortieOdds {
    double others;                   // for every type that is not listed
    const SortieTypeChance *by_type; // sorted by type
    int32_t count;
} SortieOdds;

typedef struct SortieNode {
    const char *id;
    double x, y;
    bool base, refuel;
    bool has_timed_target;              // one that needs an `engage` order
    int32_t first_edge;                 // into `edges`, unless the map is complete
    int32_t degree;                     // how many nodes it leads to
    int32_t first_target, target_count; // into `targets_by_node`
    int32_t lone_target;                // its target if it has exactly one, or else -1
    int32_t first_open;                 // when the first of its targets opens, or SORTIE_NEVER
    const struct SortieEdge *edges;     // the same as `first_edge`, as a pointer
} SortieNode;

// One direction of an edge.
typedef struct SortieEdge {
    int32_t from, to;
    double length;
} SortieEdge;

typedef enum SortieRole { SORTIE_STRIKER, SORTIE_WEASEL } SortieRole;

typedef struct SortieUav {
    const char *id;
    int32_t entry; // the entry of the file's `uavs` that it came from
    int32_t base;
    SortieRole role;
    int32_t type;
    int32_t fuel, shots;
    double speed, loss;
} SortieUav;

typedef struct SortieHiding {
    bool hidden, known;
    double hide, emerge;
} SortieHiding;

typedef struct SortieTarget {
    const char *id;
    int32_t node;
    int32_t open, close, duration;
    bool retry;
    double reward, decay;
    SortieOdds success;
    SortieOdds able; // above 0 for the types that engage it in the true world, whatever is believed
    SortieHiding hiding;
} SortieTarget;

typedef struct SortieSam {
    const char *id;
    double x, y, range;
    SortieOdds kill, suppress;
    SortieOdds able; // as for a target, but of `suppress`
    SortieHiding hiding;
} SortieSam;

// The tick from which a target can no longer be engaged.
typedef struct SortieExpiry {
    int32_t tick, target;
} SortieExpiry;

typedef struct SortieMission {
    SortieModel model; // with the horizon; its agents are the UAVs
    double slip, fuel_cost;
    bool must_land;
    bool complete; // no `edges` key: every two nodes are joined
    int32_t node_count, edge_count, uav_count, target_count, sam_count, entry_count, type_count;
    SortieNode *nodes;
    SortieEdge *edges; // sorted by `from`, then `to`
    SortieUav *uavs;
    SortieTarget *targets;
    SortieSam *sams;
    const char **entry_ids;
    const char **type_names;

    // Derived by sortie_mission_index.
    int32_t *targets_by_node; // in file order within a node
    SortieExpiry *calendar;   // by tick, ending with SORTIE_NEVER
    int32_t *hiding_targets;  // those that can hide or emerge
    int32_t hiding_target_count;
    bool sams_hide;
    bool has_timed_target, has_instant_target;
    const struct SortieStop *stops; // the tables of the brisk tick, or NULL
    struct SortieIds *node_ids;
} SortieMission;

extern const SortieKind sortie_kind_mission;

// NULL if the model is of another kind.
const SortieMission *sortie_mission_of(const SortieModel *model);

// The part of sortie_odds_for that searches the list.
double sortie_odds_search(const SortieOdds *odds, int32_t type);

static inline double sortie_odds_for(const SortieOdds *odds, int32_t type) {
    return odds->count == 0 ? odds->others : sortie_odds_search(odds, type);
}

// True if this UAV's role and type let it engage the target.
static inline bool sortie_uav_can_strike(const SortieUav *uav, const SortieTarget *target) {
    return uav->role == SORTIE_STRIKER && sortie_odds_for(&target->able, uav->type) > 0;
}

static inline bool sortie_uav_can_suppress(const SortieUav *uav, const SortieSam *sam) {
    return uav->role == SORTIE_WEASEL && sortie_odds_for(&sam->able, uav->type) > 0;
}

// What a success pays if the engagement starts at this tick.
static inline double sortie_target_payout(const SortieTarget *target, int32_t start) {
    return target->decay > 0 ? target->reward * exp(-target->decay * (start - target->open))
                             : target->reward;
}

SORTIE_END_PUBLIC

#endif
