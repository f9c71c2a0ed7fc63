#include "render/window/window.h"

#include "render/window/input.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const double frame_seconds = 1.0 / 60;
static const double longest_sleep = 0.25; // so that Ctrl-C is noticed

struct SortieWindow {
    SDL_Window *window;
    SDL_Renderer *renderer;
    SDL_Texture *texture;
    cairo_t *cr;       // draws on an image of the texture's size
    int width, height; // in pixels
    double scale;      // SDL's window units per point
    SortieBox page;
    SortieInput input;
    SortieText title;
    SortieFrameTimes frames;
};

static bool sdl_failed(SortieError *error) {
    return sortie_fail(error, SORTIE_FAILED, "cannot show the window: %s", SDL_GetError());
}

static bool on_x11(void) {
    return strcmp(SDL_GetCurrentVideoDriver(), "x11") == 0;
}

// With no display, SDL falls back on a driver that shows nothing.
static bool start_video(SortieError *error) {
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
    SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    const char *driver = SDL_Init(SDL_INIT_VIDEO) == 0 ? SDL_GetCurrentVideoDriver() : NULL;
    if (!driver || strcmp(driver, "offscreen") == 0 || strcmp(driver, "dummy") == 0) {
        return sortie_fail(error, SORTIE_FAILED,
                           "there is no display to open a window on; for a picture, use "
                           "`sortie draw FILE --out map.png`");
    }
    if (on_x11()) {
        // Copying finished pixels needs no OpenGL, which is slow to start and over a network.
        SDL_SetHint(SDL_HINT_RENDER_DRIVER, "software");
        SDL_SetHint(SDL_HINT_FRAMEBUFFER_ACCELERATION, "0");
    }
    return true;
}

// Other systems give a dense display's window more pixels by themselves; X11 only tells its DPI.
static double display_scale(void) {
    float dpi = 0;
    if (!on_x11() || SDL_GetDisplayDPI(0, NULL, &dpi, NULL) != 0) {
        return 1;
    }
    return fmin(fmax(floor(dpi / 48.0 + 0.25) / 2, 1), 3);
}

SortieWindow *sortie_window_open(int32_t width, int32_t height, double scale, SortieError *error) {
    SortieWindow *window = sortie_alloc(1, sizeof *window, error);
    if (!window || !start_video(error)) {
        sortie_window_close(window);
        return NULL;
    }
    window->scale = scale > 0 ? scale : display_scale();
    SDL_Rect room = {0, 0, INT16_MAX, INT16_MAX};
    SDL_GetDisplayUsableBounds(0, &room);
    window->window = SDL_CreateWindow("Sortie", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED,
                                      (int)fmin(width * window->scale, room.w),
                                      (int)fmin(height * window->scale, room.h),
                                      SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
    window->renderer = window->window ? SDL_CreateRenderer(window->window, -1, 0) : NULL;
    if (!window->renderer) {
        sdl_failed(error);
        sortie_window_close(window);
        return NULL;
    }
    SDL_SetWindowMinimumSize(window->window, 640, 480);
    SDL_StartTextInput();
    return window;
}

static void drop_canvas(SortieWindow *window) {
    if (window->texture) {
        SDL_DestroyTexture(window->texture);
    }
    cairo_destroy(window->cr);
    window->texture = NULL;
    window->cr = NULL;
}

void sortie_window_close(SortieWindow *window) {
    if (!window) {
        return;
    }
    drop_canvas(window);
    if (window->renderer) {
        SDL_DestroyRenderer(window->renderer);
    }
    // On X11, SDL wakes itself through a second connection. If such a message is still on its way
    // when the window is destroyed, Xlib ends the program; so there the window is only hidden.
    if (window->window && on_x11()) {
        SDL_HideWindow(window->window);
    } else {
        SDL_Quit();
    }
    sortie_text_free(&window->title);
    free(window);
}

// Keeps the image and the texture at the window's size.
static bool fit_canvas(SortieWindow *window, SortieError *error) {
    int width = 0, height = 0, units_across = 0, units_down = 0;
    SDL_GetRendererOutputSize(window->renderer, &width, &height);
    SDL_GetWindowSize(window->window, &units_across, &units_down);
    window->page = (SortieBox){0, 0, units_across / window->scale, units_down / window->scale};
    if (!window->cr || width != window->width || height != window->height) {
        drop_canvas(window);
        window->width = width;
        window->height = height;
        cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height);
        window->cr = cairo_create(image);
        cairo_surface_destroy(image);
        window->texture = SDL_CreateTexture(window->renderer, SDL_PIXELFORMAT_RGB888,
                                            SDL_TEXTUREACCESS_STREAMING, width, height);
    }
    return window->texture || sdl_failed(error);
}

