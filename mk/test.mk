# test/test_*.c test the library with Check; test/cli/test_*.py drive the program.
C_TESTS = $(filter-out $(SKIPPED_TESTS),$(basename $(notdir $(wildcard test/test_*.c))))
CLI_TESTS = $(basename $(notdir $(wildcard test/cli/test_*.py)))
PYTEST = SORTIE=$(abspath $(BUILD)/sortie) $(PYTHON) -B -m pytest -q -p no:cacheprovider

.PHONY: test test-library test-program sanitize check-public
test: test-library test-program ## run the tests; `make run-test_NAME` or `make cli-test_NAME` runs one file
test-library: $(C_TESTS:%=run-%)
test-program: $(CLI_TESTS:%=cli-%)

$(BUILD)/test/test_%: $(BUILD)/test/test_%.o $(call objects,$(call sources,test/support)) \
		$$(TEST_OBJECTS_$$*) $(BUILD)/libsortie.a
	@$(LINK) -o $@ $(filter %.o,$^) $(BUILD)/libsortie.a $(TEST_LIBS_$*) \
		$(shell pkg-config --libs check) $(SORTIE_LIBS)

run-test_%: $(BUILD)/test/test_%
	@$<

cli-test_%: $(BUILD)/sortie
	@$(PYTEST) test/cli/test_$*.py

ASAN = -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
sanitize: ## run the library's tests under ASan and UBSan
	@$(MAKE) BUILD=$(BUILD)/asan CFLAGS='-O1 -g' SANITIZE='$(ASAN)' test-library

check-public: $(BUILD)/sortie ## check against public benchmark files: DATA=folder
	@test -d '$(DATA)' || { echo 'give the folder of benchmark files: make $@ DATA=...'; exit 2; }
	@SORTIE_DATA='$(abspath $(DATA))' $(PYTEST) test/public
