// The help, and the list of planners.
#include "render/view/inside.h"

static SortieBox open_dialog(SortieViewer *viewer, cairo_t *cr, SortieBox page, const char *title,
                             double width, double height) {
    sortie_hotspot_add(&viewer->frame.hotspots, page, (SortieAction){VIEW_DISMISS, 0});
    SortieBox box = sortie_dialog(cr, page, width, height + 34);
    SortieBox heading = sortie_box_cut(&box, SORTIE_TOP, 34);
    sortie_label_flow(cr, (SortieFont){.size = 18, .bold = true}, &heading, "%s", title);
    return box;
}

static void draw_help(SortieViewer *viewer, cairo_t *cr, SortieBox page) {
    const char *about =
        "UAVs leave their base, engage targets for their rewards, and try to come home. The "
        "return is the rewards won, less fuel and lost UAVs. Save the scenario's file and it is "
        "loaded again.";
    int32_t count = 0;
    for (const ViewBinding *binding = view_bindings; binding->key || binding->help; binding++) {
        count += binding->help != NULL;
    }
    SortieBox box = open_dialog(viewer, cr, page, "Help", 540, 66 + count * 24);
    if (viewer->mission && box.height > 66 + count * 18) {
        SortieBox top = sortie_box_cut(&box, SORTIE_TOP, 66);
        sortie_label_flow(cr, (SortieFont){.colour = SORTIE_MUTED, .lines = 3}, &top, "%s", about);
    }
    double line = fmin(24, box.height / count);
    for (const ViewBinding *binding = view_bindings; binding->key || binding->help; binding++) {
        if (binding->help) {
            SortieBox row = sortie_box_cut(&box, SORTIE_TOP, line);
            SortiePixel pen = {row.x + 150, row.y + line / 2};
            sortie_help_line(cr, pen, binding->keys, binding->help);
        }
    }
}

static void draw_planners(SortieViewer *viewer, cairo_t *cr, SortieBox page) {
    SortieBox box = open_dialog(viewer, cr, page, "Fly this episode with another planner", 760,
                                viewer->choice_count * 36);
    double line = fmin(36, box.height / viewer->choice_count);
    for (int32_t i = 0; i < viewer->choice_count; i++) {
        ViewChoice choice = viewer->choices[i];
        SortieBox row = sortie_box_cut(&box, SORTIE_TOP, line);
        row.height -= 6;
        SortieBox number = sortie_box_cut(&row, SORTIE_LEFT, 22);
        if (i < 9) {
            sortie_labelf(cr, (SortieFont){.bold = true},
                          (SortiePixel){number.x, row.y + row.height / 2}, "%d", i + 1);
        }
        bool current = choice.spec == viewer->flier.spec;
        sortie_button(cr, &viewer->frame.hotspots, &row, SORTIE_LEFT,
                      (SortieButton){choice.spec, {VIEW_CHOOSE, i}, current, 130});
        sortie_label(cr, (SortieFont){.colour = SORTIE_MUTED, .width = row.width - 6},
                     (SortiePixel){row.x + 6, row.y + row.height / 2}, choice.summary);
    }
}

void view_draw_dialog(SortieViewer *viewer, cairo_t *cr, SortieBox page) {
    if (viewer->dialog == VIEW_HELP_DIALOG) {
        draw_help(viewer, cr, page);
    } else if (viewer->dialog == VIEW_PLANNER_DIALOG) {
        draw_planners(viewer, cr, page);
    }
}
