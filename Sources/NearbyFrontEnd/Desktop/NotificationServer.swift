import NearbyDBus
import NearbySystem

/// The desktop's notification server, as the freedesktop.org specification has it.
struct NotificationServer: Sendable {
  /// One notification on the screen. Its number means something only to the server that gave it.
  private struct Shown: Sendable {
    let id: BusValue
    let server: BusInterface
  }

  /// The server has ended, and taken the notification with it.
  struct Gone: Error {}

  private static let service: String = "org.freedesktop.Notifications"
  private static let path: String = "/org/freedesktop/Notifications"
  private static let interface: BusInterface = BusInterface(service, at: path)

  static let signalRules: [String] = [
    "type='signal',sender='\(service)',interface='\(service)'",
    "type='signal',sender='\(BusInterface.daemon.service)',member='NameOwnerChanged',arg0='\(service)'",
  ]

  private let bus: BusConnection
  private let session: DesktopSession
  private let window: WindowLauncher?
  private let habits: NotificationHabits

  /// - Throws: When there is no server, or it does not answer in time.
  init(in session: DesktopSession) async throws {
    let found = try await withTimeout(DesktopLimits.answerTime) {
      let bus = try await session.bus()
      let capabilities = try await bus.call("GetCapabilities", of: Self.interface).values.flatMap(\.elements)
      let name = try? await bus.call("GetServerInformation", of: Self.interface).values.first?.text
      return (bus: bus, capabilities: Set(capabilities.compactMap(\.text)), name: name)
    }
    guard let found else { throw CancellationError() }
    (bus, self.session, window) = (found.bus, session, await WindowLauncher.find())
    habits = NotificationHabits(
      ofServerNamed: found.name, capabilities: found.capabilities, hasWindow: window != nil)
  }

  /// Shows a notification, and leaves it to the server.
  func post(_ notification: DesktopNotification) async throws {
    _ = try await notify(notification, isHeld: false)
  }

  /// Shows a notification until a button is pressed or it is closed. Cancelling the task withdraws it.
  ///
  /// Where the server has a list, a question that is closed goes back into that. Without one, a quiet question is
  /// not shown at all.
  ///
  /// - Parameters:
  ///   - period: How often to show `content` anew. Nil is never.
  ///   - content: What to show.
  /// - Returns: The button, or nil if it was dismissed or has expired.
  /// - Throws: ``Gone``, among others.
  func show(every period: Duration? = nil, _ content: () -> DesktopNotification) async throws
    -> DesktopNotification.Button?
  {
    var notification = content()
    if notification.kind == .question, notification.volume == .quiet, !habits.hasList { return nil }
    return try await bus.withSignals { signals in
      var shown: Shown? = try await notify(notification)
      return try await running {
        while let current = shown {
          // GNOME takes the buttons off a banner that is replaced.
          let wait = notification.volume == .recalled ? nil : period
          let signal = try await withTimeout(wait) { try await Self.end(of: current, in: signals) }
          switch (signal?.member, signal?.values.last?.text) {
          case (nil, _): notification = content()
          case ("ActionInvoked", NotificationHabits.clickAction) where habits.click == .showsButtons:
            await close(current)
            (shown, notification.volume) = (nil, .recalled)
          case ("ActionInvoked", NotificationHabits.clickAction):
            try? await window?.open(in: session)
            continue
          case ("ActionInvoked", let action): return notification.buttons.first { $0.rawValue == action }
          case ("NotificationClosed", _):
            // One that has expired is left in the desktop's list. But a refresh may have crossed a dismissal.
            if wait == nil { shown = nil }
            let isPutBack = notification.kind == .progress && notification.volume == .recalled
            guard notification.kind == .question || isPutBack, habits.hasList else { return nil }
            try await Task.sleep(for: DesktopLimits.returnPause)
            notification.volume = .quiet
          default: throw Gone()
          }
          shown = try await notify(notification, replacing: shown)
        }
        return nil
      } thenAlways: {
        if let shown { await close(shown) }
      }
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
  private func notify(_ notification: DesktopNotification, replacing old: Shown? = nil, isHeld: Bool = true)
    async throws -> Shown
  {
    let arguments = habits.arguments(for: notification, replacing: old?.id, isHeld: isHeld)
    let reply = try await Task {
      try await bus.call("Notify", of: old?.server ?? Self.interface, arguments: arguments)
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
