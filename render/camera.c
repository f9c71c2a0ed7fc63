#include "render/camera.h"

static const double least_scale = 1e-12, greatest_scale = 1e12;

SortieCamera sortie_camera_fit(SortieBox box, SortiePoint low, SortiePoint high) {
    double across = fmax(1, box.width - 2 * fmin(90, box.width * 0.12));
    double down = fmax(1, box.height - 2 * fmin(56, box.height * 0.12));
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
