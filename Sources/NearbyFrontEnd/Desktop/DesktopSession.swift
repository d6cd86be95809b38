import NearbyDBus
import NearbySystem

/// The user's graphical session, which may begin after this process, and end and begin again.
final class DesktopSession: Sendable {
  private static let systemd: BusInterface = BusInterface(
    "org.freedesktop.systemd1.Manager", at: "/org/freedesktop/systemd1", of: "org.freedesktop.systemd1")

  private let connection: Locked<BusConnection?> = Locked(nil)

  /// Whether the environment leads to a session bus, if there is one.
  static var mayHaveBus: Bool {
    ["DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR"].contains { CurrentProcess.environment($0) != nil }
  }

  /// The session bus, on which the notification server's signals arrive.
  func bus() async throws -> BusConnection {
    if let bus = connection.withLock({ $0 }), bus.isOpen { return bus }
    let fresh = try await BusConnection(to: .session)
    for rule in NotificationServer.signalRules { try await fresh.subscribe(to: rule) }
    return connection.withLock { current in
      if let current, current.isOpen { return current }
      current = fresh
      return fresh
    }
  }

  /// What a program needs, beside our own environment, to find the display.
  ///
  /// A unit keeps the environment that it started with, before the desktop told systemd where the display is.
  func variables() async -> [String: [UInt8]] {
    guard CurrentProcess.environment("INVOCATION_ID") != nil else { return [:] }
    let settings = try? await withTimeout(DesktopLimits.answerTime) {
      try await self.bus().property("Environment", of: Self.systemd)?.elements ?? []
    }
    var variables: [String: [UInt8]] = [:]
    for setting in (settings ?? []).compactMap(\.text?.utf8) {
      guard let equals = setting.firstIndex(of: UInt8(ascii: "=")) else { continue }
      variables[String(decoding: setting[..<equals], as: UTF8.self)] = Array(setting[equals...].dropFirst())
    }
    return variables
  }
}
