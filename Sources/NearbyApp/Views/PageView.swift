import CAdwaita
import NearbyAppModel

/// Draws a `Page`: its groups in a column that scrolls.
@MainActor final class PageView {
  let widget: Widget = gtk_scrolled_window_new()

  private let column: Widget = .box(GTK_ORIENTATION_VERTICAL, spacing: 18)
  private let perform: Performer
  private var groups: [Group.ID: GroupView] = [:]
  private var shown: Page?

  init(perform: @escaping Performer) {
    self.perform = perform
    let clamp: Widget = adw_clamp_new()
    adw_clamp_set_child(clamp.opaque, column.styled(["page"]))
    adw_clamp_set_tightening_threshold(clamp.opaque, 560)
    gtk_scrolled_window_set_child(widget.opaque, clamp)
    gtk_scrolled_window_set_policy(widget.opaque, GTK_POLICY_NEVER, GTK_POLICY_AUTOMATIC)
    gtk_viewport_set_scroll_to_focus(gtk_scrolled_window_get_child(widget.opaque).opaque, 1)
    gtk_widget_set_vexpand(widget, 1)
  }

  /// Nil while another page shows. It is then hidden from screen readers too, and so may fall behind.
  func draw(_ page: Page?) {
    column.show(if: page != nil)
    guard let page, page != shown else { return }
    if page.needsAttention, shown?.needsAttention == false { scrollToTop() }
    shown = page
    for (id, view) in groups where !page.groups.contains(where: { $0.id == id }) {
      column.remove(view.widget)
      groups[id] = nil
    }
    var above: Widget?
    for group in page.groups {
      let view = groups[group.id] ?? GroupView(title: group.title, perform: perform)
      if groups.updateValue(view, forKey: group.id) == nil {
        gtk_box_insert_child_after(column.cast(), view.widget, above)
      }
      view.draw(group.rows)
      above = view.widget
    }
  }

  /// A row is read out, and no stray Enter can press it.
  func focusFirstRow() {
    guard let first = shown?.groups.first, let list = groups[first.id]?.list else { return }
    gtk_widget_grab_focus(gtk_list_box_get_row_at_index(list.opaque, 0).cast())
  }

  func scrollToTop() { gtk_adjustment_set_value(gtk_scrolled_window_get_vadjustment(widget.opaque), 0) }
}

/// A list of rows under a title.
@MainActor final class GroupView {
  let widget: Widget = .box(GTK_ORIENTATION_VERTICAL, spacing: 10)
  let list: Widget = gtk_list_box_new()

  private let perform: Performer
  private var shown: [(id: Row.ID, view: RowView)] = []

  init(title: String?, perform: @escaping Performer) {
    self.perform = perform
    if let title {
      widget.append(.label(title, classes: ["heading"]))
      list.speak(title)
    }
    gtk_list_box_set_selection_mode(list.opaque, GTK_SELECTION_NONE)
    widget.append(list.styled(["boxed-list"]))
  }

  /// Rows that are still there, and in order, keep their widgets.
  func draw(_ rows: [Row]) {
    for change in rows.map(\.id).difference(from: shown.map(\.id)) {
      switch change {
      case .remove(let index, _, _):
        gtk_list_box_remove(list.opaque, shown.remove(at: index).view.widget)
      case .insert(let index, let id, _):
        shown.insert((id, RowView(perform: perform)), at: index)
        gtk_list_box_insert(list.opaque, shown[index].view.widget, Int32(index))
      }
    }
    for (row, old) in zip(rows, shown) { old.view.draw(row) }
  }
}
