// Goes through the cells in order, a situation at a time.
#include "study/report/parts.h"

#include <math.h>
#include <stdlib.h>

static void read_score(SortieStore *store, sqlite3_stmt *row, SortieScore *score) {
    score->id = sqlite3_column_int64(row, 0);
    score->average.cells = 0;
    int64_t done = sqlite3_column_int64(row, 1);
    if (done == 0) {
        return;
    }
    double sums[SORTIE_BATCHES];
    SortieBytes bytes = {.at = sqlite3_column_blob(row, 4)};
    bytes.left = (size_t)sqlite3_column_bytes(row, 4);
    SortieInterval mean = {sortie_store_number(row, 2), sortie_store_number(row, 3)};
    if (sortie_sample_batches(&bytes, sums) != done || bytes.damaged || !isfinite(mean.value)) {
        sortie_store_damaged(store);
        return;
    }
    sortie_average_start(&score->average, mean, done, sums);
    if (sqlite3_column_type(row, 5) != SQLITE_NULL) {
        sortie_average_losses(&score->average, sqlite3_column_double(row, 5), (double)done);
    }
}

static void read_levels(SortieReport *report, sqlite3_stmt *cell, SortieScore *score) {
    for (int32_t i = 1; i < report->factor_count; i++) {
        score->levels[i] = (int16_t)report->factors[i].absent;
    }
    score->levels[0] = (int16_t)sortie_factor_level(report, &report->factors[0], cell, 6);
    sqlite3_stmt *row = sortie_store_ask(
        &report->store, "SELECT axis + 1, value FROM settings WHERE cell = ?", "i", score->id);
    while (sortie_store_next(&report->store, row)) {
        int64_t factor = sqlite3_column_int64(row, 0);
        if (factor > 0 && factor < report->factor_count) {
            score->levels[factor] =
                (int16_t)sortie_factor_level(report, &report->factors[factor], row, 1);
        }
    }
}

static int best_first(const void *first, const void *second) {
    const SortieScore *one = *(const SortieScore *const *)first;
    const SortieScore *other = *(const SortieScore *const *)second;
    int order =
        (one->average.mean < other->average.mean) - (one->average.mean > other->average.mean);
    return order ? order : (one > other) - (one < other);
}

static void rank(SortieScore *scores, int32_t count, SortieScore **order) {
    int32_t ranked = 0;
    for (SortieScore *score = scores; score < scores + count; score++) {
        score->rank = 0;
        score->gap = (SortieInterval){NAN, NAN};
        if (score->average.cells > 0) {
            order[ranked++] = score;
        }
    }
    qsort(order, (size_t)ranked, sizeof(SortieScore *), best_first);
    for (int32_t i = 0; i < ranked; i++) {
        bool tied = i > 0 && order[i]->average.mean == order[i - 1]->average.mean;
        order[i]->rank = tied ? order[i - 1]->rank : i + 1;
        order[i]->gap = sortie_average_difference(&order[i]->average, &order[0]->average);
    }
}

bool sortie_report_situations(SortieReport *report, bool with_levels, SortieSituationVisitor *visit,
                              void *context) {
    SortieStore *store = &report->store;
    int32_t count = report->contender_count;
    SortieScore *scores = calloc((size_t)count, sizeof *scores);
    SortieScore **order = calloc((size_t)count, sizeof(SortieScore *));
    bool going = (scores && order) || sortie_store_out_of_memory(store);
    sqlite3_stmt *row = sortie_store_ask(
        store,
        "SELECT c.id, iif(failure IS NULL, done, 0), mean, margin, sample, (SELECT total FROM "
        "totals WHERE cell = c.id AND figure = (SELECT id FROM figure_names WHERE name = "
        "'any_loss')), s.name FROM cells AS c CROSS JOIN scenarios AS s ON s.id = scenario WHERE "
        "position NOT NULL ORDER BY position",
        "");
    for (int64_t cell = 0; scores && order && going && sortie_store_next(store, row); cell++) {
        read_score(store, row, &scores[cell % count]);
        if (with_levels) {
            read_levels(report, row, &scores[cell % count]);
        }
        if (cell % count == count - 1 && !store->failed) {
            rank(scores, count, order);
            going = visit(context, scores);
            store->failed |= !sortie_control_continue(&store->control, "cells read", (double)cell,
                                                      (double)report->cell_count, store->error);
        }
    }
    sqlite3_reset(row);
    free(scores);
    free(order);
    return going && !store->failed;
}

typedef struct Rows {
    SortieReport *report;
    sqlite3_stmt *row;
    SortieRowVisitor *visit;
    void *context;
} Rows;

static bool visit_rows(void *context, const SortieScore *scores) {
    const Rows *rows = context;
    bool going = true;
    for (int32_t i = 0; i < rows->report->contender_count && going; i++) {
        going = sortie_store_next(&rows->report->store, rows->row) &&
                rows->visit(rows->context, rows->row, &scores[i]);
    }
    return going;
}

bool sortie_report_rows(SortieReport *report, SortieRowVisitor *visit, void *context) {
    SortieText sql = {0};
    sortie_store_results(&report->store, true, &sql);
    if (sql.failed) {
        sortie_store_out_of_memory(&report->store);
    }
    Rows rows = {report, sortie_store_ask(&report->store, sql.data, ""), visit, context};
    sortie_text_free(&sql);
    bool walked = sortie_report_situations(report, false, visit_rows, &rows);
    sqlite3_reset(rows.row);
    return walked;
}
