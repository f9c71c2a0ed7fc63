#include "render/camera.h"

static const double least_scale = 1e-12, greatest_scale = 1e12;

SortieCamera sortie_camera_fit(SortieBox box, SortiePoint low, SortiePoint high, double margin) {
    double across = fmax(1, box.width - 2 * fmin(1.6 * margin, box.width * 0.12));
    double down = fmax(1, box.height - 2 * fmin(margin, box.height * 0.1));
    double crowding = fmax((high.x - low.x) / across, (high.y - low.y) / down);
    double scale = crowding > 0 ? fmin(1 / crowding, greatest_scale) : 100;
    return (SortieCamera){box, {(low.x + high.x) / 2, (low.y + high.y) / 2}, scale};
}

void sortie_camera_pan(SortieCamera *camera, double right, double down) {
    camera->centre.x -= right / camera->scale;
    camera->centre.y += down / camera->scale;
}

void sortie_camera_zoom(SortieCamera *camera, SortiePixel pivot, double factor) {
    SortiePoint held = sortie_camera_point(camera, pivot);
    camera->scale = fmin(fmax(camera->scale * factor, least_scale), greatest_scale);
    SortiePixel moved = sortie_camera_pixel(camera, held);
    sortie_camera_pan(camera, pivot.x - moved.x, pivot.y - moved.y);
}

// Narrows the shares of a line to where one coordinate lies from `low` to `high`.
static void narrow(double start, double end, double low, double high, double *enter,
                   double *leave) {
    if (start == end) {
        *leave = start < low || start > high ? -1 : *leave;
        return;
    }
    double first = (low - start) / (end - start), second = (high - start) / (end - start);
    *enter = fmax(*enter, fmin(first, second));
    *leave = fmin(*leave, fmax(first, second));
}

bool sortie_camera_clip(const SortieCamera *camera, SortiePixel *from, SortiePixel *to) {
    SortieBox box = sortie_box_inset(camera->box, -20);
    if (sortie_box_holds(box, *from) && sortie_box_holds(box, *to)) {
        return true;
    }
    double enter = 0, leave = 1;
    narrow(from->x, to->x, box.x, box.x + box.width, &enter, &leave);
    narrow(from->y, to->y, box.y, box.y + box.height, &enter, &leave);
    SortiePixel start = *from;
    *from = sortie_pixel_between(start, *to, enter);
    *to = sortie_pixel_between(start, *to, leave);
    return enter <= leave;
}

bool sortie_path_range(cairo_t *cr, const SortieCamera *camera, SortiePixel centre, double radius) {
    SortieBox box = camera->box;
    SortiePixel middle = sortie_box_centre(box);
    double view = hypot(box.width, box.height) / 2 + 4;
    double apart = hypot(centre.x - middle.x, centre.y - middle.y);
    if (apart > radius + view) {
        return false;
    }
    if (radius > apart + view) {
        sortie_path_circle(cr, middle, view);
    } else if (radius < 4 * view) {
        sortie_path_circle(cr, centre, radius);
    } else {
        // Only a nearly straight piece of the rim is in view.
        enum { PIECES = 64 };
        double toward = atan2(middle.y - centre.y, middle.x - centre.x), span = 2 * view / radius;
        for (int piece = 0; piece <= PIECES; piece++) {
            double angle = toward + span * (2.0 * piece / PIECES - 1);
            cairo_line_to(cr, centre.x + radius * cos(angle), centre.y + radius * sin(angle));
        }
        cairo_line_to(cr, middle.x - 4 * view * cos(toward), middle.y - 4 * view * sin(toward));
        cairo_close_path(cr);
    }
    return true;
}
