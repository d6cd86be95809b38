import CAdwaita
import NearbyAppModel

/// Lines of text, one below the other.
@MainActor final class LinesView {
  let widget: Widget = .box(GTK_ORIENTATION_VERTICAL, spacing: 3)

  private let isCentred: Bool
  private var shown: [(line: Line, label: Widget)] = []

  init(isCentred: Bool = false) { self.isCentred = isCentred }

  func draw(_ lines: [Line]) {
    let kept = zip(shown, lines).prefix { ($0.line.tone, $0.line.height) == ($1.tone, $1.height) }.count
    for old in shown[kept...] { widget.remove(old.label) }
    shown = lines.enumerated().map { index, line in
      guard index < kept else { return (line, add(line)) }
      if shown[index].line != line { gtk_label_set_text(shown[index].label.opaque, line.text) }
      return (line, shown[index].label)
    }
    widget.show(if: !lines.isEmpty)
  }

  private func add(_ line: Line) -> Widget {
    let classes: [String] =
      switch line.tone {
      case .plain: []
      case .dim: ["dim-label", "detail"]
      case .success: ["success", "detail"]
      case .warning: ["warning", "detail", "grave"]
      case .failure: ["error", "detail", "grave"]
      case .code: ["title-2", "numeric", "code"]
      case .address: ["monospace", "detail"]
      }
    let label = Widget.label(line.text, classes: classes)
    label.limit(toLines: line.height)
    gtk_label_set_selectable(label.opaque, (line.tone == .address).c)
    if isCentred {
      gtk_label_set_xalign(label.opaque, 0.5)
      gtk_label_set_justify(label.opaque, GTK_JUSTIFY_CENTER)
    }
    widget.append(label)
    return label
  }
}
