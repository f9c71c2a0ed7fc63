// Adds outcomes to the cells in a store.
#include "study/learn.h"
#include "study/results.h"
#include "study/sweep/ledger.h"
#include "study/sweep/schema.h"

#include <stdlib.h>
#include <string.h>

#define SAVE_SECONDS 1.0
enum { MOST_ROW_FIGURES = 64 };

typedef struct SortieLedgerRoom {
    SortieSample sample;
    SortieSummary scratch;
    SortieText bytes;
} Room;

static void add_total(SortieStore *store, int64_t id, const char *name, const char *kind,
                      int64_t total) {
    int64_t figure =
        sortie_store_do(store, "SELECT id FROM figure_names WHERE name = ?", "s", name);
    if (figure == 0) {
        sortie_store_do(store, "INSERT INTO figure_names (name, kind) VALUES (?, ?)", "ss", name,
                        kind);
        figure = sqlite3_last_insert_rowid(store->db);
        if (strcmp(kind, "grouped") != 0) {
            sortie_store_renew_results(store);
        }
    }
    sortie_store_do(store,
                    "INSERT INTO totals VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET total = total + "
                    "excluded.total",
                    "iii", id, figure, total);
}

static void load_sample(SortieLedger *ledger, const SortieStanding *standing) {
    Room *room = ledger->room;
    sortie_sample_start(&room->sample, 0);
    if (standing->summed == 0) {
        return;
    }
    sqlite3_stmt *row =
        sortie_store_ask(ledger->store, "SELECT sample FROM cells WHERE id = ?", "i", standing->id);
    SortieBytes bytes = {0};
    if (sortie_store_next(ledger->store, row)) {
        bytes.at = sqlite3_column_blob(row, 0);
        bytes.left = (size_t)sqlite3_column_bytes(row, 0);
    }
    sortie_sample_unpack(&room->sample, &bytes, &room->scratch);
    if (bytes.damaged || room->sample.summary.returns.count != standing->summed) {
        sortie_store_damaged(ledger->store);
    }
    sqlite3_reset(row);
}

static void save_sample(SortieLedger *ledger, const SortieOutcome *outcome, const char *planner,
                        int64_t episodes) {
    Room *room = ledger->room;
    SortieStanding *standing = &ledger->standings[outcome->task.cell];
    const SortieSummary *summary = &room->sample.summary;
    double shares[SORTIE_QUANTILES];
    sortie_histogram_quantiles(&summary->histogram, sortie_quantile_shares, SORTIE_QUANTILES,
                               shares);
    sortie_text_clear(&room->bytes);
    sortie_sample_pack(&room->sample, &room->bytes);
    standing->summed = summary->returns.count;
    _Static_assert(SORTIE_QUANTILES == 7, "the table has a column for each quantile");
    sortie_store_do(
        ledger->store,
        "UPDATE cells SET planner = coalesce(?, planner), done = ?, episodes = episodes + ?, "
        "mean = ?, stderr = ?, margin = ?, min = ?, p01 = ?, p05 = ?, p25 = ?, p50 = ?, p75 = ?, "
        "p95 = ?, p99 = ?, max = ?, worst_episode = ?, ticks = ?, decisions = ?, fingerprint = ?, "
        "seconds = seconds + ?, sample = ? WHERE id = ?",
        "siiddddddddddddiiiidbi", planner, standing->summed, episodes,
        sortie_moments_mean(&summary->returns), sortie_moments_stderr(&summary->returns),
        sortie_moments_margin(&summary->returns), summary->worst, shares[0], shares[1], shares[2],
        shares[3], shares[4], shares[5], shares[6], summary->best, summary->worst_episode,
        summary->ticks, summary->decisions, (int64_t)summary->fingerprint,
        outcome->setup_seconds + outcome->seconds, &room->bytes, standing->id);
}

