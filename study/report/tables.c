// Writes a report's tables as text, for the terminal and the page alike.
#include "study/report/parts.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_RANKED = 50, MOST_SPECS = 50, MOST_FAILURES = 50, FIRST_AXIS_COLUMN = 2 };

static void add_field(SortieReport *report, SortieReportTable *table, const char *string) {
    if (!sortie_strings_add(&table->cells, string, &report->arena)) {
        sortie_store_out_of_memory(&report->store);
    }
}

static void add_heading(SortieReport *report, SortieReportTable *table, const char *string,
                        char align) {
    table->align[table->columns++] = align;
    add_field(report, table, string);
}

// The margin gets two digits, and the value as many decimals.
static const char *format_interval(SortieReport *report, SortieInterval interval) {
    double margin = sortie_interval_margin(interval);
    if (isnan(interval.mean)) {
        return "";
    }
    if (!(margin > 1e-9 * fabs(interval.mean))) {
        return sortie_report_printf(report, "%.6g", interval.mean);
    }
    int decimals = (int)fmin(fmax(1 - floor(log10(margin)), 0), 15);
    if (interval.high - interval.low < 1.9 * margin) {
        return sortie_report_printf(report, "%.*f (%.*f to %.*f)", decimals, interval.mean,
                                    decimals, interval.low, decimals, interval.high);
    }
    return sortie_report_printf(report, "%.*f ± %.*f", decimals, interval.mean, decimals, margin);
}

static const char *format_loss(SortieReport *report, const SortieAverage *average) {
    if (average->cells == 0 || average->loss_cells == 0) {
        return "";
    }
    return sortie_report_printf(report, "%.2f%%",
                                100 * average->loss / (double)average->loss_cells);
}

static void write_ranking(SortieReport *report, const SortieRanking *ranking,
                          SortieReportTable *table) {
    table->title = ranking->scenario
                       ? sortie_report_printf(report, "Ranking on %s", ranking->scenario)
                       : "Ranking";
    table->note = sortie_report_printf(
        report,
        "Means over %" PRId64 " situation%s, with 95%% intervals over %s. Gaps are paired.%s",
        ranking->situations, ranking->situations == 1 ? "" : "s",
        sortie_report_over(report, ranking->over),
        ranking->count > MOST_RANKED ? " Only the best are listed." : "");
    static const char *const headings[] = {"rank",        "planner",  "mean return", "gap to best",
                                           "gap to next", "any loss", "best in"};
    for (int32_t i = 0; i < SORTIE_COUNT(headings) - (ranking->scenario != NULL); i++) {
        add_heading(report, table, headings[i], i == 1 ? 'l' : 'r');
    }
    const SortieAverage *best = &ranking->averages[ranking->order[0]];
    for (int32_t i = 0, rank = 1; i < ranking->count && i < MOST_RANKED; i++) {
        const SortieReportContender *contender = &report->contenders[ranking->order[i]];
        const SortieAverage *average = &ranking->averages[ranking->order[i]];
        rank =
            i > 0 && average->mean < ranking->averages[ranking->order[i - 1]].mean ? i + 1 : rank;
        add_field(report, table, sortie_report_printf(report, "%d", rank));
        add_field(report, table, contender->name);
        add_field(report, table, format_interval(report, sortie_average_mean(average)));
        add_field(report, table,
                  i ? format_interval(report, sortie_average_difference(average, best)) : "");
        const SortieAverage *next =
            i + 1 < ranking->count ? &ranking->averages[ranking->order[i + 1]] : NULL;
        add_field(report, table,
                  next ? format_interval(report, sortie_average_difference(average, next)) : "");
        add_field(report, table, format_loss(report, average));
        if (!ranking->scenario) {
            add_field(report, table, sortie_report_printf(report, "%" PRId64, contender->wins));
        }
    }
}

// An option is left out, as it shows in the planner's name.
static bool has_column(const SortieFactor *factor) {
    return factor->axis < 0 ? factor->varies : !factor->of_contender;
}

static const char *field(SortieReport *report, sqlite3_stmt *row, const char *name) {
    for (int column = 0; column < sqlite3_column_count(row); column++) {
        const char *found = sqlite3_column_name(row, column);
        if (found && strcmp(found, name) == 0) {
            return sortie_store_text(&report->store, row, column);
        }
    }
    return "";
}

static const char *format_command(SortieReport *report, const char *command) {
    SortieText text = {0};
    sortie_report_command(report, command, &text);
    const char *string = sortie_report_printf(report, "%s", sortie_text_string(&text));
    if (text.failed) {
        sortie_store_out_of_memory(&report->store);
    }
    sortie_text_free(&text);
    return string;
}

static const char *format_amount(SortieReport *report, sqlite3_stmt *row) {
    const char *status = field(report, row, "status");
    const char *runs = field(report, row, "runs");
    if (strcmp(status, "failed") == 0 || strcmp(status, "waiting") == 0) {
        return sortie_report_printf(report, "%s", status);
    }
    const char *so_far = strcmp(status, "done") == 0 ? "" : " so far";
    if (!*runs) {
        return sortie_report_printf(report, "%s%s", field(report, row, "episodes"), so_far);
    }
    return sortie_report_printf(report, "%s run%s%s", runs, strcmp(runs, "1") ? "s" : "", so_far);
}

