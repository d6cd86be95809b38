import CAdwaita
import NearbyAppModel
import NearbyFrontEnd

/// Draws a `Row`. The parts that most rows lack are made when they are first needed.
@MainActor final class RowView {
  private typealias Lower = (
    body: LinesView, bar: Widget, picture: Widget, answers: ButtonsView, footer: LinesView
  )

  /// The side of one module of a QR code.
  private static let moduleSize: Int = 5

  let widget: Widget = gtk_list_box_row_new()

  private let perform: Performer
  private let column: Widget = .box(GTK_ORIENTATION_VERTICAL, spacing: 10)
  private let head: Widget = .box(GTK_ORIENTATION_HORIZONTAL, spacing: 12)
  private let icon: Widget = gtk_image_new()
  private let title: Widget = .label()
  private let lines: LinesView = LinesView()
  private let buttons: ButtonsView
  private var shown: Row?
  private var toggle: Widget?
  private var lower: Lower?

  init(perform: @escaping Performer) {
    (self.perform, buttons) = (perform, ButtonsView(perform: perform))
    let words = Widget.box(GTK_ORIENTATION_VERTICAL, spacing: 3, [title, lines.widget]).aligned()
    gtk_widget_set_hexpand(words, 1)
    title.limit(toLines: 2)
    [icon.styled(["emblem"]).aligned(GTK_ALIGN_CENTER, GTK_ALIGN_START), words, buttons.widget.aligned()]
      .forEach(head.append)
    column.styled(["content"]).append(head)
    gtk_list_box_row_set_child(widget.cast(), column)
    gtk_list_box_row_set_activatable(widget.cast(), 0)
  }

  func draw(_ row: Row) {
    guard row != shown else { return }
    let old = exchange(&shown, with: row)
    if old == nil, let target = row.target {
      widget.acceptDrops { [perform] in perform(.drop($0, on: target)) }
    }
    if row.icon != old?.icon { gtk_image_set_from_icon_name(icon.opaque, row.icon) }
    icon.show(if: row.icon != nil)
    if row.title != old?.title {
      gtk_label_set_text(title.opaque, row.title)
      widget.speak(row.title)
    }
    // Progress is told by its bar. A description that changed ten times a second would drown all else.
    if row.lines != old?.lines || row.body != old?.body, row.progress == nil || old?.progress == nil {
      widget.speak(
        (row.lines + row.body).map(\.text).joined(separator: ". "), as: GTK_ACCESSIBLE_PROPERTY_DESCRIPTION)
    }
    lines.draw(row.lines)
    if row.buttons != old?.buttons { buttons.draw(row.buttons, in: widget) }
    if let wanted = row.toggle { draw(wanted, named: row.title) }
    guard
      lower != nil || row.progress != nil || row.picture != nil || !row.answers.isEmpty
        || !(row.body + row.footer).isEmpty
    else { return }
    let (body, bar, picture, answers, footer) = lower ?? makeLower()
    lower = (body, bar, picture, answers, footer)
    body.draw(row.body)
    bar.show(if: row.progress != nil)
    gtk_progress_bar_set_fraction(bar.opaque, row.progress ?? 0)
    picture.show(if: row.picture != nil)
    if let modules = row.picture, modules != old?.picture { Self.paint(modules, on: picture) }
    answers.draw(row.answers, in: widget)
    footer.draw(row.footer)
  }

  private func makeLower() -> Lower {
    let (bar, picture): (Widget, Widget) = (gtk_progress_bar_new(), gtk_picture_new())
    let (body, answers, footer) = (LinesView(), ButtonsView(perform: perform), LinesView())
    bar.speak("Progress")
    gtk_picture_set_can_shrink(picture.opaque, 0)
    picture.speak("QR code")
    gtk_box_set_homogeneous(answers.widget.styled(["answers"]).cast(), 1)
    [body.widget, bar, picture.aligned(GTK_ALIGN_CENTER), answers.widget, footer.widget].forEach(
      column.append)
    return (body, bar, picture, answers, footer)
  }

  private func draw(_ wanted: Row.Switch, named name: String) {
    if toggle == nil {
      let made = (gtk_switch_new() as Widget).aligned()
      made.speak(name)
      connect(made, "notify::active") { [weak self] in
        let isOn = gtk_switch_get_active(made.opaque) != 0
        if isOn != self?.shown?.toggle?.isOn { self?.perform(.turn(wanted.subject, on: isOn)) }
      }
      head.append(made)
      toggle = made
    }
    gtk_switch_set_active(toggle?.opaque, wanted.isOn.c)
    gtk_widget_set_sensitive(toggle, wanted.isEnabled.c)
  }

  /// Black on white in either style, as cameras expect.
  private static func paint(_ modules: [[Bool]], on picture: Widget) {
    let side = modules.count * moduleSize
    let pixels = modules.flatMap { row in
      repeatElement(
        row.flatMap { repeatElement($0 ? 0 : UInt8.max, count: 3 * moduleSize) }, count: moduleSize
      ).joined()
    }
    let bytes = g_bytes_new(pixels, gsize(pixels.count))
    let texture = gdk_memory_texture_new(Int32(side), Int32(side), GDK_MEMORY_R8G8B8, bytes, gsize(3 * side))
    gtk_picture_set_paintable(picture.opaque, texture)
    g_object_unref(UnsafeMutableRawPointer(texture))
    g_bytes_unref(bytes)
  }
}
