# Pictures need cairo and Pango; the window needs SDL2 as well. Each is used if pkg-config finds it,
# and `make CAIRO=0` or `make SDL=0` leaves it out. Only the program links render/.
found = $(shell pkg-config --exists $(1) 2>/dev/null && echo 1 || echo 0)
CAIRO := $(call found,pangocairo cairo-svg cairo-png)
SDL := $(call found,sdl2)
ifneq ($(CAIRO),1)
override SDL := 0
endif

RENDER_PACKAGES := $(if $(filter 1,$(CAIRO)),pangocairo)
WINDOW_PACKAGES := $(if $(filter 1,$(SDL)),sdl2)
package_flags = $(if $(strip $(2)),$(shell pkg-config $(1) $(2)))

# For tests and benchmarks too: RENDER_* is all that works without SDL, and WINDOW_* the rest.
RENDER_SOURCES := $(if $(RENDER_PACKAGES),$(filter-out render/window/%,$(call sources,render)))
WINDOW_SOURCES := $(if $(WINDOW_PACKAGES),$(call sources,render/window))
RENDER_OBJECTS := $(call objects,$(RENDER_SOURCES))
WINDOW_OBJECTS := $(call objects,$(WINDOW_SOURCES))
RENDER_LIBS := $(call package_flags,--libs,$(RENDER_PACKAGES))
WINDOW_LIBS := $(call package_flags,--libs,$(WINDOW_PACKAGES))

# As system headers, so that our warnings stay off them.
SORTIE_CFLAGS += -DSORTIE_CAIRO=$(CAIRO) -DSORTIE_SDL=$(SDL) $(patsubst -I%,-isystem %,\
	$(filter -I%,$(call package_flags,--cflags,$(RENDER_PACKAGES) $(WINDOW_PACKAGES))))
PROGRAM_SOURCES += $(RENDER_SOURCES) $(WINDOW_SOURCES)
PROGRAM_LIBS += $(RENDER_LIBS) $(WINDOW_LIBS)

# A C test or benchmark that includes from render/ is linked with it, or skipped without it.
drawing = $(basename $(notdir $(shell grep -l 'include "render/' $(wildcard $(1)) /dev/null)))
$(foreach name,$(patsubst test_%,%,$(call drawing,test/test_*.c)),\
	$(eval TEST_OBJECTS_$(name) += $(RENDER_OBJECTS))$(eval TEST_LIBS_$(name) += $(RENDER_LIBS)))
$(foreach name,$(call drawing,bench/*.c),\
	$(eval BENCH_OBJECTS_$(name) += $(RENDER_OBJECTS))$(eval BENCH_LIBS_$(name) += $(RENDER_LIBS)))
ifneq ($(CAIRO),1)
SKIPPED_TESTS += $(call drawing,test/test_*.c)
SKIPPED_BENCHES += $(call drawing,bench/*.c)
endif
