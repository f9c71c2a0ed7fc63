#include "render/optional.h"
