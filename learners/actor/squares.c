#include "learners/actor/squares.h"

void sortie_squares_open(SortieSquares *squares, int32_t width, SortieArena *arena) {
    squares->width = width;
    squares->fisher = sortie_arena_alloc(arena, (size_t)width * (size_t)width, sizeof(double));
    squares->moments = sortie_arena_alloc(arena, (size_t)width, sizeof(double));
}

void sortie_squares_add(SortieSquares *squares, const double *gradient) {
    int32_t width = squares->width;
    for (int32_t row = 0; row < width; row++) {
        for (int32_t column = 0; column < width; column++) {
            squares->fisher[row * width + column] += gradient[row] * gradient[column];
        }
    }
}

// Gauss-Jordan elimination in place. A positive definite matrix needs no pivoting.
static void invert(double *matrix, int32_t width) {
    for (int32_t pivot = 0; pivot < width; pivot++) {
        double *pivot_row = matrix + pivot * width;
        double inverse = 1 / pivot_row[pivot];
        pivot_row[pivot] = 1;
        for (int32_t column = 0; column < width; column++) {
            pivot_row[column] *= inverse;
        }
        for (double *row = matrix; row < matrix + width * width; row += width) {
            if (row == pivot_row) {
                continue;
            }
            double factor = row[pivot];
            row[pivot] = 0;
            for (int32_t column = 0; column < width; column++) {
                row[column] -= factor * pivot_row[column];
            }
        }
    }
}

void sortie_squares_solve(SortieSquares *squares, double noise, double prior_variance,
                          double *weights, double *covariance) {
    int32_t width = squares->width;
    for (int32_t i = 0; i < width * width; i++) {
        covariance[i] = squares->fisher[i] / noise + (i % (width + 1) == 0) / prior_variance;
    }
    invert(covariance, width);
    for (int32_t row = 0; row < width; row++) {
        weights[row] = 0;
        for (int32_t column = 0; column < width; column++) {
            weights[row] += covariance[row * width + column] * squares->moments[column] / noise;
        }
    }
}
