// Puts the terminal back when a signal stops or ends the process. This is C because a signal handler may
// not enter the Swift runtime.
#pragma once

#include <stdbool.h>
#include <sys/eventfd.h>
#include <termios.h>

/// Handles the signals that end or stop the process, of those still at their default. Writes to the
/// eventfd `wake` when the window changes size and when the process continues.
void cterminal_handle_signals(int wake);

/// Sets the mode to restore on `descriptor`. A negative descriptor means that there is none.
void cterminal_set_original_mode(int descriptor, struct termios mode);

/// Sets the text to write to `descriptor`, at most 31 bytes. A negative descriptor means that there is none.
void cterminal_set_farewell(int descriptor, const char *text);

/// Whether the process has been stopped and continued since the last call.
bool cterminal_take_resumption(void);