static void record_run(SortieLedger *ledger, const SortieOutcome *outcome) {
    SortieStore *store = ledger->store;
    const SortieStanding *standing = &ledger->standings[outcome->task.cell];
    int64_t id = standing->id;
    int64_t run = outcome->task.first;
    SortieLearned learned;
    memcpy(&learned, outcome->body, sizeof learned);
    const SortieCurvePoint *last = &learned.curve[learned.point_count - 1];
    for (const SortieCurvePoint *point = learned.curve; point <= last; point++) {
        sortie_store_do(store, "INSERT INTO curves VALUES (?, ?, ?, ?, ?, ?)", "iiiddi", id,
                        point->step, run, point->mean, point->standard_error, point->uavs_lost);
    }
    sortie_store_do(store, "INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?)", "iiddiiii", id, run,
                    last->mean, last->standard_error, learned.episodes, learned.uavs_lost,
                    learned.overrides, learned.states);
    add_total(store, id, "training_uavs_lost", "total", learned.uavs_lost);
    add_total(store, id, "overrides", "total", learned.overrides);
    load_sample(ledger, standing);
    sortie_sample_add_run(&ledger->room->sample, last->mean);
    save_sample(ledger, outcome, NULL, learned.episodes);
    if (run == 0) {
        // As in `learn`, a lone run keeps its error over episodes.
        sortie_store_do(store, "UPDATE cells SET stderr = ?, margin = ? WHERE id = ?", "ddi",
                        last->standard_error, SORTIE_NORMAL_POINT * last->standard_error, id);
    }
}

// The table of episodes gains a column for each figure that it has not met.
static sqlite3_stmt *prepare_rows(SortieStore *store, const char *const *names, int64_t count) {
    SortieText sql = {0};
    for (int64_t i = 0; i < count; i++) {
        if (!sortie_store_do(store,
                             "SELECT 1 FROM pragma_table_info('episodes') WHERE name = ? COLLATE "
                             "NOCASE",
                             "s", names[i])) {
            sortie_text_printf(&sql, "ALTER TABLE episodes ADD COLUMN ");
            sortie_store_name(&sql, names[i]);
            sortie_text_printf(&sql, " INTEGER");
            sortie_store_script(store, &sql);
        }
    }
    sortie_text_printf(&sql, "INSERT INTO episodes (cell, episode, return, ticks");
    for (int64_t i = 0; i < count; i++) {
        sortie_text_printf(&sql, ", ");
        sortie_store_name(&sql, names[i]);
    }
    sortie_text_printf(&sql, ") VALUES (?, ?, ?, ?");
    for (int64_t i = 0; i < count; i++) {
        sortie_text_printf(&sql, ", ?");
    }
    sortie_text_printf(&sql, ")");
    if (sql.failed) {
        sortie_store_out_of_memory(store);
    }
    sqlite3_stmt *insert = sortie_store_ask(store, sql.data, "");
    sortie_text_free(&sql);
    return insert;
}

static void record_rows(SortieLedger *ledger, const SortieOutcome *outcome, SortieBytes *bytes,
                        const char *const *names, int64_t count) {
    SortieStore *store = ledger->store;
    int64_t id = ledger->standings[outcome->task.cell].id;
    int64_t end = outcome->task.first + outcome->done;
    int64_t before[MOST_ROW_FIGURES] = {0};
    sqlite3_stmt *insert = prepare_rows(store, names, count);
    for (int64_t episode = outcome->task.first; episode < end && !store->failed; episode++) {
        sqlite3_bind_int64(insert, 1, id);
        sqlite3_bind_int64(insert, 2, episode);
        sqlite3_bind_double(insert, 3, sortie_unpack_number(bytes));
        sqlite3_bind_int64(insert, 4, sortie_unpack_integer(bytes));
        for (int i = 0; i < count; i++) {
            int64_t total = sortie_unpack_integer(bytes);
            sqlite3_bind_int64(insert, 5 + i, total - before[i]);
            before[i] = total;
        }
        sortie_store_next(store, insert);
        sqlite3_reset(insert);
    }
    sortie_store_do(store, "UPDATE cells SET rows = ? WHERE id = ?", "ii", end, id);
}

