import NearbySystem

/// The devices that this process has taken for direct links, and the access point that its links share.
enum RaisedLinks {
  private struct AccessPoint {
    let device: String
    let channel: WiFiChannel
    let credentials: Promise<WiFiCredentials>
    let holder: Task<Void, Never>
    var userCount: Int = 0
  }

  private static let devices: Locked<Set<String>> = Locked([])
  private static let accessPoint: Locked<AccessPoint?> = Locked(nil)

  /// A Wi-Fi Direct group gets an interface of its own, whose name is known only once it is in use.
  static func contains(_ interface: String) -> Bool {
    devices.withLock {
      $0.contains { $0 == interface || ($0.hasPrefix("p2p-") && interface.hasPrefix("p2p-")) }
    }
  }

  static func claim(_ device: String) throws(WiFiObstacle) {
    guard devices.withLock({ $0.insert(device).inserted }) else { throw .busy }
  }

  static func release(_ device: String) { devices.withLock { _ = $0.remove(device) } }

  static func accessPointChannel(of device: String) -> WiFiChannel? {
    accessPoint.withLock { $0?.device == device ? $0?.channel : nil }
  }

  /// Runs `body` once the access point is up. The first caller raises it, and the last takes it down.
  static func withAccessPoint(
    of radio: WiFiRadio, on channel: WiFiChannel, leaving: Bool,
    _ body: (WiFiCredentials) async throws -> Void
  ) async throws {
    let credentials = try accessPoint.withLock { shared in
      var point = shared ?? raise(on: radio.device, channel: channel, leaving: leaving)
      guard point.channel == channel else { throw WiFiObstacle.busy }
      point.userCount += 1
      shared = point
      return point.credentials
    }
    try await running {
      try await body(credentials.value)
    } thenAlways: {
      let holder = accessPoint.withLock { shared in
        shared?.userCount -= 1
        return shared?.userCount == 0 ? shared.take()?.holder : nil
      }
      holder?.cancel()
      await holder?.value
    }
  }

  private static func raise(on device: WiFiDevice, channel: WiFiChannel, leaving: Bool) -> AccessPoint {
    let (credentials, isUp) = (WiFiCredentials(), Promise<WiFiCredentials>())
    let holder = Task {
      do {
        try await device.withProfile(.accessPoint(credentials, channel), leaving: leaving) {
          isUp.succeed(credentials)
          try await Task.sleep(for: TimeSpan.forever)
        }
      } catch {
        isUp.fail(error)
      }
    }
    return AccessPoint(device: device.name, channel: channel, credentials: isUp, holder: holder)
  }
}
