import CAdwaita

/// A widget belongs to its parent, and ends when that lets go of it.
typealias Widget = UnsafeMutablePointer<GtkWidget>

/// C's casts between a class and its ancestors, which Swift imports as unrelated types.
extension UnsafeMutablePointer {
  var opaque: OpaquePointer { OpaquePointer(self) }

  func cast<Class>() -> UnsafeMutablePointer<Class> { UnsafeMutablePointer<Class>(opaque) }
}

@MainActor extension Widget {
  static func box(_ orientation: GtkOrientation, spacing: Int32 = 0, _ children: [Widget] = []) -> Widget {
    let box: Widget = gtk_box_new(orientation, spacing)
    children.forEach(box.append)
    return box
  }

  /// It shows its text as it is, never as markup, and takes any width.
  static func label(_ text: String = "", classes: [String] = []) -> Widget {
    let label: Widget = gtk_label_new(text)
    gtk_label_set_xalign(label.opaque, 0)
    gtk_label_set_wrap(label.opaque, 1)
    gtk_label_set_wrap_mode(label.opaque, PANGO_WRAP_WORD_CHAR)
    // A hyphen would pass for a part of a name or an address.
    let attributes = pango_attr_list_new()
    pango_attr_list_insert(attributes, pango_attr_insert_hyphens_new(0))
    gtk_label_set_attributes(label.opaque, attributes)
    pango_attr_list_unref(attributes)
    return label.styled(classes)
  }

  /// Has a label give up its middle rather than wrap to more than `height` lines.
  func limit(toLines height: Int?) {
    gtk_label_set_ellipsize(opaque, height == nil ? PANGO_ELLIPSIZE_NONE : PANGO_ELLIPSIZE_MIDDLE)
    gtk_label_set_lines(opaque, Int32(height ?? -1))
  }

  func append(_ child: Widget) { gtk_box_append(cast(), child) }
  func remove(_ child: Widget) { gtk_box_remove(cast(), child) }
  func show(if isShown: Bool) { gtk_widget_set_visible(self, isShown.c) }

  @discardableResult func styled(_ classes: [String]) -> Widget {
    for name in classes { gtk_widget_add_css_class(self, name) }
    return self
  }

  func aligned(_ horizontal: GtkAlign = GTK_ALIGN_FILL, _ vertical: GtkAlign = GTK_ALIGN_CENTER) -> Widget {
    gtk_widget_set_halign(self, horizontal)
    gtk_widget_set_valign(self, vertical)
    return self
  }

  /// Sets what a screen reader says of it.
  func speak(_ text: String, as property: GtkAccessibleProperty = GTK_ACCESSIBLE_PROPERTY_LABEL) {
    var (property, value) = (property, GValue())
    g_value_init(&value, CADWAITA_TYPE_STRING)
    g_value_set_string(&value, text)
    gtk_accessible_update_property_value(opaque, 1, &property, &value)
    g_value_unset(&value)
  }

  var holdsFocus: Bool {
    gtk_root_get_focus(gtk_widget_get_root(self)).map { $0 == self || gtk_widget_is_ancestor($0, self) != 0 }
      ?? false
  }
}
