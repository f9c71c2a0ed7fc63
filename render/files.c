#include "render/files.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

bool sortie_same_contents(const SortieText *first, const SortieText *second) {
    return first->length == second->length &&
           memcmp(sortie_text_string(first), sortie_text_string(second), first->length) == 0;
}

SortieFileName sortie_unused_name(const char *stem, const char *ending) {
    SortieFileName name;
    struct stat file;
    int32_t number = 0;
    do {
        snprintf(name.text, sizeof name.text, "%s-%d.%s", stem, ++number, ending);
    } while (lstat(name.text, &file) == 0);
    return name;
}

const char *sortie_base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
