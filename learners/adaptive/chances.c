#include "learners/adaptive/chances.h"

#include "agents/orders.h"

#include <string.h>

enum { SLIP = 0 };

// Where an entity's parameters are. Odds take one for all other types, and then one for each type.
typedef struct SortiePlaces {
    int32_t attack, kill, hide, emerge;
} Places;

typedef struct Listing {
    SortieChances *chances;
    SortieArena *arena;
    const char *list, *id;
    SortieText name;
} Listing;

static int32_t add(Listing *listing, double *place, const char *key, const char *type) {
    SortieChances *chances = listing->chances;
    sortie_text_clear(&listing->name);
    sortie_text_printf(&listing->name, "%s.%s.%s%s%s", listing->list, listing->id, key,
                       type ? "." : "", type ? type : "");
    chances->parameters[chances->count] = (SortieEstimatedChance){
        .name = sortie_arena_string(listing->arena, sortie_text_string(&listing->name)),
        .place = place,
        .believed = *place,
        .attack = strcmp(key, "success") == 0 || strcmp(key, "suppress") == 0};
    return chances->count++;
}

static void *duplicate(SortieArena *arena, const void *items, int32_t count, size_t size) {
    void *copy = sortie_arena_alloc(arena, (size_t)count, size);
    return copy && count > 0 ? memcpy(copy, items, (size_t)count * size) : copy;
}

static int32_t add_odds(Listing *listing, SortieOdds *odds, const char *key) {
    int32_t first = add(listing, &odds->others, key, NULL);
    SortieTypeChance *own = duplicate(listing->arena, odds->by_type, odds->count, sizeof *own);
    for (int32_t i = 0; own && i < odds->count; i++) {
        add(listing, &own[i].chance, key, listing->chances->mission.type_names[own[i].type]);
    }
    odds->by_type = own;
    return first;
}

static void add_hiding(Listing *listing, Places *places, SortieHiding *hiding) {
    places->hide = add(listing, &hiding->hide, "hide", NULL);
    places->emerge = add(listing, &hiding->emerge, "emerge", NULL);
}

static size_t count_parameters(const SortieMission *mission) {
    size_t count = 1;
    for (int32_t i = 0; i < mission->target_count; i++) {
        count += 3 + (size_t)mission->targets[i].success.count;
    }
    for (int32_t i = 0; i < mission->sam_count; i++) {
        count += 4 + (size_t)mission->sams[i].suppress.count + (size_t)mission->sams[i].kill.count;
    }
    return count;
}

bool sortie_chances_copy(SortieChances *chances, const SortieMission *believed,
                         SortieArena *arena) {
    SortieMission *mission = &chances->mission;
    *mission = *believed;
    mission->model.arena = (SortieArena){0};
    int32_t targets = mission->target_count;
    mission->targets = duplicate(arena, believed->targets, targets, sizeof(SortieTarget));
    mission->sams = duplicate(arena, believed->sams, mission->sam_count, sizeof(SortieSam));
    mission->hiding_targets = sortie_arena_alloc(arena, (size_t)targets, sizeof(int32_t));
    chances->targets = sortie_arena_alloc(arena, (size_t)targets, sizeof(Places));
    chances->sams = sortie_arena_alloc(arena, (size_t)mission->sam_count, sizeof(Places));
    chances->parameters =
        sortie_arena_alloc(arena, count_parameters(mission), sizeof(SortieEstimatedChance));
    if (arena->failed) {
        return false;
    }
    chances->parameters[SLIP] =
        (SortieEstimatedChance){"slip", &mission->slip, mission->slip, false};
    chances->count = 1;
    Listing listing = {.chances = chances, .arena = arena, .list = "targets"};
    for (int32_t i = 0; i < targets; i++) {
        listing.id = mission->targets[i].id;
        chances->targets[i].attack = add_odds(&listing, &mission->targets[i].success, "success");
        add_hiding(&listing, &chances->targets[i], &mission->targets[i].hiding);
    }
    listing.list = "sams";
    for (int32_t i = 0; i < mission->sam_count; i++) {
        listing.id = mission->sams[i].id;
        chances->sams[i].attack = add_odds(&listing, &mission->sams[i].suppress, "suppress");
        chances->sams[i].kill = add_odds(&listing, &mission->sams[i].kill, "kill");
        add_hiding(&listing, &chances->sams[i], &mission->sams[i].hiding);
    }
    bool named = !listing.name.failed;
    sortie_text_free(&listing.name);
    return named && !arena->failed;
}

static int32_t parameter_for(const SortieChances *chances, int32_t first, const SortieOdds *odds,
                             int32_t uav) {
    for (int32_t i = 0; i < odds->count; i++) {
        if (odds->by_type[i].type == chances->mission.uavs[uav].type) {
            return first + 1 + i;
        }
    }
    return first;
}

