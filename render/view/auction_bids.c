// An auction's bids: as a table of what each UAV believes, and beside the targets on the map.
#include "render/view/auction.h"

#include <string.h>

enum { ROW = 22, COLUMN = 72, NAMES = 120, MOST_CHIPS = 2 };

static void draw_bid(cairo_t *cr, SortieBox box, int32_t uav, double bid, bool strong) {
    SortieColour colour = sortie_uav_colour(uav);
    sortie_paint_box(cr, box, 4, strong ? colour : sortie_tint(colour, 0.18));
    SortieFont font = {
        11, strong ? SORTIE_PAPER : SORTIE_INK, false, SORTIE_ALIGN_CENTRE, box.width - 2, 1};
    sortie_labelf(cr, font, sortie_box_centre(box), "#%d: %s", uav + 1, sortie_figure(bid).text);
}

static void draw_column(const SortieViewer *viewer, cairo_t *cr, SortieBox column, int32_t target) {
    const ViewSlide *slide = viewer->auction->slide;
    bool disputed = view_auction_disputed(viewer, target);
    SortieFont font = {
        12, disputed ? SORTIE_RED : SORTIE_INK, true, SORTIE_ALIGN_CENTRE, column.width - 4, 1};
    sortie_labelf(cr, font, sortie_box_centre(sortie_box_cut(&column, SORTIE_TOP, ROW)), "%s%s",
                  viewer->mission->targets[target].id, disputed ? " ≠" : "");
    for (int32_t uav = viewer->first_line; uav < viewer->model->agents && column.height >= ROW;
         uav++) {
        if (!view_auction_includes(viewer, uav)) {
            continue;
        }
        const SortieCbbaBidder *now = &slide->round.bidders[uav];
        const SortieCbbaBidder *old = slide->before ? &slide->before->round.bidders[uav] : now;
        SortieBox cell = sortie_box_inset(sortie_box_cut(&column, SORTIE_TOP, ROW), 2);
        if (now->winners[target] == 0) {
            sortie_paint_box(cr, cell, 4, SORTIE_PANEL);
        } else {
            draw_bid(cr, cell, now->winners[target] - 1, now->bids[target],
                     now->winners[target] != old->winners[target] ||
                         now->bids[target] != old->bids[target]);
        }
    }
}

void view_draw_bids(SortieViewer *viewer, cairo_t *cr, SortieBox *page) {
    const SortieMission *mission = viewer->mission;
    int32_t bidders = 0;
    for (int32_t uav = 0; uav < mission->uav_count; uav++) {
        bidders += view_auction_includes(viewer, uav);
    }
    double rows = fmax(1, fmin(bidders, floor(page->height * 0.3 / ROW) - 2));
    SortieBox box = viewer->frame.timeline =
        sortie_box_cut(page, SORTIE_BOTTOM, (rows + 2) * ROW + 12);
    sortie_paint_pane(cr, box, SORTIE_PAPER, SORTIE_TOP);
    if (!viewer->auction->slide) {
        return;
    }
    box = (SortieBox){box.x + 14, box.y + 6, box.width - 28, box.height - 12};

    // A column for each target that draws a bid; the wheel scrolls them sideways.

    int32_t sought = 0;
    double least = COLUMN;
    for (int32_t target = 0; target < mission->target_count; target++) {
        if (viewer->auction->sought[target]) {
            sought++;
            least = fmax(least, 8 * (double)strlen(mission->targets[target].id) + 8);
        }
    }
    double column = fmin(fmax(floor((box.width - NAMES) / fmax(sought, 1)), least), 120);
    int32_t hidden = (int32_t)fmax(0, sought - floor((box.width - NAMES) / column));
    viewer->first_row = (int32_t)fmax(0, fmin(viewer->first_row, hidden));
    SortieBox top = sortie_box_cut(&box, SORTIE_TOP, ROW);
    sortie_label_flow(cr, (SortieFont){.size = 12, .colour = SORTIE_MUTED}, &top, "%s%s",
                      box.width > 660 ? "Who each UAV believes is winning, and with what bid. "
                                        "Dark: just changed. ≠: they disagree."
                                      : "Who each UAV believes is winning.",
                      hidden > 0 ? " Scroll for more." : "");

    SortieBox names = sortie_box_cut(&box, SORTIE_LEFT, NAMES);
    sortie_box_cut(&names, SORTIE_TOP, ROW);
    for (int32_t uav = viewer->first_line; uav < mission->uav_count && names.height >= ROW; uav++) {
        if (view_auction_includes(viewer, uav)) {
            SortieFont font = {12, sortie_uav_colour(uav), true, SORTIE_ALIGN_LEFT, NAMES - 6, 1};
            SortieBox row = sortie_box_cut(&names, SORTIE_TOP, ROW);
            sortie_labelf(cr, font, (SortiePixel){row.x, row.y + ROW / 2.0}, "#%d %s", uav + 1,
                          mission->uavs[uav].id);
        }
    }
    int32_t skipped = 0;
    for (int32_t target = 0; target < mission->target_count && box.width >= column; target++) {
        if (viewer->auction->sought[target] && skipped++ >= viewer->first_row) {
            draw_column(viewer, cr, sortie_box_cut(&box, SORTIE_LEFT, column), target);
        }
    }
}

// The entry of the UAV's bundle, or of what it has just released, that is for the target; or -1.
static int32_t entry_for(const SortieCbbaRound *round, int32_t uav, int32_t target) {
    const SortieCbbaBidder *bidder = &round->bidders[uav];
    for (int32_t i = 0; i < bidder->route.count + (round->messages ? bidder->released : 0); i++) {
        if (bidder->bundle[i].target == target) {
            return i;
        }
    }
    return -1;
}

// Stacks the claims that stand, or those just released, which are struck out.
static void stack_chips(const SortieViewer *viewer, cairo_t *cr, int32_t target, bool held,
                        SortieBox *chip, int32_t *room) {
    const SortieCbbaRound *round = &viewer->auction->slide->round;
    for (int32_t uav = 0; *room > 0 && uav < viewer->model->agents; uav++) {
        int32_t entry = entry_for(round, uav, target);
        if (entry < 0 || (entry < round->bidders[uav].route.count) != held) {
            continue;
        }
        draw_bid(cr, *chip, uav, round->bidders[uav].bundle[entry].bid, held);
        if (!held) {
            sortie_paint_box(cr, (SortieBox){chip->x + 3, chip->y + 8, chip->width - 6, 1}, 0,
                             SORTIE_RED);
        }
        chip->y -= chip->height + 1;
        --*room;
    }
}

void view_mark_auction(SortieViewer *viewer, cairo_t *cr, const SortiePlacement *placement) {
    if (!viewer->auction->slide || placement->crowded) {
        return;
    }
    for (int32_t target = 0; target < viewer->mission->target_count; target++) {
        const SortieMark *mark = &placement->targets[target];
        SortieBox chip = {round(mark->at.x - 31), round(mark->at.y - mark->radius - 19), 62, 16};
        int32_t room = sortie_placement_shows(placement, mark->at) ? MOST_CHIPS : 0;
        stack_chips(viewer, cr, target, true, &chip, &room);
        stack_chips(viewer, cr, target, false, &chip, &room);
    }
}
