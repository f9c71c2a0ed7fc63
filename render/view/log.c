// The panel's list of the events so far, newest first.
#include "render/scene/phrases.h"
#include "render/view/internal.h"

enum { LINE = 19 };

static void draw_line(SortieViewer *viewer, cairo_t *cr, SortieBox row, const SortieEvent *event,
                      const SortieSentence *sentence, bool dated) {
    SortieThing thing = sortie_thing_of(event->entity), partner = sortie_thing_of(event->partner);
    SortieThing selected = viewer->selected;
    if (selected.type != SORTIE_THING_NONE &&
        (sortie_thing_is(selected, thing.type, thing.index) ||
         sortie_thing_is(selected, partner.type, partner.index))) {
        sortie_paint_box(cr, row, 0, sortie_tint(SORTIE_YELLOW, 0.3));
    }
    sortie_hotspot_add(&viewer->frame.hotspots, row, view_selecting(thing));
    double middle = row.y + LINE / 2.0;
    SortieFont font = {.size = 12, .colour = SORTIE_MUTED, .align = SORTIE_ALIGN_RIGHT};
    sortie_box_cut(&row, SORTIE_LEFT, 14 + 8 * ceil(log10(view_span(viewer) + 1)));
    if (dated) {
        sortie_labelf(cr, font, (SortiePixel){row.x - 12, middle}, "%d", event->tick);
    }
    font = (SortieFont){.colour = sentence->colour, .bold = true, .align = SORTIE_ALIGN_RIGHT};
    if (event->reward != 0) {
        SortieBox taken =
            sortie_labelf(cr, font, (SortiePixel){row.x + row.width, middle}, "%s%s",
                          event->reward > 0 ? "+" : "−", sortie_figure(fabs(event->reward)).text);
        row.width -= taken.width + 8;
    }
    // Each id is cut short by itself, so that the verb always shows.
    const char *const words[] = {sentence->subject, sentence->verb, sentence->object};
    double verb = sortie_label_measure(cr, (SortieFont){0}, sentence->verb).width + 10;
    double each = fmax(20, floor((row.width - verb) / (sentence->object[0] ? 2 : 1)));
    for (int32_t i = 0; i < SORTIE_COUNT(words); i++) {
        font = (SortieFont){.colour = i == 1 ? sentence->colour : SORTIE_INK,
                            .width = i == 1 ? 0 : each};
        row.x += sortie_label(cr, font, (SortiePixel){row.x, middle}, words[i]).width + 5;
    }
}

void view_draw_log(SortieViewer *viewer, cairo_t *cr, SortieBox box) {
    if (!viewer->mission || box.height < 30 + LINE) {
        return;
    }
    sortie_heading(cr, &box, "Events");
    viewer->frame.log = box;
    const SortieEvent *events = viewer->flight.events;
    int32_t count = sortie_recording_events_by(&viewer->flight, view_tick(viewer));
    int32_t lines = 0, shown = 0, dated = -1;
    for (int32_t i = count - 1; i >= 0 && box.height >= LINE; i--) {
        SortieSentence sentence;
        if (sortie_phrase_event(viewer->model, &events[i], &sentence) &&
            lines++ >= viewer->first_line) {
            draw_line(viewer, cr, sortie_box_cut(&box, SORTIE_TOP, LINE), &events[i], &sentence,
                      events[i].tick != dated);
            dated = events[i].tick;
            shown++;
        }
    }
    int32_t first_line = (int32_t)fmax(0, lines - shown - floor(box.height / LINE));
    viewer->screen.changed |= first_line < viewer->first_line;
    viewer->first_line = first_line;
    if (count == 0) {
        sortie_label_flow(cr, (SortieFont){.colour = SORTIE_MUTED, .lines = 3}, &box,
                          "Nothing yet. Click a UAV, a target or a site to see inside it.");
    }
}
