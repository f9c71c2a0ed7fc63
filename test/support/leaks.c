// Fontconfig links its patterns by offsets, which LeakSanitizer cannot follow and so takes for
// leaks. NOLINTBEGIN(bugprone-reserved-identifier): the sanitizer looks for this name
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void);

const char *__lsan_default_suppressions(void) {
    return "leak:libfontconfig\n";
}
// NOLINTEND(bugprone-reserved-identifier)
