import Nearby
import NearbyDBus
import NearbySystem

/// The background receiver, `nearrecv.service`, by way of this user's systemd on the session bus.
package struct ReceiverUnit: Sendable {
  package enum State: Equatable, Sendable {
    case off
    /// Unless it `lasts`, it will not be started at the next login.
    case on(lasts: Bool)
    /// It is meant to run, and has stopped on an error.
    case failing
    case notInstalled
    /// There is no systemd to ask.
    case unavailable

    /// From systemd's `LoadState`, `ActiveState`, `SubState` and `UnitFileState`.
    init(load: String?, active: String?, detail: String?, file: String?) {
      let isEnabled = file == "enabled"
      self =
        switch active {
        case _ where load != "loaded": .notInstalled
        case "activating" where detail?.hasPrefix("auto-restart") == true: .failing
        case "active", "activating", "reloading": .on(lasts: isEnabled)
        case "failed" where isEnabled: .failing
        default: .off
        }
    }
  }

  package static let name: String = "nearrecv.service"

  private static let systemd: String = "org.freedesktop.systemd1"
  private static let manager: BusInterface = BusInterface(
    "\(systemd).Manager", at: "/org/freedesktop/systemd1", of: systemd)
  private static let unit: BusInterface = BusInterface(
    "\(systemd).Unit", at: "/org/freedesktop/systemd1/unit/nearrecv_2eservice", of: systemd)

  private let bus: BusConnection

  package init() async throws { bus = try await BusConnection(to: .session) }

  package var state: State {
    get async throws {
      let properties = BusInterface(BusInterface.properties, at: Self.unit.path, of: Self.systemd)
      let all = try await bus.call("GetAll", of: properties, .string(Self.unit.name)).values.first?.dictionary
      return State(
        load: all?["LoadState"]?.text, active: all?["ActiveState"]?.text, detail: all?["SubState"]?.text,
        file: all?["UnitFileState"]?.text)
    }
  }

  /// Passes the state to `show`, now and whenever it may have changed, until the task is cancelled.
  package func watch(_ show: (State) -> Void) async throws {
    try await bus.withSignals { signals in
      let rule = "type='signal',sender='\(Self.systemd)',"
      try await bus.subscribe(to: rule + "path='\(Self.unit.path)',member='PropertiesChanged'")
      try await bus.subscribe(to: rule + "member='Reloading'")
      try await bus.call("Subscribe", of: Self.manager)
      while true {
        // A unit that nobody holds is loaded for each look and then dropped, which would be signalled as a change.
        let isHeld = (try? await bus.call("RefUnit", of: Self.manager, .string(Self.name))) != nil
        show(try await state)
        while let signal = try await signals.next(), !isHeld, signal.member != "Reloading" {}
        while signals.poll() != nil {}
      }
    }
  }

  /// Has it run now and from each login on, or neither.
  package func turn(on isOn: Bool) async throws {
    if isOn {
      try await call("EnableUnitFiles", .strings([Self.name]), .bool(false), .bool(false))
      try await call("Reload")
      try await start(by: "StartUnit")
    } else {
      try await call("StopUnit", .string(Self.name), .string("replace"))
      try await call("DisableUnitFiles", .strings([Self.name]), .bool(false))
      try await call("Reload")
    }
  }

  /// Has it read its settings anew, which ends its transfers.
  package func restart() async throws { try await start(by: "RestartUnit") }

  private func start(by method: String) async throws {
    // Otherwise systemd refuses the sixth start within ten seconds.
    try? await call("ResetFailedUnit", .string(Self.name))
    try await call(method, .string(Self.name), .string("replace"))
  }

  private func call(_ method: String, _ arguments: BusValue...) async throws {
    do {
      _ = try await bus.call(method, of: Self.manager, arguments: arguments)
    } catch let error as BusError {
      throw NearbyError(.systemFailure, "systemd refuses: \(error)", cause: error)
    }
  }
}
