#include "render/chart/parts.h"

#include <math.h>

enum { SAMPLE_WIDTH = 22, GAP = 16 };

SortieColour sortie_series_colour(int32_t series) {
    static const SortieColour colours[] = {SORTIE_BLUE,   SORTIE_ORANGE, SORTIE_GREEN, SORTIE_RED,
                                           SORTIE_PURPLE, SORTIE_SKY,    SORTIE_INK};
    return colours[series % SORTIE_COUNT(colours)];
}

// Five shapes against seven colours: no pair repeats among 35 series.
void sortie_series_mark(cairo_t *cr, int32_t series, SortiePixel at, double radius) {
    static const struct {
        int32_t corners;
        double turn, size;
    } shapes[] = {{24, 0, 1}, {4, 0.125, 1.25}, {3, 0.75, 1.4}, {4, 0, 1.3}, {3, 0.25, 1.4}};
    int32_t shape = series % SORTIE_COUNT(shapes);
    cairo_new_path(cr);
    for (int32_t corner = 0; corner < shapes[shape].corners; corner++) {
        double angle = 2 * M_PI * (shapes[shape].turn + (double)corner / shapes[shape].corners);
        double reach = radius * shapes[shape].size;
        cairo_line_to(cr, at.x + reach * cos(angle), at.y + reach * sin(angle));
    }
    cairo_close_path(cr);
    sortie_paint_fill(cr, sortie_series_colour(series));
}

void sortie_reference_line(cairo_t *cr, int32_t reference, SortiePixel from, SortiePixel to) {
    static const double dashes[][4] = {{7, 4, 7, 4}, {1.5, 3, 1.5, 3}, {8, 3, 1.5, 3}};
    cairo_save(cr);
    cairo_set_dash(cr, dashes[reference % SORTIE_COUNT(dashes)], 4, 0);
    cairo_set_line_cap(cr, CAIRO_LINE_CAP_BUTT);
    sortie_path_line(cr, from, to);
    sortie_paint_stroke(cr, reference / SORTIE_COUNT(dashes) % 2 ? SORTIE_GREY : SORTIE_INK, 1.2);
    cairo_restore(cr);
}

typedef struct Legend {
    cairo_t *cr;
    SortieBox *box;
    SortieBox line; // what is left of the one being filled
    double least_height;
} Legend;

// Writes a name and gives the middle of its sample. False if it has no name or no room.
static bool add_entry(Legend *legend, const char *name, SortiePixel *sample) {
    if (!name) {
        return false;
    }
    double width = SAMPLE_WIDTH + 5 + sortie_name_width(legend->cr, name);
    if (width > legend->line.width) {
        if (legend->box->height < legend->least_height) {
            return false;
        }
        legend->line = sortie_box_cut(legend->box, SORTIE_TOP, SORTIE_CHART_LINE);
    }
    SortieBox entry = sortie_box_cut(&legend->line, SORTIE_LEFT, width + GAP);
    *sample = sortie_box_centre(sortie_box_cut(&entry, SORTIE_LEFT, SAMPLE_WIDTH));
    sortie_label(legend->cr, sortie_chart_font(SORTIE_ALIGN_LEFT, fmax(entry.width - 4, 1)),
                 (SortiePixel){entry.x + 5, sample->y}, name);
    return true;
}

static SortiePixel beside(SortiePixel middle, double side) {
    return (SortiePixel){middle.x + side * SAMPLE_WIDTH / 2, middle.y};
}

void sortie_chart_legend(cairo_t *cr, const SortieChart *chart, SortieBox *box) {
    Legend legend = {cr, box, .least_height = box->height / 2};
    SortiePixel at;
    for (int32_t i = 0; i < chart->series_count; i++) {
        if (add_entry(&legend, chart->series[i].name, &at)) {
            sortie_path_line(cr, beside(at, -1), beside(at, 1));
            sortie_paint_stroke(cr, sortie_series_colour(i), 1.8);
            sortie_series_mark(cr, i, at, 3.2);
        }
    }
    for (int32_t i = 0; i < 2; i++) {
        if (add_entry(&legend, i ? chart->high_name : chart->low_name, &at)) {
            sortie_paint_box(cr, (SortieBox){at.x - 9, at.y - 5, 18, 10}, 0,
                             sortie_series_colour(i));
        }
    }
    for (int32_t i = 0; i < chart->reference_count; i++) {
        if (isfinite(chart->references[i].value) &&
            add_entry(&legend, chart->references[i].name, &at)) {
            sortie_reference_line(cr, i, beside(at, -1), beside(at, 1));
        }
    }
    sortie_box_cut(box, SORTIE_TOP, 8);
}