static void show_title(SortieWindow *window, const SortieScreen *screen) {
    sortie_text_clear(&window->title);
    screen->title(screen, &window->title);
    // A file's name may not be UTF-8, and SDL drops a title that is not.
    char *title = g_utf8_make_valid(sortie_text_string(&window->title), -1);
    if (strcmp(title, SDL_GetWindowTitle(window->window)) != 0) {
        SDL_SetWindowTitle(window->window, title);
    }
    g_free(title);
}

static double cpu_seconds(void) {
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

static bool show_frame(SortieWindow *window, SortieScreen *screen, SortieError *error) {
    double start = sortie_seconds(), used = cpu_seconds();
    if (!fit_canvas(window, error)) {
        return false;
    }
    cairo_t *cr = window->cr;
    screen->changed = false;
    cairo_save(cr);
    cairo_scale(cr, window->width / window->page.width, window->width / window->page.width);
    bool drawn = screen->draw(screen, cr, window->page);
    cairo_restore(cr);
    if (!drawn || cairo_status(cr) != CAIRO_STATUS_SUCCESS) {
        return sortie_fail(error, SORTIE_FAILED, "cannot draw the window: %s",
                           drawn ? cairo_status_to_string(cairo_status(cr)) : "out of memory");
    }
    cairo_surface_t *image = cairo_get_target(cr);
    cairo_surface_flush(image);
    if (SDL_UpdateTexture(window->texture, NULL, cairo_image_surface_get_data(image),
                          cairo_image_surface_get_stride(image)) != 0 ||
        SDL_RenderCopy(window->renderer, window->texture, NULL, NULL) != 0) {
        return sdl_failed(error);
    }
    SDL_RenderPresent(window->renderer);
    show_title(window, screen);

    double seconds = sortie_seconds() - start;
    window->frames.count++;
    window->frames.seconds += seconds;
    window->frames.cpu_seconds += cpu_seconds() - used;
    window->frames.longest = fmax(window->frames.longest, seconds);
    return true;
}

// Sleeps until input comes or the time is up, and hands over all that has come.
static void take_input(SortieWindow *window, SortieScreen *screen, double seconds) {
    SDL_Event event;
    bool more = SDL_WaitEventTimeout(&event, (int)ceil(fmax(seconds, 0) * 1000));
    while (more) {
        screen->changed |= event.type == SDL_WINDOWEVENT;
        if (sortie_input_from_sdl(&event, window->scale, &window->input)) {
            screen->input(screen, &window->input);
            // The next click must land on what this input has put on the screen.
            if (screen->changed && window->input.type == SORTIE_INPUT_RELEASE) {
                return;
            }
        }
        more = !screen->done && SDL_PollEvent(&event);
    }
}

bool sortie_window_run(SortieWindow *window, SortieScreen *screen, const SortieControl *control,
                       SortieError *error) {
    screen->done = false;
    screen->changed = true;
    while (!screen->done) {
        double now = sortie_seconds();
        double pause = fmin(fmax(screen->update(screen, now), frame_seconds), longest_sleep);
        if (!sortie_control_continue(control, NULL, 0, 0, error) ||
            (screen->changed && !show_frame(window, screen, error))) {
            return false;
        }
        if (!screen->done) {
            take_input(window, screen, now + pause - sortie_seconds());
        }
    }
    return true;
}

SortieFrameTimes sortie_window_frames(const SortieWindow *window) {
    return window->frames;
}
