import NearbySystem
import NearbyTerminal

/// Desktop notifications, where there is a desktop and `notify-send`. Their failure is nobody's concern.
struct Notifier: Sendable {
  private let isOn: Bool
  private let recent: Locked<[ContinuousClock.Instant]> = Locked([])

  init(isWanted: Bool) {
    let signs = ["DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS"]
    isOn = isWanted && signs.contains { CurrentProcess.environment($0) != nil }
  }

  /// Starts the notification and returns: a slow desktop holds up no transfer, and no exit.
  func show(_ text: @autoclosure () -> TerminalText) {
    guard isOn, hasTurn() else { return }
    // The body is markup, and notify-send also reads backslash escapes in it.
    let entities: [Unicode.Scalar: String] = ["&": "&amp;", "<": "&lt;", ">": "&gt;", "\\": "\\\\"]
    let body = text().plain.unicodeScalars.map { entities[$0] ?? String($0) }.joined()
    let words = ["notify-send", "--app-name=Nearby", "--icon=folder-download", "--", "Nearby", body]
    try? ChildProcess(words.map { Array($0.utf8) }, output: .discarded).start()
  }

  private func hasTurn() -> Bool {
    recent.withLock { times in
      times.removeAll { $0.duration(to: .now) > CommandLimits.notificationPeriod }
      guard times.count < CommandLimits.notificationBurst else { return false }
      times.append(.now)
      return true
    }
  }
}