static int32_t attack_parameter(const SortieChances *chances, int32_t uav, SortieEntity object) {
    const SortieMission *mission = &chances->mission;
    return object.automaton == &sortie_target_automaton
               ? parameter_for(chances, chances->targets[object.index].attack,
                               &mission->targets[object.index].success, uav)
               : parameter_for(chances, chances->sams[object.index].attack,
                               &mission->sams[object.index].suppress, uav);
}

// A `go` that slips leaves the UAV idle where it was.
static void observe_slips(const SortieMission *mission, SortieEvidence *evidence,
                          const SortieExperience *step) {
    for (int32_t uav = 0; uav < mission->uav_count; uav++) {
        if (step->choices[uav] > 0 &&
            sortie_order_meaning(mission, step->state, uav, step->orders[uav]).task ==
                SORTIE_FLYING) {
            const SortieUavState *after = &sortie_state_uavs(step->next)[uav];
            sortie_evidence_add(&evidence[SLIP], 1,
                                after->task == SORTIE_IDLE &&
                                    after->node == sortie_state_uavs(step->state)[uav].node);
        }
    }
}

// Each tick is a trial, which counts as failed until its event is met.
static void count_ticks(SortieEvidence *evidence, const Places *places, uint8_t before,
                        int32_t ticks) {
    if (before == SORTIE_TARGET_EXPOSED || before == SORTIE_TARGET_HIDDEN) {
        evidence[before == SORTIE_TARGET_EXPOSED ? places->hide : places->emerge].failures += ticks;
    }
}

static void observe_ticks(const SortieChances *chances, SortieEvidence *evidence,
                          const SortieExperience *step) {
    const SortieMission *mission = &chances->mission;
    int32_t ticks = sortie_clock(step->next)->tick - sortie_clock(step->state)->tick;
    for (int32_t i = 0; i < mission->target_count; i++) {
        count_ticks(evidence, &chances->targets[i], sortie_state_targets(mission, step->state)[i],
                    ticks);
    }
    for (int32_t i = 0; i < mission->sam_count; i++) {
        if (sortie_state_sams(mission, step->next)[i] != SORTIE_SAM_DESTROYED) {
            count_ticks(evidence, &chances->sams[i], sortie_state_sams(mission, step->state)[i],
                        ticks);
        }
    }
}

static void observe_hiding(const SortieChances *chances, SortieEvidence *evidence,
                           const SortieEvent *event) {
    bool target = event->entity.automaton == &sortie_target_automaton;
    const Places *places = &(target ? chances->targets : chances->sams)[event->entity.index];
    if (event->from != SORTIE_TARGET_UNKNOWN) {
        SortieEvidence *seen =
            &evidence[event->event == SORTIE_HIDE ? places->hide : places->emerge];
        seen->failures--;
        seen->hits[0]++;
    }
}

void sortie_chances_observe(const SortieChances *chances, SortieEvidence *evidence,
                            const SortieExperience *step, const SortieEvent *events,
                            int32_t event_count) {
    observe_slips(&chances->mission, evidence, step);
    observe_ticks(chances, evidence, step);

    // The shooters' events come just before that of what they shot at, and a site's just before
    // that of the UAV that it fired on.
    int32_t shooters = 0;
    int32_t shared = -1; // their parameter, or -1 if they differ
    for (int32_t i = 0; i < event_count; i++) {
        const SortieEvent *event = &events[i];
        bool site = event->entity.automaton == &sortie_sam_automaton;
        if (event->event == SORTIE_HIDE || event->event == SORTIE_EMERGE) {
            observe_hiding(chances, evidence, event);
        } else if (event->event != SORTIE_THREAT_ENGAGE && event->event != SORTIE_TARGET_ENGAGE) {
            continue;
        } else if (event->entity.automaton == &sortie_uav_automaton) {
            int32_t own = attack_parameter(chances, event->entity.index, event->partner);
            shared = shooters++ == 0 || own == shared ? own : -1;
        } else if (site && event->outcome == SORTIE_FIRES) {
            int32_t kill = parameter_for(chances, chances->sams[event->entity.index].kill,
                                         &chances->mission.sams[event->entity.index].kill,
                                         event->partner.index);
            sortie_evidence_add(&evidence[kill], 1,
                                ++i < event_count && events[i].outcome == SORTIE_DOWNED);
        } else {
            if (shared >= 0) {
                sortie_evidence_add(&evidence[shared], shooters,
                                    event->outcome == (site ? SORTIE_SUPPRESSED : SORTIE_HIT));
            }
            shooters = 0;
        }
    }
}
