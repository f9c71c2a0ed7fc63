#include "render/window/input.h"

// 0 for a key that arrives as text, or not at all.
static int32_t key_of(SDL_Keycode code, bool control) {
    static const struct {
        SDL_Keycode code;
        int32_t key;
    } keys[] = {
        {SDLK_ESCAPE, SORTIE_KEY_ESCAPE},
        {SDLK_RETURN, SORTIE_KEY_ENTER},
        {SDLK_KP_ENTER, SORTIE_KEY_ENTER},
        {SDLK_TAB, SORTIE_KEY_TAB},
        {SDLK_BACKSPACE, SORTIE_KEY_BACKSPACE},
        {SDLK_DELETE, SORTIE_KEY_DELETE},
        {SDLK_LEFT, SORTIE_KEY_LEFT},
        {SDLK_RIGHT, SORTIE_KEY_RIGHT},
        {SDLK_UP, SORTIE_KEY_UP},
        {SDLK_DOWN, SORTIE_KEY_DOWN},
        {SDLK_HOME, SORTIE_KEY_HOME},
        {SDLK_END, SORTIE_KEY_END},
        {SDLK_PAGEUP, SORTIE_KEY_PAGE_UP},
        {SDLK_PAGEDOWN, SORTIE_KEY_PAGE_DOWN},
    };
    for (int32_t i = 0; i < SORTIE_COUNT(keys); i++) {
        if (keys[i].code == code) {
            return keys[i].key;
        }
    }
    return control && code > ' ' && code <= '~' ? code : 0;
}

bool sortie_input_from_sdl(const SDL_Event *event, double scale, SortieInput *input) {
    *input = (SortieInput){.at = input->at, .shift = input->shift, .control = input->control};
    switch (event->type) {
    case SDL_KEYDOWN:
    case SDL_KEYUP:
        input->type = SORTIE_INPUT_KEY;
        input->shift = event->key.keysym.mod & KMOD_SHIFT;
        // Some keyboards report AltGr, which types characters, as Ctrl and Alt.
        input->control =
            (event->key.keysym.mod & (KMOD_CTRL | KMOD_GUI)) && !(event->key.keysym.mod & KMOD_ALT);
        input->key = key_of(event->key.keysym.sym, input->control);
        return event->type == SDL_KEYDOWN && input->key != 0;
    case SDL_TEXTINPUT:
        input->type = SORTIE_INPUT_TEXT;
        SDL_strlcpy(input->text, event->text.text, sizeof input->text);
        return !input->control;
    case SDL_MOUSEBUTTONDOWN:
    case SDL_MOUSEBUTTONUP:
        input->type =
            event->type == SDL_MOUSEBUTTONDOWN ? SORTIE_INPUT_PRESS : SORTIE_INPUT_RELEASE;
        input->at = (SortiePixel){event->button.x / scale, event->button.y / scale};
        input->button = event->button.button;
        return true;
    case SDL_MOUSEMOTION:
        input->type = SORTIE_INPUT_MOVE;
        input->at = (SortiePixel){event->motion.x / scale, event->motion.y / scale};
        return true;
    case SDL_MOUSEWHEEL:
        input->type = SORTIE_INPUT_WHEEL;
        input->wheel = event->wheel.y;
        return true;
    case SDL_QUIT:
        input->type = SORTIE_INPUT_CLOSE;
        return true;
    default:
        return false;
    }
}
