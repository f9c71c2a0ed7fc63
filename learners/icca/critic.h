// iCCA's critic on a table: the value of each joint order, from a counted model of those flown.
#ifndef SORTIE_LEARNERS_ICCA_CRITIC_H
#define SORTIE_LEARNERS_ICCA_CRITIC_H

#include "learners/counted/counts.h"

// For each joint order an entry holds its value, its worth, its arm and its lead; then an
// appraisal.
enum { SORTIE_CRITIC_ARRAYS = SORTIE_COUNTED_ARRAYS + 1 };

typedef struct SortieAppraisal {
    double value, variance; // of the greedy policy from this state
    double visits;
    int32_t planned; // the planner's joint order
    bool surveyed;   // the leads have been filled in
} SortieAppraisal;

typedef struct SortieCritic {
    double scale; // of returns
    double bonus, confidence;
} SortieCritic;

// As in SortieAdvice.
static inline double *sortie_critic_worth(const SortieEntry *entry) {
    return sortie_entry_values(entry) + entry->count;
}

// How much better than the planner's each order is in the believed model.
static inline double *sortie_critic_leads(const SortieEntry *entry) {
    return (double *)(sortie_entry_arms(entry) + entry->count);
}

static inline SortieAppraisal *sortie_critic_appraisal(const SortieEntry *entry) {
    return (SortieAppraisal *)(sortie_critic_leads(entry) + entry->count);
}

// Works out the state's values, worths, appraisal and best order from those of its successors.
void sortie_critic_back_up(const SortieCritic *critic, SortieEntry *entry);

#endif
