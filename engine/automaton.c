#include "engine/automaton.h"

bool sortie_automaton_knows(const SortieAutomaton *automaton, int event) {
    for (int state = 0; state < SORTIE_MAX_STATES; state++) {
        for (int outcome = 0; outcome < SORTIE_MAX_OUTCOMES; outcome++) {
            if (automaton->next[state][event][outcome]) {
                return true;
            }
        }
    }
    return false;
}
