// Every key of a mission's file, with the words that explain it.
#include "render/edit/items.h"

#define TEXT(key, fallback, help)                                                                  \
    { key, SORTIE_FIELD_TEXT, fallback, help, NULL }
#define NUMBER(key, fallback, help)                                                                \
    { key, SORTIE_FIELD_NUMBER, fallback, help, NULL }
#define OFF(key, help)                                                                             \
    { key, SORTIE_FIELD_FLAG, "false", help, "true" }
#define ON(key, help)                                                                              \
    { key, SORTIE_FIELD_FLAG, "true", help, "false" }
#define ODDS(key, fallback, help)                                                                  \
    {                                                                                              \
        key, SORTIE_FIELD_ODDS, fallback, help " From 0 to 1, or by UAV type: {\"striker\": 0.3}", \
            NULL                                                                                   \
    }

#define ID TEXT("id", NULL, "Its name. Whatever refers to it follows a change.")
#define DESCRIPTION TEXT("description", "", "A note for readers, with no effect on a run.")
#define PLACE                                                                                      \
    NUMBER("x", NULL, "Its place from left to right."),                                            \
        NUMBER("y", NULL, "Its place from bottom to top.")
#define HIDING                                                                                     \
    OFF("hidden", "It starts hidden, and cannot be engaged until it emerges."),                    \
        NUMBER("hide", "0", "The chance that it hides, at each tick."),                            \
        NUMBER("emerge", "0", "The chance that it comes out of hiding, at each tick."),            \
        ON("known", "If false, planners do not know of it until it first emerges.")

static const SortieField mission[] = {
    TEXT("name", "", "The title of windows, pictures and reports."),
    DESCRIPTION,
    NUMBER("horizon", NULL, "The last tick. Time runs in whole ticks from 0."),
    NUMBER("slip", "0", "The chance that an order to fly fails, and the UAV waits a tick."),
    NUMBER("fuel_cost", "0", "What it costs to keep one UAV in the air for one tick."),
    ON("must_land", "A UAV that is still in the air at the horizon is lost."),
    TEXT("$schema", "", "Where a text editor finds the schema of this file."),
    NUMBER("format", "1", "The version of the file format."),
    TEXT("kind", "mission", "The kind of scenario. Only missions are edited here."),
};

static const SortieField node[] = {
    ID,
    PLACE,
    OFF("base", "UAVs can start here, and any UAV that arrives here lands."),
    OFF("refuel", "Landing here restores fuel and shots. Only for a base."),
    DESCRIPTION,
};

static const SortieField edge[] = {
    TEXT("from", NULL, "The id of the node at one end."),
    TEXT("to", NULL, "The id of the node at the other end."),
    NUMBER("length", "1",
           "Flying it takes length / speed ticks, rounded up. A length that equals the distance on "
           "the map follows when a node is dragged."),
    OFF("one_way", "It leads only from the first node to the second."),
    DESCRIPTION,
};

static const SortieField uav[] = {
    ID,
    TEXT("base", NULL, "The id of the base at which it starts."),
    NUMBER("count", "1", "How many alike. They are named id-1, id-2 and so on."),
    {"role", SORTIE_FIELD_ROLE, "striker", "Strikers engage targets, and weasels SAM sites.",
     "weasel"},
    TEXT("type", "its role",
         "A name by which success, kill and suppress can give it a chance of its own."),
    NUMBER("fuel", "unlimited", "How many ticks it can be in the air."),
    NUMBER("shots", "unlimited", "How many engagements it can make."),
    NUMBER("speed", "1", "The length that it flies in one tick."),
    NUMBER("loss", "all rewards together",
           "What it costs to lose it. Required once there is a SAM site."),
    DESCRIPTION,
};

static const SortieField target[] = {
    ID,
    TEXT("at", NULL, "The id of its node, which cannot be a base."),
    NUMBER("reward", NULL, "What a success pays."),
    ODDS("success", "1", "The chance that one engagement succeeds."),
    {"window", SORTIE_FIELD_WINDOW, "any time",
     "The first and the last tick at which an engagement may start, as in: 2, 8", NULL},
    NUMBER("duration", "0; with shots, 1",
           "The ticks that an engagement takes. With 0, a striker engages as it arrives."),
    NUMBER("decay", "0",
           "How fast the reward fades: it is multiplied by exp(-decay × ticks since the window "
           "opened)."),
    OFF("retry", "It can be engaged again after a miss."),
    HIDING,
    DESCRIPTION,
};

static const SortieField sam[] = {
    ID,
    PLACE,
    NUMBER("range", NULL, "How far it reaches, in the map's units."),
    ODDS("kill", NULL, "The chance at each tick that it downs a UAV in range."),
    ODDS("suppress", "0", "The chance that one shot of a weasel destroys it."),
    HIDING,
    DESCRIPTION,
};

const SortieItemType sortie_item_types[SORTIE_THING_EDGE + 1] = {
    [SORTIE_THING_NONE] = {"mission", NULL, mission, SORTIE_COUNT(mission)},
    [SORTIE_THING_UAV] = {"UAV", "uavs", uav, SORTIE_COUNT(uav)},
    [SORTIE_THING_TARGET] = {"target", "targets", target, SORTIE_COUNT(target)},
    [SORTIE_THING_SAM] = {"SAM site", "sams", sam, SORTIE_COUNT(sam)},
    [SORTIE_THING_NODE] = {"node", "nodes", node, SORTIE_COUNT(node)},
    [SORTIE_THING_EDGE] = {"edge", "edges", edge, SORTIE_COUNT(edge)},
};
