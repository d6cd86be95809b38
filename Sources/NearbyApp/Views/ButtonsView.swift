import CAdwaita
import NearbyAppModel

/// Buttons side by side. One that would do something else is made anew, so a click that had begun on it is lost.
@MainActor final class ButtonsView {
  let widget: Widget = .box(GTK_ORIENTATION_HORIZONTAL)

  private let perform: Performer
  private var shown: [(button: Button, widget: Widget)] = []

  init(perform: @escaping Performer) { self.perform = perform }

  /// The focus never moves to another button by itself: it falls back on `row`.
  func draw(_ buttons: [Button], in row: Widget) {
    let kept = zip(shown, buttons).prefix { ($0.button.action, $0.button.label) == ($1.action, $1.label) }
      .count
    for old in shown[kept...] {
      if old.widget.holdsFocus { gtk_widget_grab_focus(row) }
      widget.remove(old.widget)
    }
    shown = buttons.enumerated().map { ($1, $0 < kept ? shown[$0].widget : add($1)) }
    let isChoice = buttons.contains { if case .choice = $0.style { true } else { false } }
    gtk_box_set_spacing(widget.cast(), isChoice ? 0 : 6)
    (isChoice ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(widget, "linked")
    widget.show(if: !buttons.isEmpty)
    restate()
  }

  private func restate() {
    for (button, widget) in shown {
      widget.speak(button.spoken)
      gtk_widget_set_sensitive(widget, button.isEnabled.c)
      (button.style == .suggested ? gtk_widget_add_css_class : gtk_widget_remove_css_class)(
        widget, "suggested-action")
      if case .choice(let isChosen) = button.style { gtk_toggle_button_set_active(widget.cast(), isChosen.c) }
    }
  }

  private func add(_ button: Button) -> Widget {
    let made: Widget = if case .choice = button.style { gtk_toggle_button_new() } else { gtk_button_new() }
    if case .icon(let name) = button.style {
      gtk_button_set_icon_name(made.styled(["flat"]).cast(), name)
      gtk_widget_set_tooltip_text(made, button.label)
    } else {
      // As a child, the label adds nothing to what is spoken.
      gtk_button_set_child(made.styled(["text-button"]).cast(), gtk_label_new(button.label))
    }
    connect(made, "clicked") { [weak self] in
      // A choice shows what holds, not what was asked for.
      self?.restate()
      self?.perform(button.action)
    }
    widget.append(made)
    return made
  }
}
