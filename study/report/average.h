// The mean of some cells, with an interval that allows for the luck that they share.
//
// Each batch of episodes adds its own error to a cell's mean. Batches are independent of each
// other, so adding up the cells' errors batch by batch gives the error of any sum or difference.
#ifndef SORTIE_STUDY_REPORT_AVERAGE_H
#define SORTIE_STUDY_REPORT_AVERAGE_H

#include "study/sweep/sample.h"

// Starts zeroed. Its fields are sums over its cells.
typedef struct SortieAverage {
    int64_t cells;
    double mean, margin;
    int32_t batches; // the fewest that any cell has
    double errors[SORTIE_BATCHES];
    int64_t loss_cells; // those that count lost UAVs
    double loss, loss_low, loss_high;
} SortieAverage;

// A value and half the width of its 95% interval. Either may be NAN.
typedef struct SortieInterval {
    double value, margin;
} SortieInterval;

// One cell, from the sums of its batches.
void sortie_average_start(SortieAverage *average, SortieInterval mean, int64_t count,
                          const double sums[SORTIE_BATCHES]);

// Adds to one cell how many of its episodes lost a UAV, with Wilson's interval. The mean of such
// intervals is never too narrow for the mean of the chances.
void sortie_average_losses(SortieAverage *average, double losses, double count);

void sortie_average_add(SortieAverage *average, const SortieAverage *other);

SortieInterval sortie_average_mean(const SortieAverage *average);
SortieInterval sortie_average_difference(const SortieAverage *average, const SortieAverage *other);

#endif
