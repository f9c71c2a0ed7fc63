// Lays out the window, and draws its two bars of buttons and the messages over the map.
#include "render/view/auction.h"

#include <inttypes.h>
#include <stdio.h>

enum { BAR_HEIGHT = 44 };

// Paints a bar's ground, and returns the row for its buttons.
static SortieBox bar(cairo_t *cr, SortieBox *box, SortieSide side) {
    SortieBox strip = sortie_box_cut(box, side, BAR_HEIGHT);
    sortie_paint_box(cr, strip, 0, SORTIE_PANEL);
    double edge = side == SORTIE_TOP ? strip.y + strip.height - 1 : strip.y;
    sortie_paint_box(cr, (SortieBox){strip.x, edge, strip.width, 1}, 0, SORTIE_RULE);
    return sortie_box_inset(strip, 8);
}

static void draw_top_bar(SortieViewer *viewer, cairo_t *cr, SortieBox row) {
    static const char *const roles[] = {"Planner", "Learner", "Replay", "Planner"};
    SortieHotspots *hotspots = &viewer->frame.hotspots;
    char flier[256];
    snprintf(flier, sizeof flier, "%s: %s  ▾", roles[viewer->flier.mode], viewer->flier.spec);
    const SortieButton buttons[] = {
        {.text = "? Help", .action = {VIEW_HELP, 0}},
        {.text = "Fit", .action = {VIEW_FIT, 0}},
        {.text = "Auction", .action = {VIEW_AUCTION, 0}, .lit = viewer->auction != NULL},
        {.text = "Next episode", .action = {VIEW_EPISODE, 1}},
        {.text = flier, .action = {VIEW_PLANNERS, 0}},
    };
    for (int32_t i = 0; i < SORTIE_COUNT(buttons); i++) {
        if (viewer->mission || buttons[i].action.command != VIEW_AUCTION) {
            sortie_button(cr, hotspots, &row, SORTIE_RIGHT, buttons[i]);
        }
    }
    SortiePixel pen = {row.x + 6, row.y + row.height / 2};
    SortieFont name = {.size = 18, .bold = true, .width = fmax(1, row.width - 12)};
    pen.x += sortie_label(cr, name, pen, view_name(viewer)).width + 14;
    SortieFont rest = {.size = 14, .colour = SORTIE_MUTED, .width = row.x + row.width - pen.x};
    if (rest.width > 90) {
        sortie_labelf(cr, rest, pen, "episode %" PRId64 "%s",
                      viewer->news.episode < 0 ? 0 : viewer->news.episode,
                      viewer->options.guest ? " · Esc goes back" : "");
    }
}

static void status_text(const SortieViewer *viewer, const SortieScene *scene, SortieText *text) {
    SortieProgress progress = viewer->news.progress;
    if (view_waits(viewer)) {
        sortie_text_printf(text, "%s is thinking…", viewer->flier.spec);
        if (progress.unit[0]) {
            sortie_text_printf(text, " %.0f %s", progress.done, progress.unit);
        }
    } else if (viewer->auction) {
        sortie_text_printf(text, "Step goes through the auction; Play leaves it");
    } else if (sortie_clock(scene->state)->over && !viewer->playback.playing) {
        sortie_text_printf(text, "The episode is over; N flies the next");
    }
}

static void draw_transport(SortieViewer *viewer, cairo_t *cr, const SortieScene *scene,
                           SortieBox row) {
    SortieHotspots *hotspots = &viewer->frame.hotspots;
    const SortieButton buttons[] = {
        {.text = "Start", .action = {VIEW_SEEK, 0}},
        {.text = "Back", .action = {VIEW_STEP, -1}},
        {viewer->playback.playing ? "Pause" : "Play", {VIEW_PLAY, 0}, true, 68},
        {.text = "Step", .action = {VIEW_STEP, 1}},
    };
    for (int32_t i = 0; i < SORTIE_COUNT(buttons); i++) {
        sortie_button(cr, hotspots, &row, SORTIE_LEFT, buttons[i]);
    }
    sortie_box_cut(&row, SORTIE_LEFT, 8);
    sortie_button(cr, hotspots, &row, SORTIE_LEFT,
                  (SortieButton){"−", {VIEW_SPEED, -1}, false, 28});
    double speed = viewer->playback.speed;
    SortieBox gap = sortie_box_cut(&row, SORTIE_LEFT, 44);
    sortie_labelf(cr, (SortieFont){.align = SORTIE_ALIGN_CENTRE},
                  (SortiePixel){gap.x + 19, gap.y + gap.height / 2}, "%s%.0f×",
                  speed < 1 ? "1/" : "", speed < 1 ? 1 / speed : speed);
    sortie_button(cr, hotspots, &row, SORTIE_LEFT, (SortieButton){"+", {VIEW_SPEED, 1}, false, 28});

    SortieText status = {0};
    status_text(viewer, scene, &status);
    SortieFont font = {.colour = SORTIE_MUTED, .align = SORTIE_ALIGN_RIGHT, .width = row.width - 8};
    if (font.width > 60) {
        sortie_label(cr, font, (SortiePixel){row.x + row.width - 4, row.y + row.height / 2},
                     sortie_text_string(&status));
    }
    sortie_text_free(&status);
}

