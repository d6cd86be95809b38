import CAdwaita
import NearbyFrontEnd
import NearbySystem

extension BytePath {
  /// Nil for a `GFile` that is not on this machine, or lies in the desktop's trash.
  init?(file: OpaquePointer?) {
    guard let path = g_file_get_path(file) else { return nil }
    defer { g_free(path) }
    self.init(UnsafeRawBufferPointer(start: path, count: strlen(path)))
  }
}

extension Chosen {
  /// The types that can be sent, in the order of `nearsend --clipboard`.
  static var types: [GType] { [gdk_file_list_get_type(), CADWAITA_TYPE_STRING, gdk_texture_get_type()] }

  /// From a value of one of those types. Nil if it is empty, or any of its files has no path.
  init?(_ value: UnsafePointer<GValue>) {
    switch value.pointee.g_type {
    case gdk_file_list_get_type():
      guard let list = g_value_get_boxed(value), let files = gdk_file_list_get_files(OpaquePointer(list))
      else {
        return nil
      }
      defer { g_slist_free(files) }
      let paths = sequence(first: files) { $0.pointee.next }.map {
        BytePath(file: OpaquePointer($0.pointee.data))
      }
      guard !paths.contains(nil) else { return nil }
      self = .files(paths.compactMap { $0 })
    case CADWAITA_TYPE_STRING:
      guard let text = g_value_get_string(value).map({ String(cString: $0) }), !text.isEmpty else {
        return nil
      }
      self = .text(text)
    default:
      guard let texture = g_value_get_object(value) else { return nil }
      let png = gdk_texture_save_to_png_bytes(OpaquePointer(texture))
      defer { g_bytes_unref(png) }
      self = .picture(
        png: Array(
          UnsafeRawBufferPointer(start: g_bytes_get_data(png, nil), count: Int(g_bytes_get_size(png)))))
    }
  }
}

@MainActor extension Widget {
  /// `take` gets nil for files that cannot be sent.
  func acceptDrops(_ take: @escaping (Chosen?) -> Void) {
    let target = gtk_drop_target_new(gdk_file_list_get_type(), GDK_ACTION_COPY)
    connect(UnsafeMutableRawPointer(target), "drop") { arguments in
      // The argument is itself a value, which holds the list.
      take(Chosen(g_value_get_boxed(arguments).assumingMemoryBound(to: GValue.self)))
      return true
    }
    gtk_widget_add_controller(self, target)
  }

  func readClipboard() async -> Chosen? {
    let clipboard = gtk_widget_get_clipboard(self)
    // Some programs answer any request with whatever they hold.
    let offered = gdk_content_formats_union_deserialize_gtypes(
      gdk_content_formats_ref(gdk_clipboard_get_formats(clipboard)))
    let types = Chosen.types.filter { gdk_content_formats_contain_gtype(offered, $0) != 0 }
    gdk_content_formats_unref(offered)
    for type in types {
      let chosen = await awaiting {
        gdk_clipboard_read_value_async(clipboard, type, G_PRIORITY_DEFAULT, nil, $0, $1)
      } finish: {
        gdk_clipboard_read_value_finish(clipboard, $0, nil).flatMap(Chosen.init)
      }
      if let chosen { return chosen }
    }
    return nil
  }

  /// Shows the desktop's file chooser over this window.
  func choose(_ title: String, by action: GtkFileChooserAction, several: Bool) async -> [BytePath] {
    let chooser = gtk_file_chooser_native_new(title, cast(), action, "_Select", nil)
    let dialog = UnsafeMutablePointer<GtkNativeDialog>(chooser)
    defer { g_object_unref(dialog) }
    gtk_file_chooser_set_select_multiple(chooser, several.c)
    gtk_native_dialog_set_modal(dialog, 1)
    let response = Promise<Int32>()
    connect(dialog, "response") { response.succeed(g_value_get_int($0)) }
    gtk_native_dialog_show(dialog)
    guard (try? await response.value) == GTK_RESPONSE_ACCEPT.rawValue else { return [] }
    let files = gtk_file_chooser_get_files(chooser)
    defer { g_object_unref(UnsafeMutableRawPointer(files)) }
    return (0..<g_list_model_get_n_items(files)).compactMap { index in
      let file = g_list_model_get_item(files, index)
      defer { g_object_unref(file) }
      return BytePath(file: OpaquePointer(file))
    }
  }
}