typedef struct Listing {
    SortieReport *report;
    int64_t room;
    unsigned over;
} Listing;

static bool list_cell(void *context, sqlite3_stmt *row, const SortieScore *score) {
    Listing *listing = context;
    SortieReport *report = listing->report;
    SortieReportTable *table = &report->cells;
    for (int32_t i = 0; i < report->factor_count; i++) {
        int column = FIRST_AXIS_COLUMN + (int)report->factors[i].axis;
        if (has_column(&report->factors[i])) {
            add_field(report, table,
                      sqlite3_column_type(row, column) == SQLITE_FLOAT
                          ? sortie_report_printf(report, "%.6g", sqlite3_column_double(row, column))
                          : sortie_report_printf(report, "%s",
                                                 sortie_store_text(&report->store, row, column)));
        }
    }
    add_field(report, table, sortie_report_printf(report, "%s", field(report, row, "planner")));
    add_field(report, table, format_amount(report, row));
    add_field(report, table, format_interval(report, sortie_average_mean(&score->average)));
    if (report->contender_count > 1) {
        add_field(report, table, score->rank == 1 ? "best" : format_interval(report, score->gap));
    }
    add_field(report, table, format_loss(report, &score->average));
    add_field(report, table, format_command(report, field(report, row, "view")));
    listing->over |= score->average.cells > 0 ? score->average.over : 0;
    return --listing->room > 0;
}

static void write_cells(SortieReport *report, int64_t most_rows) {
    SortieReportTable *table = &report->cells;
    table->title = "Cells";
    for (int32_t i = 0; i < report->factor_count; i++) {
        if (has_column(&report->factors[i])) {
            add_heading(report, table, report->factors[i].name,
                        report->factors[i].numeric ? 'r' : 'l');
        }
    }
    add_heading(report, table, "planner", 'l');
    add_heading(report, table, "episodes", 'r');
    add_heading(report, table, "mean return", 'r');
    if (report->contender_count > 1) {
        add_heading(report, table, "gap to best", 'r');
    }
    add_heading(report, table, "any loss", 'r');
    add_heading(report, table, "to watch its worst episode", 'c');
    Listing listing = {report, most_rows, 0};
    sortie_report_rows(report, list_cell, &listing);
    table->note = sortie_report_printf(
        report, "95%% intervals over %s.",
        sortie_report_over(report, listing.over ? listing.over : SORTIE_OVER_EPISODES));
    if (report->cell_count > most_rows) {
        table->note = sortie_report_printf(
            report, "The first %" PRId64 " of %" PRId64 "; --csv has them all. %s", most_rows,
            report->cell_count, table->note);
    }
}

// A default can depend on the scenario, so one planner may have several.
static void write_specs(SortieReport *report) {
    SortieReportTable *table = &report->specs;
    table->title = "Specs";
    sqlite3_stmt *row = sortie_store_ask(&report->store,
                                         "SELECT planner, spec FROM cells WHERE position NOT NULL "
                                         "AND spec NOT NULL AND failure IS NULL GROUP BY "
                                         "planner, spec ORDER BY min(position) LIMIT ?",
                                         "i", (int64_t)MOST_SPECS + 1);
    for (int32_t count = 0; sortie_store_next(&report->store, row); count++) {
        if (count == 0) {
            add_heading(report, table, "planner", 'l');
            add_heading(report, table, "with every default filled in", 'c');
        }
        if (count == MOST_SPECS) {
            table->note = "The first few; --csv has them all.";
        } else {
            add_field(
                report, table,
                sortie_report_printf(report, "%s", sortie_store_text(&report->store, row, 0)));
            add_field(report, table,
                      format_command(report, sortie_store_text(&report->store, row, 1)));
        }
    }
}

static void write_failures(SortieReport *report) {
    SortieReportTable *table = &report->failures;
    table->title = "Failures";
    table->note = report->failed > MOST_FAILURES ? "The first few; --csv has them all." : NULL;
    add_heading(report, table, "reason", 'l');
    add_heading(report, table, "to repeat it", 'c');
    sqlite3_stmt *row = sortie_store_ask(
        &report->store, "SELECT failure, command FROM results WHERE failure NOT NULL LIMIT ?", "i",
        (int64_t)MOST_FAILURES);
    while (sortie_store_next(&report->store, row)) {
        add_field(report, table,
                  sortie_report_printf(report, "%s", sortie_store_text(&report->store, row, 0)));
        add_field(report, table, format_command(report, sortie_store_text(&report->store, row, 1)));
    }
}

void sortie_report_write_tables(SortieReport *report, int64_t most_rows) {
    for (int32_t i = 0; i < report->ranking_count; i++) {
        if (report->rankings[i].count > 1) {
            write_ranking(report, &report->rankings[i], &report->ranking_tables[i]);
        }
    }
    write_cells(report, most_rows);
    write_specs(report);
    if (report->failed > 0) {
        write_failures(report);
    }
}
