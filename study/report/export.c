// Streams every cell as CSV or JSON.
#include "study/report/parts.h"
#include "study/results.h"

#include <math.h>
#include <string.h>

typedef struct Export {
    SortieReport *report;
    SortieOutput *output;
    SortieText text, command;
    SortieWriter *json; // NULL for CSV
    bool headed;        // CSV: the names have been written
    int32_t column;
} Export;

// Writes a string if there is one, or else the number; in the heading of a CSV, the name.
static void write_field(Export *export, const char *name, const char *string, double number) {
    if (export->json && string) {
        sortie_write_string(export->json, name, string);
    } else if (export->json) {
        sortie_write_number(export->json, name, number);
    } else {
        sortie_text_append(&export->text, ",", export->column++ > 0);
        if (!export->headed || string) {
            sortie_text_csv(&export->text, export->headed ? string : name);
        } else if (isfinite(number)) {
            sortie_text_number(&export->text, number);
        }
    }
}

static void write_fields(Export *export, sqlite3_stmt *row, const SortieScore *score) {
    export->column = 0;
    // The first column is the cell's id, which depends on the order in which cells were added.
    for (int column = 1; column < sqlite3_column_count(row); column++) {
        const char *name = sqlite3_column_name(row, column);
        bool text = sqlite3_column_type(row, column) == SQLITE_TEXT;
        const char *string = text ? sortie_store_text(&export->report->store, row, column) : NULL;
        if (!name) {
            export->text.failed = true;
            return;
        }
        if (string && (strcmp(name, "command") == 0 || strcmp(name, "view") == 0 ||
                       strcmp(name, "spec") == 0)) {
            sortie_text_clear(&export->command);
            sortie_report_command(export->report, string, &export->command);
            export->text.failed |= export->command.failed;
            string = sortie_text_string(&export->command);
        }
        write_field(export, name, string, text ? NAN : sortie_store_number(row, column));
        if (strcmp(name, "ci95_high") == 0) {
            write_field(export, "rank", NULL, score->rank > 0 ? (double)score->rank : NAN);
            write_field(export, "gap", NULL, score->gap.mean);
            write_field(export, "gap_low", NULL, score->gap.low);
            write_field(export, "gap_high", NULL, score->gap.high);
        }
    }
}

static bool write_row(void *context, sqlite3_stmt *row, const SortieScore *score) {
    Export *export = context;
    if (export->json) {
        sortie_write_object(export->json, NULL, SORTIE_INLINE);
        write_fields(export, row, score);
        sortie_write_end(export->json);
    } else {
        if (!export->headed) {
            write_fields(export, row, score);
            sortie_text_append(&export->text, "\n", 1);
            export->headed = true;
        }
        write_fields(export, row, score);
        sortie_text_append(&export->text, "\n", 1);
    }
    return sortie_output_write(export->output, &export->text, export->report->store.error);
}

static bool finish(Export *export, bool written) {
    written =
        written && sortie_output_write(export->output, &export->text, export->report->store.error);
    sortie_text_free(&export->text);
    sortie_text_free(&export->command);
    return written;
}

bool sortie_report_csv(SortieReport *report, SortieOutput *output) {
    Export export = {.report = report, .output = output};
    return finish(&export, sortie_report_rows(report, write_row, &export));
}

static void write_estimate(SortieWriter *json, const char *name, const char *ends,
                           SortieInterval interval) {
    sortie_write_number(json, name, interval.mean);
    sortie_write_interval(json, ends, interval.low, interval.high);
}

static void write_ranking(SortieReport *report, SortieWriter *json) {
    const SortieRanking *ranking = &report->rankings[0];
    sortie_write_integer(json, "situations_ranked", ranking->situations);
    sortie_write_string(json, "ranking_interval_over", sortie_report_over(report, ranking->over));
    sortie_write_list(json, "ranking", SORTIE_BLOCK);
    for (int32_t i = 0; i < ranking->count; i++) {
        const SortieAverage *average = &ranking->averages[ranking->order[i]];
        sortie_write_object(json, NULL, SORTIE_INLINE);
        sortie_write_string(json, "name", report->contenders[ranking->order[i]].name);
        write_estimate(json, "mean", "ci95", sortie_average_mean(average));
        write_estimate(json, "gap", "gap_ci95",
                       sortie_average_difference(average, &ranking->averages[ranking->order[0]]));
        sortie_write_integer(json, "best_in", report->contenders[ranking->order[i]].wins);
        sortie_write_end(json);
    }
    sortie_write_end(json);
}

bool sortie_report_json(SortieReport *report, SortieOutput *output) {
    Export export = {.report = report, .output = output};
    SortieWriter json = {.text = &export.text};
    export.json = &json;
    sortie_write_object(&json, NULL, SORTIE_BLOCK);
    sortie_write_string(&json, "name", report->name);
    sortie_write_string(&json, "version", report->version);
    sortie_write_integer(&json, "seed", report->seed);
    sortie_write_integer(&json, "cells", report->cell_count);
    sortie_write_integer(&json, "done", report->finished);
    sortie_write_integer(&json, "failed", report->failed);
    write_ranking(report, &json);
    sortie_write_list(&json, "rows", SORTIE_BLOCK);
    bool written = sortie_report_rows(report, write_row, &export);
    sortie_write_end(&json);
    sortie_write_end(&json);
    return finish(&export, written);
}
