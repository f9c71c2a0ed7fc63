#include "render/ui/keys.h"

#include <ctype.h>

int32_t sortie_input_key(const SortieInput *input) {
    if (input->type != SORTIE_INPUT_TEXT) {
        return input->key | (input->control ? SORTIE_CONTROL : 0);
    }
    return input->text[1] ? 0 : tolower((unsigned char)input->text[0]);
}

SortieAction sortie_bound_action(const SortieBinding *bindings, const SortieInput *input) {
    int32_t key = sortie_input_key(input);
    SortieAction action = {0};
    for (const SortieBinding *binding = bindings; binding->key || binding->help; binding++) {
        if (input->shift && binding->key == (key | SORTIE_SHIFT)) {
            return binding->action;
        }
        action = key && binding->key == key ? binding->action : action;
    }
    return action;
}