static void record_episodes(SortieLedger *ledger, const SortieOutcome *outcome) {
    const SortieStanding *standing = &ledger->standings[outcome->task.cell];
    bool only_rows = outcome->task.first < standing->summed;
    SortieBytes bytes = {outcome->body, outcome->length, false};
    const char *planner = sortie_unpack_string(&bytes);
    int64_t figures = sortie_unpack_count(&bytes, INT32_MAX);
    int64_t ungrouped = sortie_unpack_count(&bytes, MOST_ROW_FIGURES);
    const char *names[MOST_ROW_FIGURES] = {0};
    for (int64_t i = 0; i < figures; i++) {
        const char *name = sortie_unpack_string(&bytes);
        int64_t total = sortie_unpack_integer(&bytes);
        if (i < ungrouped) {
            names[i] = name;
        }
        if (!only_rows) {
            add_total(ledger->store, standing->id, name, i < ungrouped ? "mean" : "grouped", total);
        }
    }
    load_sample(ledger, standing);
    sortie_sample_unpack(&ledger->room->sample, &bytes, &ledger->room->scratch);
    if (!only_rows) {
        bool named = sortie_grid_contender(ledger->grid, outcome->task.cell)->name != NULL;
        save_sample(ledger, outcome, named ? NULL : planner, outcome->done);
    }
    if (ledger->grid->rows) {
        record_rows(ledger, outcome, &bytes, names, ungrouped);
    }
    if (bytes.damaged) {
        sortie_store_damaged(ledger->store);
    }
}

static void record_next(SortieLedger *ledger, const SortieOutcome *outcome) {
    int64_t cell = outcome->task.cell;
    SortieStanding *standing = &ledger->standings[cell];
    int64_t wanted = sortie_grid_wanted(ledger->grid, cell);
    int64_t units = outcome->done;
    if (outcome->status != SORTIE_OK && outcome->status != SORTIE_INTERRUPTED) {
        sortie_store_do(ledger->store, "UPDATE cells SET failure = ?, failed_at = ? WHERE id = ?",
                        "sii", outcome->body, outcome->task.first + outcome->done, standing->id);
        units = wanted - standing->next;
    } else if (units > 0) {
        sortie_grid_contender(ledger->grid, cell)->learns ? record_run(ledger, outcome)
                                                          : record_episodes(ledger, outcome);
    }
    standing->next += units;
    ledger->cells_done += (double)units / (double)wanted;
    ledger->unsaved = true;
}

bool sortie_ledger_record(SortieLedger *ledger, SortieOutcome *outcome) {
    int64_t cell = outcome->task.cell;
    const SortieStanding *standing = &ledger->standings[cell];
    outcome->next = ledger->early;
    ledger->early = outcome;
    ledger->room = ledger->room ? ledger->room : calloc(1, sizeof *ledger->room);
    if (!ledger->room) {
        return sortie_store_out_of_memory(ledger->store);
    }
    // What lies before the next unit can only be work past a failure.
    for (SortieOutcome **link = &ledger->early; (outcome = *link);) {
        if (outcome->task.cell != cell || outcome->task.first > standing->next) {
            link = &outcome->next;
            continue;
        }
        if (outcome->task.first == standing->next) {
            record_next(ledger, outcome);
        }
        *link = outcome->next;
        free(outcome);
        link = &ledger->early;
    }
    return !ledger->store->failed;
}

bool sortie_ledger_tend(SortieLedger *ledger) {
    SortieStore *store = ledger->store;
    if (ledger->unsaved && sortie_seconds() - ledger->saved_at > SAVE_SECONDS) {
        sortie_store_commit(store, false);
        ledger->unsaved = store->hurried;
        ledger->saved_at = sortie_seconds();
    }
    return !store->failed &&
           sortie_control_continue(&store->control, "cells", ledger->cells_done,
                                   (double)ledger->grid->cell_count, store->error);
}

void sortie_ledger_close(SortieLedger *ledger) {
    while (ledger->early) {
        SortieOutcome *outcome = ledger->early;
        ledger->early = outcome->next;
        free(outcome);
    }
    if (ledger->room) {
        sortie_text_free(&ledger->room->bytes);
    }
    free(ledger->room);
    free(ledger->standings);
}
