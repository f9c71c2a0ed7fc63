#include "learners/counted/counts.h"

#include "engine/entries.h"

bool sortie_counts_add(SortieLearner *learner, const SortieTrailStep *step, double ahead,
                       SortieLink **added, SortieError *error) {
    SortieEntries *entries = learner->knowledge->entries;
    SortieArm **place = &sortie_entry_arms(step->entry)[step->joint];
    SortieArm *arm = *place ? *place : (*place = sortie_entries_alloc(entries, sizeof *arm, error));
    if (!arm) {
        return false;
    }
    SortieLink **link = &arm->links;
    int32_t passed = 0;
    for (; step->next && *link && (*link)->next != step->next; link = &(*link)->sibling) {
        passed++;
    }
    *added = NULL;
    double reward = step->reward;
    if (passed == SORTIE_MAX_SUCCESSORS) {
        reward += step->discount * ahead;
    } else if (step->next) {
        if (!*link) {
            *added = *link = sortie_entries_alloc(entries, sizeof **link, error);
        }
        if (!*link) {
            return false;
        }
        (*link)->next = step->next;
        (*link)->weight += step->discount;
        (*link)->rewards += reward;
    }
    arm->tries++;
    arm->rewards += reward;
    arm->squares += reward * reward;
    return true;
}
