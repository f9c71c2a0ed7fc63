// What the sites do to UAVs that fly courses, and what weasels do to the sites. Ticks and sites are
// taken as independent, which errs on the side of danger.
#ifndef SORTIE_PLANNERS_PACKAGES_DANGER_H
#define SORTIE_PLANNERS_PACKAGES_DANGER_H

#include "agents/arithmetic.h"
#include "planners/packages/course.h"

enum { MOST_SALVOS = 32, LISTED_HOPS = 16, LISTED_SPARE = 16 };

// Weasels fire at a site. It survives with chance `fails` if it is active then, and `lasts` in all.
typedef struct Salvo {
    int32_t site, tick;
    double fails, lasts;
} Salvo;

typedef struct Danger {
    const SortieMission *mission;
    const SortieState *state;
    Atlas atlas;
    double pace; // ticks that slips make of each planned one
    Salvo salvos[MOST_SALVOS];
    int32_t salvo_count;
    double cleared; // how many sites those are expected to destroy
    double overruns[LISTED_HOPS][LISTED_SPARE];
} Danger;

// Weasels that fly together, as they go along.
typedef struct Escort {
    int32_t count;
    int32_t shots;   // of each, at the start
    double spent;    // expected
    double survives; // so far
} Escort;

// Where and when a UAV can take its next order.
typedef struct Position {
    int32_t node, tick, fuel;
    bool airborne;
} Position;

// The cheapest end to a UAV's day: a flight home, or else to stay where it is.
typedef struct Exit {
    double cost;
    int32_t spare;    // ticks by which it could be put off, with the reserve for slips kept
    int32_t latest;   // and with that reserve spent,
    double last_risk; // at this chance of not getting home
    bool flies, doomed;
    Manner manner;
} Exit;

// False if out of memory.
bool sortie_danger_open(Danger *danger, const SortieMission *mission, SortieArena *arena);
void sortie_danger_observe(Danger *danger, const SortieState *state);

// True if a site that stands can down a UAV on this course.
bool sortie_danger_on(const Danger *danger, const Course *course);

// The chance of surviving a course that starts at `tick`, `repeats` times over if it is a hover.
double sortie_danger_survival(const Danger *danger, const Course *course, int32_t tick,
                              int32_t repeats);

// The same for weasels, whose salvos count for every course that is priced after this one.
void sortie_danger_escort(Danger *danger, Escort *escort, const Course *course, int32_t tick,
                          int32_t repeats);

// The chance that `hops` edges take more than `spare` ticks too long.
double sortie_danger_overrun(const Danger *danger, int32_t hops, int32_t spare);

// `hub` is SORTIE_ANY_BASE or SORTIE_REFUELLING_BASE. Slips on `earlier_hops` delay the exit too.
Exit sortie_danger_exit(Danger *danger, int32_t uav, Position from, int32_t hub,
                        int32_t earlier_hops);

// The chance that something which hides and emerges is to be seen `ticks` from now.
static inline double sortie_hiding_outlook(const SortieHiding *hiding, bool seen, int32_t ticks) {
    double rate = hiding->hide + hiding->emerge;
    if (rate <= 0 || (seen && hiding->hide <= 0)) {
        return seen;
    }
    double settled = hiding->emerge / rate;
    return settled + (seen - settled) * sortie_power(1 - rate, ticks);
}

#endif
