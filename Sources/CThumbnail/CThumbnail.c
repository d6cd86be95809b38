#include "CThumbnail.h"

#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

// docs/limits.md states these.
enum { longest_side = 192, most_bytes = 256 << 20, most_processor_seconds = 5, most_seconds = 20 };

static void *library;

/// A function of gdk-pixbuf, or of a library that it uses.
static void *find(const char *name) {
  void *function = dlsym(library, name);
  if (!function) _exit(1);
  return function;
}

static void *made(void *object) {
  if (!object) _exit(1);
  return object;
}

static void limit_this_process(void) {
  // An image that crashes its decoder is not worth a core dump.
  prctl(PR_SET_DUMPABLE, 0);
  setrlimit(RLIMIT_DATA, &(struct rlimit){most_bytes, most_bytes});
  setrlimit(RLIMIT_CPU, &(struct rlimit){most_processor_seconds, most_processor_seconds});
  alarm(most_seconds);
}

static _Noreturn void make_thumbnail(void) {
  library = made(dlopen("libgdk_pixbuf-2.0.so.0", RTLD_LAZY));
  void *(*open_stream)(int, int) = find("g_unix_input_stream_new");
  void *(*read_scaled)(void *, int, int, int, void *, void *) = find("gdk_pixbuf_new_from_stream_at_scale");
  void *(*turn_upright)(void *) = find("gdk_pixbuf_apply_embedded_orientation");
  int (*width)(void *) = find("gdk_pixbuf_get_width");
  int (*height)(void *) = find("gdk_pixbuf_get_height");
  void *(*paint_over)(void *, int, int, int, int, int, uint32_t, uint32_t) =
      find("gdk_pixbuf_composite_color_simple");
  int (*encode)(void *, char **, size_t *, const char *, void *, ...) = find("gdk_pixbuf_save_to_buffer");

  enum { keep_shape = 1, nearest_pixel = 0, opaque = 255, square_size = 8, white = 0xFFFFFF };
  void *image = made(read_scaled(open_stream(STDIN_FILENO, 0), longest_side, longest_side, keep_shape, NULL, NULL));
  image = made(turn_upright(image));
  // A JPEG has no transparency.
  image = made(paint_over(image, width(image), height(image), nearest_pixel, opaque, square_size, white, white));
  char *bytes;
  size_t count;
  if (!encode(image, &bytes, &count, "jpeg", NULL, NULL)) _exit(1);
  _exit(fwrite(bytes, 1, count, stdout) == count && fflush(stdout) == 0 ? 0 : 1);
}

const char *cthumbnail_argument(void) { return "--make-nearby-thumbnail"; }

// glibc passes a constructor the arguments of `main`.
__attribute__((constructor)) static void take_over_if_asked(int count, char **arguments) {
  if (count != 2 || strcmp(arguments[1], cthumbnail_argument()) != 0) return;
  limit_this_process();
  make_thumbnail();
}
