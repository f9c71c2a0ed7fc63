// Advantages by least squares: w solves E[psi psi'] w = E[psi A], which is the natural gradient.
// It takes far less experience than small steps do, and says how sure it is.
#ifndef SORTIE_LEARNERS_ACTOR_SQUARES_H
#define SORTIE_LEARNERS_ACTOR_SQUARES_H

#include "learners/linear.h"

typedef struct SortieSquares {
    int32_t width;
    double *fisher;  // the sum of psi psi'
    double *moments; // the sum of psi A
} SortieSquares;

// The arena's `failed` is to be checked.
void sortie_squares_open(SortieSquares *squares, int32_t width, SortieArena *arena);

void sortie_squares_add(SortieSquares *squares, const double *gradient);

// Gives w, with a normal prior about 0, and its covariance. `noise` is the variance of one A.
void sortie_squares_solve(SortieSquares *squares, double noise, double prior_variance,
                          double *weights, double *covariance);

#endif
