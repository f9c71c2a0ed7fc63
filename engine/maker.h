// Parts that write scenario files: random families, and importers of other people's formats.
#ifndef SORTIE_ENGINE_MAKER_H
#define SORTIE_ENGINE_MAKER_H

#include "engine/option.h"
#include "engine/writer.h"

typedef struct SortieFamily {
    SortiePart part;
    bool (*generate)(const void *settings, uint64_t seed, SortieWriter *out, SortieError *error);
} SortieFamily;

typedef struct SortieImporter {
    SortiePart part;
    bool (*import)(const void *settings, const char *path, const SortieText *content,
                   SortieWriter *out, SortieError *error);
} SortieImporter;

#endif
