#include "study/report/blend.h"

#include "study/results.h"

#include <math.h>

void sortie_blend_start(SortieBlend *blend, SortieInterval mean, int64_t count,
                        const double sums[SORTIE_BATCHES]) {
    int32_t batches = count < SORTIE_BATCHES ? (int32_t)count : SORTIE_BATCHES;
    *blend = (SortieBlend){1, mean.value, mean.margin, .batches = batches};
    // Errors are taken from the cell's own mean, which uses up one batch's worth of them.
    double weight = batches > 1 ? sqrt(batches / (batches - 1.0)) / (double)count : 0;
    for (int32_t i = 0; i < batches; i++) {
        int64_t size = count / SORTIE_BATCHES + (i < count % SORTIE_BATCHES);
        blend->errors[i] = weight * (sums[i] - (double)size * mean.value);
    }
}

void sortie_blend_losses(SortieBlend *blend, double losses, double count) {
    const double z = SORTIE_NORMAL_POINT;
    double middle = (losses + z * z / 2) / (count + z * z);
    double reach = z * sqrt(losses * (count - losses) / count + z * z / 4) / (count + z * z);
    blend->loss_cells = 1;
    blend->loss = losses / count;
    blend->loss_low = middle - reach;
    blend->loss_high = middle + reach;
}

void sortie_blend_add(SortieBlend *blend, const SortieBlend *other) {
    if (blend->cells == 0 || other->batches < blend->batches) {
        blend->batches = other->batches;
    }
    blend->cells += other->cells;
    blend->mean += other->mean;
    blend->margin += other->margin;
    for (int32_t i = 0; i < SORTIE_BATCHES; i++) {
        blend->errors[i] += other->errors[i];
    }
    blend->loss_cells += other->loss_cells;
    blend->loss += other->loss;
    blend->loss_low += other->loss_low;
    blend->loss_high += other->loss_high;
}

SortieInterval sortie_blend_difference(const SortieBlend *blend, const SortieBlend *other) {
    double cells = (double)blend->cells;
    double other_cells = (double)other->cells;
    double variance = 0;
    for (int32_t i = 0; i < SORTIE_BATCHES; i++) {
        double error = blend->errors[i] / cells - other->errors[i] / other_cells;
        variance += error * error;
    }
    int32_t batches = blend->batches < other->batches ? blend->batches : other->batches;
    return (SortieInterval){blend->mean / cells - other->mean / other_cells,
                            batches > 1 ? sortie_student_point(batches - 1) * sqrt(variance) : NAN};
}

SortieInterval sortie_blend_mean(const SortieBlend *blend) {
    static const SortieBlend zero = {.cells = 1, .batches = SORTIE_BATCHES};
    if (blend->cells <= 1) {
        return blend->cells ? (SortieInterval){blend->mean, blend->margin}
                            : (SortieInterval){NAN, NAN};
    }
    return sortie_blend_difference(blend, &zero);
}
