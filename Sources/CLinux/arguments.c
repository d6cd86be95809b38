// Swift's runtime finds the arguments by walking back from `environ`, and finds none once a preloaded library
// has moved that with setenv. glibc gives each constructor the true ones.
void _swift_stdlib_overrideUnsafeArgvArgc(char **argv, int argc);

__attribute__((constructor)) static void keep_arguments(int argc, char **argv) {
  _swift_stdlib_overrideUnsafeArgvArgc(argv, argc);
}
