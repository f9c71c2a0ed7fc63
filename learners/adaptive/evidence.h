// What has been seen of one chance, and what follows from it.
#ifndef SORTIE_LEARNERS_ADAPTIVE_EVIDENCE_H
#define SORTIE_LEARNERS_ADAPTIVE_EVIDENCE_H

#include "engine/learner.h"

enum { SORTIE_LARGEST_VOLLEY = 4 };

// A volley shows only whether any of its tries held, so those that did are kept by their size.
typedef struct SortieEvidence {
    double failures;
    double hits[SORTIE_LARGEST_VOLLEY];
} SortieEvidence;

// Larger volleys are left out, however they end.
void sortie_evidence_add(SortieEvidence *evidence, int32_t tries, bool hit);

double sortie_evidence_samples(const SortieEvidence *evidence);

// The likeliest chance, with `prior` more observations at the `believed` one.
double sortie_evidence_likeliest(const SortieEvidence *evidence, double believed, double prior);

// The likeliest chance from the evidence alone, and its 95% likelihood-ratio interval.
void sortie_evidence_estimate(const SortieEvidence *evidence, SortieEstimate *estimate);

#endif
