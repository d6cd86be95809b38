import NearbyDBus
import NearbySystem

/// The desktop's notification server, as the freedesktop.org specification has it.
struct NotificationServer: Sendable {
  /// One notification on the screen. Its number means something only to the server that gave it.
  private struct Shown: Sendable {
    let id: BusValue
    let server: BusInterface
  }

  private static let service: String = "org.freedesktop.Notifications"
  private static let path: String = "/org/freedesktop/Notifications"
  private static let interface: BusInterface = BusInterface(service, at: path)
  /// These take actions, but hide them behind a mouse button or a menu that may not be set up.
  private static let withoutButtons: Set<String?> = ["dunst", "mako"]

  static let signalRules: [String] = [
    "type='signal',sender='\(service)',interface='\(service)'",
    "type='signal',sender='\(BusInterface.daemon.service)',member='NameOwnerChanged',arg0='\(service)'",
  ]

  private let bus: BusConnection
  private let capabilities: Set<String>
  private let hasButtons: Bool

  /// - Throws: When there is no server, or it does not answer in time.
  init(in session: DesktopSession) async throws {
    let found = try await withTimeout(DesktopLimits.answerTime) {
      let bus = try await session.bus()
      let capabilities = try await bus.call("GetCapabilities", of: Self.interface).values.flatMap(\.elements)
      let name = try? await bus.call("GetServerInformation", of: Self.interface).values.first?.text
      return (bus: bus, capabilities: Set(capabilities.compactMap(\.text)), name: name)
    }
    guard let found else { throw CancellationError() }
    (bus, capabilities) = (found.bus, found.capabilities)
    hasButtons = capabilities.contains("actions") && !Self.withoutButtons.contains(found.name)
  }

  /// Shows a notification, and leaves it to the server.
  func post(_ notification: DesktopNotification) async throws { _ = try await notify(notification) }

  /// Shows a notification until a button is pressed or it is closed. Cancelling the task withdraws it.
  ///
  /// - Parameters:
  ///   - period: How often to show `content` anew. Nil is never.
  ///   - content: What to show.
  /// - Returns: The button, or nil if it was dismissed, has expired, or its server has gone.
  func show(every period: Duration? = nil, _ content: () -> DesktopNotification) async throws
    -> DesktopNotification.Button?
  {
    try await bus.withSignals { signals in
      var notification = content()
      var shown = try await notify(notification)
      let outcome = await Result(awaiting: { () -> BusMessage in
        while true {
          let ending = try await withTimeout(period) { [shown] in try await Self.end(of: shown, in: signals) }
          if let ending { return ending }
          notification = content()
          shown = try await notify(notification, replacing: shown)
        }
      })
      // One that has expired is left in the desktop's list. But a refresh may have crossed a dismissal.
      if period != nil || (try? outcome.get().member) != "NotificationClosed" { await close(shown) }
      let ending = try outcome.get()
      guard ending.member == "ActionInvoked" else { return nil }
      return notification.buttons.first { $0.rawValue == ending.values.last?.text }
    }
  }

  /// Only the server's own word counts: any program on the bus can send a signal of the same name.
  private static func end(of shown: Shown, in signals: Mailbox<BusMessage>) async throws -> BusMessage {
    while let signal = try await signals.next() {
      switch (signal.sender, signal.member) {
      case (shown.server.service, "ActionInvoked"), (shown.server.service, "NotificationClosed"):
        if signal.values.first == shown.id { return signal }
      case (BusInterface.daemon.service, "NameOwnerChanged"):
        if signal.values.dropFirst().first?.text == shown.server.service { return signal }
      default: break
      }
    }
    throw CancellationError()
  }

  /// Neither cancelled nor timed out, since only the reply tells how to withdraw what was shown.
  private func notify(_ notification: DesktopNotification, replacing old: Shown? = nil) async throws -> Shown
  {
    let buttons = capabilities.contains("actions") ? notification.buttons : []
    let body = notification.body(asMarkup: capabilities.contains("body-markup"), hasButtons: hasButtons)
    var hints: [String: BusValue] = ["category": .string("transfer")]
    hints["value"] = notification.progress.map { .int32(Int32($0 * 100)) }
    if old != nil { hints["suppress-sound"] = .bool(true) }
    let reply = try await Task { [hints] in
      try await bus.call(
        "Notify", of: old?.server ?? Self.interface, .string("Nearby"), old?.id ?? .uint32(0),
        .string("folder-download"), .string(notification.title), .string(body),
        .strings(buttons.flatMap { [$0.rawValue, $0.label] }), .properties(hints),
        .int32(notification.isStanding ? 0 : -1))
    }.value
    return Shown(
      id: reply.values.first ?? .uint32(0),
      server: BusInterface(Self.service, at: Self.path, of: reply.sender))
  }

  private func close(_ shown: Shown) async {
    await withoutCancellation {
      _ = try? await withTimeout(DesktopLimits.answerTime) {
        try await bus.call("CloseNotification", of: shown.server, shown.id)
      }
    }
  }
}
