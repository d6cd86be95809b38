import CAdwaita
import NearbyAppModel

/// Shows a `Dialog` over the window. Enter says yes only to a text that the user has typed.
@MainActor final class DialogView {
  let id: Dialog.ID

  private let widget: Widget
  private let lines: LinesView = LinesView(isCentred: true)
  private var isAnswered: Bool = false

  init(_ dialog: Dialog, over window: Widget, perform: @escaping Performer) {
    (id, widget) = (dialog.id, adw_message_dialog_new(window.cast(), dialog.heading, nil))
    lines.draw(dialog.lines)
    let entry = dialog.entry.map { Self.widget(for: $0, named: dialog.heading) }
    let body = Widget.box(GTK_ORIENTATION_VERTICAL, spacing: 12, [lines.widget] + [entry].compactMap { $0 })
    adw_message_dialog_set_extra_child(widget.cast(), body)
    widget.speak(dialog.heading)
    widget.speak(dialog.lines.map(\.text).joined(separator: ". "), as: GTK_ACCESSIBLE_PROPERTY_DESCRIPTION)
    adw_message_dialog_add_response(widget.cast(), "close", dialog.yes == nil ? "_Close" : "_Cancel")
    if let yes = dialog.yes {
      adw_message_dialog_add_response(widget.cast(), "yes", yes)
      adw_message_dialog_set_response_appearance(
        widget.cast(), "yes", dialog.isDestructive ? ADW_RESPONSE_DESTRUCTIVE : ADW_RESPONSE_SUGGESTED)
    }
    adw_message_dialog_set_default_response(widget.cast(), entry == nil ? "close" : "yes")
    connect(widget, "response") { [weak self] arguments in
      self?.isAnswered = true
      let text = entry.map { String(cString: gtk_editable_get_text($0.opaque)) } ?? ""
      perform(.reply(to: dialog.id, String(cString: g_value_get_string(arguments)) == "yes" ? text : nil))
      return true
    }
    gtk_window_present(widget.cast())
    if let entry { gtk_widget_grab_focus(entry) }
  }

  func withdraw() { if !isAnswered { gtk_window_destroy(widget.cast()) } }

  private static func widget(for entry: Dialog.Entry, named name: String) -> Widget {
    let widget: Widget = gtk_entry_new()
    if case .text(let text) = entry { gtk_editable_set_text(widget.opaque, text) }
    gtk_entry_set_visibility(widget.cast(), (entry != .secret).c)
    gtk_entry_set_activates_default(widget.cast(), 1)
    widget.speak(name)
    return widget
  }
}
