#pragma once
// The window keeps to libadwaita 1.2 and GTK 4.8, parts of which later versions have deprecated.
#define ADW_DISABLE_DEPRECATION_WARNINGS
#define GDK_DISABLE_DEPRECATION_WARNINGS
#define GLIB_DISABLE_DEPRECATION_WARNINGS
#include <adwaita.h>
#include <glib-unix.h>

// libdispatch exports these so that another loop can run its main queue.
int _dispatch_get_main_queue_handle_4CF(void);
void _dispatch_main_queue_callback_4CF(void *unused);

// Macros that Swift does not import.
static const GType CADWAITA_TYPE_BOOLEAN = G_TYPE_BOOLEAN;
static const GType CADWAITA_TYPE_STRING = G_TYPE_STRING;
