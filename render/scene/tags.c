#include "render/scene/tags.h"

#include "render/label.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CELL = 4, PADDING = 3 };       // points
enum { LINE = 1, TAKEN = UINT8_MAX }; // what a cell holds
enum { NO_ROOM = INT32_MAX };

typedef struct Cells {
    int32_t left, top, right, bottom; // the last two lie outside
} Cells;

bool sortie_tags_open(SortieTags *tags, cairo_t *cr, SortieBox box, double size) {
    *tags = (SortieTags){
        cr,   box,  size, (int32_t)(box.width / CELL) + 1, (int32_t)(box.height / CELL) + 1,
        NULL, false};
    tags->cells = calloc((size_t)tags->columns, (size_t)tags->rows);
    return tags->cells != NULL;
}

void sortie_tags_close(SortieTags *tags) {
    free(tags->cells);
}

static int32_t cell_of(double offset, int32_t count) {
    return offset < 0 ? 0 : offset >= count * CELL ? count : (int32_t)(offset / CELL + 0.5);
}

static Cells cells_under(const SortieTags *tags, SortieBox box) {
    double x = box.x - tags->box.x, y = box.y - tags->box.y;
    return (Cells){cell_of(x, tags->columns), cell_of(y, tags->rows),
                   cell_of(x + box.width, tags->columns), cell_of(y + box.height, tags->rows)};
}

static void take(SortieTags *tags, SortieBox box) {
    Cells cells = cells_under(tags, box);
    for (int32_t row = cells.top; row < cells.bottom; row++) {
        memset(&tags->cells[row * tags->columns + cells.left], TAKEN, cells.right - cells.left);
    }
}

void sortie_tags_avoid_symbol(SortieTags *tags, SortiePixel at, double radius) {
    take(tags, (SortieBox){at.x - radius, at.y - radius, 2 * radius, 2 * radius});
}

void sortie_tags_avoid_line(SortieTags *tags, SortiePixel from, SortiePixel to) {
    int32_t steps = (int32_t)(hypot(to.x - from.x, to.y - from.y) / CELL) + 1;
    for (int32_t step = 0; step <= steps; step++) {
        SortiePixel at = sortie_pixel_between(from, to, (double)step / steps);
        if (sortie_box_holds(tags->box, at)) {
            int32_t row = (int32_t)((at.y - tags->box.y) / CELL);
            tags->cells[row * tags->columns + (int32_t)((at.x - tags->box.x) / CELL)] |= LINE;
        }
    }
}

// How many cells of lines the box would cover.
static int32_t cost_of(const SortieTags *tags, SortieBox box) {
    if (!sortie_box_holds(tags->box, (SortiePixel){box.x, box.y}) ||
        !sortie_box_holds(tags->box, (SortiePixel){box.x + box.width, box.y + box.height})) {
        return NO_ROOM;
    }
    Cells cells = cells_under(tags, box);
    int32_t cost = 0;
    for (int32_t row = cells.top; row < cells.bottom; row++) {
        for (int32_t column = cells.left; column < cells.right; column++) {
            uint8_t cell = tags->cells[row * tags->columns + column];
            if (cell == TAKEN) {
                return NO_ROOM;
            }
            cost += cell;
        }
    }
    return cost;
}

// Gives `box` the best place at this distance from the tag's symbol. With no room it gets the
// favourite one, and the result is false.
static bool find_room(const SortieTags *tags, const SortieTag *tag, double gap, SortieBox *box) {
    static const SortiePixel sides[] = {{0, 1},  {1, 0},  {-1, 0}, {1, 1},
                                        {-1, 1}, {0, -1}, {1, -1}, {-1, -1}};
    int32_t least = NO_ROOM;
    for (int32_t i = 0; i < SORTIE_COUNT(sides) && least > 0; i++) {
        SortiePixel side = {sides[i].x, tag->above ? -sides[i].y : sides[i].y};
        double across = (tag->radius + gap) * (side.y ? 0.4 : 1);
        SortieBox place = *box;
        place.x = tag->at.x + side.x * across + (side.x - 1) * box->width / 2;
        place.y = tag->at.y + side.y * (tag->radius + gap) + (side.y - 1) * box->height / 2;
        int32_t cost = cost_of(tags, place);
        if (cost < least || i == 0) {
            least = cost;
            *box = place;
        }
    }
    return least != NO_ROOM;
}

