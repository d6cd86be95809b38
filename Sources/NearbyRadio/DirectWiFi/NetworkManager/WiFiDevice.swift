import NearbyDBus
import NearbySystem

/// A Wi-Fi or Wi-Fi Direct device of NetworkManager's, on which a profile can be held up.
struct WiFiDevice: Sendable {
  /// `NMActiveConnectionState`
  private static let activated: UInt32 = 2

  let path: String
  let name: String

  var interface: BusInterface { NetworkManager.interface("Device", at: path) }

  /// The profile that is up or coming up.
  func connection(in manager: NetworkManager) async throws -> (name: String, profile: String)? {
    guard let path = try await manager.path("ActiveConnection", of: interface) else { return nil }
    let active = NetworkManager.interface("Connection.Active", at: path)
    return (try await manager.text("Id", of: active), try await manager.text("Connection", of: active))
  }

  /// Runs `body` once `profile` is up. Afterwards the device is as it was; NetworkManager sees to that also
  /// if this process is killed.
  ///
  /// - Parameter leaving: Whether it may take the place of the user's own connection.
  func withProfile(_ profile: WiFiProfile, leaving: Bool, _ body: () async throws -> Void) async throws {
    try RaisedLinks.claim(name)
    defer { RaisedLinks.release(name) }
    let manager = try await NetworkManager()
    // It may have joined a network since the survey.
    let former = try await connection(in: manager)
    guard former == nil || (leaving && former?.name != WiFiProfile.name) else { throw WiFiObstacle.busy }
    var (target, active): (String, String?) = ("/", nil)
    try await running {
      if case .direct(let address) = profile { target = try await find(address, in: manager) }
      let activation = try await activate(profile, for: target, in: manager)
      active = activation.path
      try await manager.poll(upTo: WiFiLimits.activation) { () -> Void? in
        let state = try await manager.number("State", of: activation)
        guard state <= Self.activated else { throw WiFiObstacle.failed }
        return state == Self.activated ? () : nil
      }
      try await body()
    } thenAlways: {
      await withoutCancellation { [active] in
        _ = try? await withTimeout(WiFiLimits.cleanUp) {
          if case .direct = profile { _ = try? await manager.bus.call("StopFind", of: direct) }
          if let active { try await restore(former?.profile, after: active, in: manager) }
        }
      }
    }
  }

  private var direct: BusInterface { NetworkManager.interface("Device.WifiP2P", at: path) }

  /// Given only an address, NetworkManager looks too briefly.
  private func find(_ address: DirectAddress, in manager: NetworkManager) async throws -> String {
    let seconds = Int32(WiFiLimits.search.seconds)
    try await manager.bus.call("StartFind", of: direct, .properties(["timeout": .int32(seconds)]))
    return try await manager.poll(upTo: WiFiLimits.search) {
      for peer in try await manager.paths("Peers", of: direct) {
        let found = try? await manager.text(
          "HwAddress", of: NetworkManager.interface("WifiP2PPeer", at: peer))
        if found == address.description { return peer }
      }
      return nil
    }
  }

  private func activate(_ profile: WiFiProfile, for target: String, in manager: NetworkManager) async throws
    -> BusInterface
  {
    let reply = try await withTimeout(WiFiLimits.activation) {
      try await manager.bus.call(
        "AddAndActivateConnection2", of: NetworkManager.root, profile.settings, .objectPath(path),
        .objectPath(target),
        .properties(["persist": .string("volatile"), "bind-activation": .string("dbus-client")]))
    }
    guard let active = reply?.values.dropFirst().first?.text else { throw WiFiObstacle.failed }
    return NetworkManager.interface("Connection.Active", at: active)
  }

  /// The former profile may be one that does not connect by itself. One that the user has chosen since stays.
  private func restore(_ former: String?, after active: String, in manager: NetworkManager) async throws {
    _ = try? await manager.bus.call("DeactivateConnection", of: NetworkManager.root, .objectPath(active))
    let isIdle = try await manager.poll(upTo: WiFiLimits.cleanUp) {
      let present = try await manager.path("ActiveConnection", of: interface)
      return present == active ? nil : present == nil
    }
    guard isIdle, let former else { return }
    try await manager.bus.call(
      "ActivateConnection", of: NetworkManager.root, .objectPath(former), .objectPath(path), .objectPath("/"))
  }
}
