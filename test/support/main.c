#include "test/support/support.h"

#include <string.h>

int main(int count, char **words) {
    (void)count;
    Suite *suite = suite_create(basename(words[0]));
    TCase *tests = tcase_create("tests");
    tcase_set_timeout(tests, 300); // only to end a hang: sanitizers and busy machines are slow
    add_tests(tests);
    suite_add_tcase(suite, tests);

    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return !passed;
}
