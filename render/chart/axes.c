#include "render/chart/parts.h"

#include <math.h>

enum { TICK = 4 };

SortieBox sortie_axis_title_room(SortieBox *box, SortieSide side, const char *title) {
    return sortie_box_cut(box, side, title ? SORTIE_CHART_LINE + 3 : 0);
}

void sortie_axis_title(cairo_t *cr, SortieBox room, SortieBox plot, const char *title,
                       bool upright) {
    if (!title) {
        return;
    }
    cairo_save(cr);
    cairo_translate(cr, sortie_box_centre(upright ? room : plot).x,
                    sortie_box_centre(upright ? plot : room).y);
    cairo_rotate(cr, upright ? -M_PI / 2 : 0);
    double length = upright ? room.height : plot.width;
    sortie_label(cr, sortie_chart_font(SORTIE_ALIGN_CENTRE, length), (SortiePixel){0, 0}, title);
    cairo_restore(cr);
}

static void rule(cairo_t *cr, SortiePixel from, SortiePixel to, SortieColour colour) {
    sortie_path_line(cr, from, to);
    sortie_paint_stroke(cr, colour, colour == SORTIE_RULE ? 0.6 : 1);
}

void sortie_axis_below(cairo_t *cr, const SortieScale *scale, SortieBox plot) {
    double bottom = plot.y + plot.height;
    for (int32_t i = 0; i < scale->tick_count; i++) {
        double x = sortie_scale_place(scale, scale->ticks[i]);
        rule(cr, (SortiePixel){x, plot.y}, (SortiePixel){x, bottom}, SORTIE_RULE);
        rule(cr, (SortiePixel){x, bottom}, (SortiePixel){x, bottom + TICK}, SORTIE_MUTED);
        sortie_label(cr, sortie_chart_font(SORTIE_ALIGN_CENTRE, 0), (SortiePixel){x, bottom + 13},
                     scale->labels[i].text);
    }
    rule(cr, (SortiePixel){plot.x, bottom}, (SortiePixel){plot.x + plot.width, bottom},
         SORTIE_MUTED);
}

void sortie_axis_left(cairo_t *cr, const SortieScale *scale, SortieBox plot) {
    for (int32_t i = 0; i < scale->tick_count; i++) {
        double y = sortie_scale_place(scale, scale->ticks[i]);
        rule(cr, (SortiePixel){plot.x, y}, (SortiePixel){plot.x + plot.width, y}, SORTIE_RULE);
        rule(cr, (SortiePixel){plot.x - TICK, y}, (SortiePixel){plot.x, y}, SORTIE_MUTED);
        sortie_label(cr, sortie_chart_font(SORTIE_ALIGN_RIGHT, 0), (SortiePixel){plot.x - 7, y},
                     scale->labels[i].text);
    }
    rule(cr, (SortiePixel){plot.x, plot.y}, (SortiePixel){plot.x, plot.y + plot.height},
         SORTIE_MUTED);
}

double sortie_name_width(cairo_t *cr, const char *name) {
    return name ? sortie_label_measure(cr, sortie_chart_font(SORTIE_ALIGN_LEFT, 0), name).width : 0;
}

double sortie_axis_width(cairo_t *cr, const SortieScale *scale) {
    double widest = 0;
    for (int32_t i = 0; i < scale->tick_count; i++) {
        widest = fmax(widest, sortie_name_width(cr, scale->labels[i].text));
    }
    return widest + 10;
}

void sortie_names_below(cairo_t *cr, const char *const *names, int32_t count, SortieBox plot) {
    double widest = 0;
    for (int32_t i = 0; i < count; i++) {
        widest = fmax(widest, sortie_name_width(cr, names[i]));
    }
    double step = plot.width / count;
    int32_t stride = (int32_t)ceil(fmin(widest + 6, 56) / fmax(step, 1e-3));
    SortieFont font = sortie_chart_font(SORTIE_ALIGN_CENTRE, stride * step - 4);
    font.lines = 2;
    for (int32_t i = 0; i < count; i += stride) {
        SortiePixel at = {plot.x + (i + 0.5) * step, plot.y + plot.height + 13};
        sortie_label(cr, font, at, names[i] ? names[i] : "");
    }
}