static SortieFont title_font(const SortieTags *tags, const SortieTag *tag) {
    return (SortieFont){.size = tags->size - tag->plain,
                        .colour = tag->colour,
                        .bold = !tag->plain,
                        .width = tags->size * 12};
}

static SortieFont detail_font(const SortieTags *tags) {
    return (SortieFont){.size = tags->size - 1, .colour = SORTIE_MUTED, .width = tags->size * 16};
}

static void show(SortieTags *tags, const SortieTag *tag, SortieBox box, bool detailed, bool far) {
    cairo_t *cr = tags->cr;
    if (far) {
        SortiePixel end = {fmin(fmax(tag->at.x, box.x), box.x + box.width),
                           fmin(fmax(tag->at.y, box.y), box.y + box.height)};
        double inside = tag->radius / hypot(end.x - tag->at.x, end.y - tag->at.y);
        sortie_path_line(cr, sortie_pixel_between(tag->at, end, inside), end);
        sortie_paint_stroke(cr, tag->colour ? tag->colour : SORTIE_MUTED, 0.8);
    }
    take(tags, box);
    tags->hovered_shown |= tag->hovered;
    cairo_rectangle(cr, round(box.x), round(box.y), round(box.width), round(box.height));
    sortie_paint_colour(cr, SORTIE_PAPER, tag->urgent ? 0.95 : 0.6);
    cairo_fill(cr);
    double line = tags->size + 2;
    // The lines lean toward their symbol.
    SortieFont title = title_font(tags, tag), detail = detail_font(tags);
    title.align = detail.align = box.x >= tag->at.x               ? SORTIE_ALIGN_LEFT
                                 : box.x + box.width <= tag->at.x ? SORTIE_ALIGN_RIGHT
                                                                  : SORTIE_ALIGN_CENTRE;
    SortiePixel pen = {box.x + PADDING + (box.width - 2 * PADDING) * title.align / 2,
                       box.y + line / 2};
    sortie_label(cr, title, pen, tag->title);
    if (detailed) {
        sortie_label(cr, detail, (SortiePixel){pen.x, pen.y + line}, tag->detail);
    }
}

bool sortie_tags_add(SortieTags *tags, const SortieTag *tag) {
    static const double gaps[] = {4, 20, 36};
    const double line = tags->size + 2, padding = 2 * PADDING;
    if (!sortie_box_holds(tags->box, tag->at)) {
        return false;
    }
    SortieBox brief = {0, 0, padding, line};
    brief.width += sortie_label_measure(tags->cr, title_font(tags, tag), tag->title).width;
    SortieBox full = brief;
    if (tag->detail) {
        double width = sortie_label_measure(tags->cr, detail_font(tags), tag->detail).width;
        full = (SortieBox){0, 0, fmax(brief.width, width + padding), 2 * line};
    }

    // Try both lines ever further away, and then the title alone.
    int32_t reach = tag->plain ? 1 : SORTIE_COUNT(gaps);
    for (int detailed = tag->detail != NULL; detailed >= 0; detailed--) {
        for (int32_t i = 0; i < reach; i++) {
            SortieBox box = detailed ? full : brief;
            if (find_room(tags, tag, gaps[i] + 3 * tag->tied, &box)) {
                show(tags, tag, box, detailed, i > 0 || tag->tied);
                return true;
            }
        }
        if (tag->urgent) {
            find_room(tags, tag, gaps[0], &full);
            show(tags, tag, full, detailed, false);
            return true;
        }
    }
    return false;
}
