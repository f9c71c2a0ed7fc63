#include "study/report/average.h"

#include "study/results.h"

#include <math.h>

void sortie_average_start(SortieAverage *average, SortieInterval mean, int64_t count,
                          const double sums[SORTIE_BATCHES]) {
    int32_t batches = count < SORTIE_BATCHES ? (int32_t)count : SORTIE_BATCHES;
    *average = (SortieAverage){1, mean.value, mean.margin, .batches = batches};
    // Errors are taken from the cell's own mean, which uses up one batch's worth of them.
    double weight = batches > 1 ? sqrt(batches / (batches - 1.0)) / (double)count : 0;
    for (int32_t i = 0; i < batches; i++) {
        int64_t size = count / SORTIE_BATCHES + (i < count % SORTIE_BATCHES);
        average->errors[i] = weight * (sums[i] - (double)size * mean.value);
    }
}

void sortie_average_losses(SortieAverage *average, double losses, double count) {
    const double z = SORTIE_NORMAL_POINT;
    double middle = (losses + z * z / 2) / (count + z * z);
    double reach = z * sqrt(losses * (count - losses) / count + z * z / 4) / (count + z * z);
    average->loss_cells = 1;
    average->loss = losses / count;
    average->loss_low = middle - reach;
    average->loss_high = middle + reach;
}

void sortie_average_add(SortieAverage *average, const SortieAverage *other) {
    if (average->cells == 0 || other->batches < average->batches) {
        average->batches = other->batches;
    }
    average->cells += other->cells;
    average->mean += other->mean;
    average->margin += other->margin;
    for (int32_t i = 0; i < SORTIE_BATCHES; i++) {
        average->errors[i] += other->errors[i];
    }
    average->loss_cells += other->loss_cells;
    average->loss += other->loss;
    average->loss_low += other->loss_low;
    average->loss_high += other->loss_high;
}

SortieInterval sortie_average_difference(const SortieAverage *average, const SortieAverage *other) {
    double cells = (double)average->cells;
    double other_cells = (double)other->cells;
    double variance = 0;
    for (int32_t i = 0; i < SORTIE_BATCHES; i++) {
        double error = average->errors[i] / cells - other->errors[i] / other_cells;
        variance += error * error;
    }
    int32_t batches = average->batches < other->batches ? average->batches : other->batches;
    return (SortieInterval){average->mean / cells - other->mean / other_cells,
                            batches > 1 ? sortie_student_point(batches - 1) * sqrt(variance) : NAN};
}

SortieInterval sortie_average_mean(const SortieAverage *average) {
    static const SortieAverage zero = {.cells = 1, .batches = SORTIE_BATCHES};
    if (average->cells <= 1) {
        return average->cells ? (SortieInterval){average->mean, average->margin}
                              : (SortieInterval){NAN, NAN};
    }
    return sortie_average_difference(average, &zero);
}
