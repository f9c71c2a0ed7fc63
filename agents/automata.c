// The tables of the UAV, the target and the SAM site.
#include "agents/state.h"

static const char *const events[SORTIE_MAX_EVENTS] = {
    [SORTIE_LAUNCH] = "LAUNCH",
    [SORTIE_THREAT_ENGAGE] = "THREAT_ENGAGE",
    [SORTIE_TARGET_ENGAGE] = "TARGET_ENGAGE",
    [SORTIE_LAND] = "LAND",
    [SORTIE_FUEL_OUT] = "FUEL_OUT",
    [SORTIE_STRANDED] = "STRANDED",
    [SORTIE_HIDE] = "HIDE",
    [SORTIE_EMERGE] = "EMERGE",
    [SORTIE_EXPIRE] = "EXPIRE",
};

// clang-format off
#define UAV(from, event, outcome, to) \
    [SORTIE_UAV_##from][SORTIE_##event][outcome] = SORTIE_TO(SORTIE_UAV_##to)
#define TARGET(from, event, outcome, to) \
    [SORTIE_TARGET_##from][SORTIE_##event][outcome] = SORTIE_TO(SORTIE_TARGET_##to)
#define SAM(from, event, outcome, to) \
    [SORTIE_SAM_##from][SORTIE_##event][outcome] = SORTIE_TO(SORTIE_SAM_##to)

const SortieAutomaton sortie_uav_automaton = {
    .name = "uav",
    .states = {"BASE", "INGRESS", "EGRESS", "DEAD"},
    .events = events,
    .shared = 1 << SORTIE_THREAT_ENGAGE | 1 << SORTIE_TARGET_ENGAGE,
    .outcomes = {[SORTIE_ARMED] = "armed", [SORTIE_EMPTY] = "empty", [SORTIE_DOWNED] = "downed"},
    .next = {
        UAV(BASE,    LAUNCH,        SORTIE_ARMED,  INGRESS),
        UAV(BASE,    LAUNCH,        SORTIE_EMPTY,  EGRESS),
        UAV(INGRESS, THREAT_ENGAGE, SORTIE_ARMED,  INGRESS),
        UAV(INGRESS, THREAT_ENGAGE, SORTIE_EMPTY,  EGRESS),
        UAV(INGRESS, THREAT_ENGAGE, SORTIE_DOWNED, DEAD),
        UAV(INGRESS, TARGET_ENGAGE, SORTIE_ARMED,  INGRESS),
        UAV(INGRESS, TARGET_ENGAGE, SORTIE_EMPTY,  EGRESS),
        UAV(INGRESS, LAND,          0,             BASE),
        UAV(INGRESS, FUEL_OUT,      0,             DEAD),
        UAV(INGRESS, STRANDED,      0,             DEAD),
        UAV(EGRESS,  THREAT_ENGAGE, SORTIE_EMPTY,  EGRESS),
        UAV(EGRESS,  THREAT_ENGAGE, SORTIE_DOWNED, DEAD),
        UAV(EGRESS,  LAND,          0,             BASE),
        UAV(EGRESS,  FUEL_OUT,      0,             DEAD),
        UAV(EGRESS,  STRANDED,      0,             DEAD),
    },
};

// An engagement that is under way ends even if the target has hidden since.
const SortieAutomaton sortie_target_automaton = {
    .name = "target",
    .states = {"EXPOSED", "HIDDEN", "UNKNOWN", "DONE", "MISSED", "EXPIRED"},
    .events = events,
    .shared = 1 << SORTIE_TARGET_ENGAGE,
    .outcomes = {[SORTIE_HIT] = "hit", [SORTIE_MISS] = "miss", [SORTIE_MISS_RETRY] = "retry"},
    .next = {
        TARGET(EXPOSED, HIDE,          0,                 HIDDEN),
        TARGET(EXPOSED, TARGET_ENGAGE, SORTIE_HIT,        DONE),
        TARGET(EXPOSED, TARGET_ENGAGE, SORTIE_MISS,       MISSED),
        TARGET(EXPOSED, TARGET_ENGAGE, SORTIE_MISS_RETRY, EXPOSED),
        TARGET(EXPOSED, EXPIRE,        0,                 EXPIRED),
        TARGET(HIDDEN,  EMERGE,        0,                 EXPOSED),
        TARGET(HIDDEN,  TARGET_ENGAGE, SORTIE_HIT,        DONE),
        TARGET(HIDDEN,  TARGET_ENGAGE, SORTIE_MISS,       MISSED),
        TARGET(HIDDEN,  TARGET_ENGAGE, SORTIE_MISS_RETRY, HIDDEN),
        TARGET(HIDDEN,  EXPIRE,        0,                 EXPIRED),
        TARGET(UNKNOWN, EMERGE,        0,                 EXPOSED),
        TARGET(UNKNOWN, EXPIRE,        0,                 EXPIRED),
    },
};

const SortieAutomaton sortie_sam_automaton = {
    .name = "sam",
    .states = {"ACTIVE", "HIDDEN", "UNKNOWN", "DESTROYED"},
    .events = events,
    .shared = 1 << SORTIE_THREAT_ENGAGE,
    .outcomes = {[SORTIE_FIRES] = "fires", [SORTIE_SURVIVES] = "survives",
                 [SORTIE_SUPPRESSED] = "suppressed"},
    .next = {
        SAM(ACTIVE,  HIDE,          0,                 HIDDEN),
        SAM(ACTIVE,  THREAT_ENGAGE, SORTIE_FIRES,      ACTIVE),
        SAM(ACTIVE,  THREAT_ENGAGE, SORTIE_SURVIVES,   ACTIVE),
        SAM(ACTIVE,  THREAT_ENGAGE, SORTIE_SUPPRESSED, DESTROYED),
        SAM(HIDDEN,  EMERGE,        0,                 ACTIVE),
        SAM(UNKNOWN, EMERGE,        0,                 ACTIVE),
    },
};
// clang-format on