static void draw_messages(const SortieViewer *viewer, cairo_t *cr, SortieBox map) {
    if (viewer->broken.count > 0) {
        sortie_banner(cr, &map, SORTIE_RED,
                      "The file as saved has errors, so this is the last good version.");
        sortie_banner(cr, &map, SORTIE_RED, sortie_error_text(&viewer->broken));
    }
    if (viewer->failure.count > 0) {
        sortie_banner(cr, &map, SORTIE_RED, sortie_error_text(&viewer->failure));
    }
    if (viewer->notice.length > 0) {
        sortie_banner(cr, &map, SORTIE_BLUE, sortie_text_string(&viewer->notice));
    }
}

SortieScene view_scene(SortieViewer *viewer) {
    const SortiePlayback *playback = &viewer->playback;
    // However fast it plays, an event stays on the map for long enough to be seen.
    double linger = playback->playing ? fmax(1, 0.7 * playback->pace * playback->speed) : 1;
    SortieScene scene =
        sortie_recording_scene(&viewer->flight, playback->time, (int32_t)fmin(linger, 1e9));
    scene.selected = viewer->selected;
    if (view_asked_uav(viewer) >= 0 && scene.selected.type == SORTIE_THING_NONE) {
        scene.selected = (SortieThing){SORTIE_THING_UAV, view_asked_uav(viewer)};
    }
    if (viewer->auction) {
        scene.plan = view_auction_plan(viewer);
        scene.event_count = 0;
    }
    return scene;
}

static bool draw_map(SortieViewer *viewer, cairo_t *cr, const SortieScene *scene, SortieBox box) {
    sortie_scene_legend(cr, viewer->model, &box);
    if (!viewer->camera_moved) {
        viewer->camera = sortie_scene_fit(viewer->model, box);
    }
    viewer->camera.box = box;
    bool drawn = sortie_scene_draw(cr, scene, &viewer->camera);
    if (drawn && (viewer->auction || view_asked_uav(viewer) >= 0)) {
        SortiePlacement placement;
        drawn = sortie_placement_make(&placement, scene, &viewer->camera);
        sortie_paint_within(cr, box);
        if (drawn) {
            (viewer->auction ? view_mark_auction : view_mark_orders)(viewer, cr, &placement);
        }
        cairo_restore(cr);
        sortie_placement_free(&placement);
    }
    draw_messages(viewer, cr, box);
    return drawn;
}

static void draw_panel(SortieViewer *viewer, cairo_t *cr, const SortieScene *scene, SortieBox box) {
    sortie_paint_within(cr, box);
    sortie_paint_box(cr, box, 0, SORTIE_PAPER);
    sortie_paint_box(cr, (SortieBox){box.x, box.y, 1, box.height}, 0, SORTIE_RULE);
    box = (SortieBox){box.x + 16, box.y + 10, box.width - 30, box.height - 14};
    viewer->frame.log = viewer->frame.orders = (SortieBox){0};
    if (viewer->auction) {
        view_draw_auction(viewer, cr, box);
    } else {
        view_draw_status(viewer, cr, scene, &box);
        view_draw_curve(viewer, cr, &box);
        view_draw_orders(viewer, cr, &box);
        view_draw_selected(viewer, cr, scene, &box);
        view_draw_log(viewer, cr, box);
    }
    cairo_restore(cr);
}

bool view_draw(SortieScreen *screen, cairo_t *cr, SortieBox page) {
    SortieViewer *viewer = (SortieViewer *)screen;
    ViewFrame *frame = &viewer->frame;
    cairo_matrix_t matrix;
    cairo_get_matrix(cr, &matrix);
    frame->scale = matrix.xx;
    frame->page = page;
    frame->hotspots.count = 0;

    SortieScene scene = view_scene(viewer);
    SortieBox box = {0, 0, ceil(page.width), ceil(page.height)};
    draw_top_bar(viewer, cr, bar(cr, &box, SORTIE_TOP));
    double panel = round(fmin(fmax(page.width * 0.29, 250), 420));
    draw_panel(viewer, cr, &scene, sortie_box_cut(&box, SORTIE_RIGHT, panel));
    if (viewer->auction) {
        view_draw_bids(viewer, cr, &box);
    } else {
        view_draw_timeline(viewer, cr, &scene, &box);
    }
    draw_transport(viewer, cr, &scene, bar(cr, &box, SORTIE_BOTTOM));
    bool drawn = draw_map(viewer, cr, &scene, box);
    view_draw_dialog(viewer, cr, page);
    return drawn;
}
