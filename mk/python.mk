# The Python package, put together in $(BUILD)/python. pip gets it from there, through setup.py.
PACKAGE = $(BUILD)/python/sortie
PACKAGE_FILES = $(PACKAGE)/libsortie.so \
	$(if $(filter 1,$(CAIRO)),$(PACKAGE)/libsortie-picture.so) \
	$(patsubst bindings/python/sortie/%,$(PACKAGE)/%,\
		$(wildcard bindings/python/sortie/*.py bindings/python/sortie/py.typed)) \
	$(addprefix $(PACKAGE)/,$(wildcard scenarios/*.json scenarios/schema/*.json))

BINDING_OBJECTS = $(call objects,$(wildcard bindings/*.c))
TEST_OBJECTS_batch = $(BINDING_OBJECTS)

.PHONY: python test-python
python: $$(PACKAGE_FILES) ## build the Python package; PYTHONPATH=build/python then finds it

# It has the library's soname, so that plug-ins bind to it. Sweeps stay out, and SQLite with them.
$(PACKAGE)/libsortie.so: $(BINDING_OBJECTS) \
		$(call objects,$(filter-out study/sweep/% study/report/%,$(LIBRARY_SOURCES)))
	@mkdir -p $(@D)
	@$(LINK_SHARED) -Wl,--no-undefined -o $@ $^ $(SORTIE_LIBS)

$(BUILD)/librender.a: $$(RENDER_OBJECTS)
	@rm -f $@
	@$(AR) qcs $@ $^

# Automata are known by their address, so what is public comes from the one shared library.
$(PACKAGE)/libsortie-picture.so: $(BUILD)/bindings/picture/picture.o $(BUILD)/librender.a \
		$(PACKAGE)/libsortie.so $(BUILD)/libsortie.a
	@$(LINK) -shared -Wl,--exclude-libs,ALL,--as-needed,--no-undefined -o $@ $^ $(RENDER_LIBS) $(SORTIE_LIBS)

$(PACKAGE)/scenarios/%: scenarios/%
	@install -D -m 644 $< $@
$(PACKAGE)/%: bindings/python/sortie/%
	@install -D -m 644 $< $@

bench cli-test_locale cli-test_python cli-test_samples: python
cli-test_plugins cli-test_python cli-test_samples: library

test-python: tools python library $(BUILD)/sortie ## run the tests that need Gymnasium
	@SORTIE=$(abspath $(BUILD)/sortie) $(TOOLS)/bin/python -B -m pytest -q -p no:cacheprovider test/python
