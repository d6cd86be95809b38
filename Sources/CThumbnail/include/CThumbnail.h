// Makes a thumbnail in a process of its own, so that no image can crash, stall or exhaust the one that wants it.
// That process is this same program, whichever it is, and so the work is done before `main`. This is C because
// the Swift runtime is not ready by then.
#pragma once

/// Started with this as its only argument, the program reads an image from standard input, writes a small
/// JPEG to standard output, and exits. Any status but 0 means that there is no thumbnail.
const char *cthumbnail_argument(void);
