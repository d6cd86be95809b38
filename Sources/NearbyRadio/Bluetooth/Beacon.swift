import Nearby
import NearbyDBus
import NearbySystem

/// Keeps one announcement on the air, through whatever happens to the adapter and the daemon.
final class Beacon: Sendable {
  private struct State {
    var advertisement: Advertisement
    /// What a probe learns under the present token.
    var info: [String: String]?
    /// Where the advertisement is registered.
    var adapter: Adapter?
    /// Whether nothing has failed or interrupted it since it was last announced.
    var isCurrent: Bool = false
  }

  /// Each beacon has a connection of its own, so one path serves.
  private static let path: String = "/nearby/advertisement"

  private let announcement: Announcement
  private let bluez: BlueZ
  private let state: Locked<State>

  /// Returns once the task is cancelled. The advertisement goes with the connection to the bus.
  static func run(for announcement: Announcement) async {
    do {
      try await Beacon(for: announcement).run()
    } catch {
      await announcement.follow { _ in BluetoothFault(error).error }
    }
  }

  private init(for announcement: Announcement) async throws {
    self.announcement = announcement
    bluez = try await BlueZ()
    state = Locked(State(advertisement: Advertisement(psm: announcement.port)))
    let uuid = try Advertisement.uuid(for: announcement.serviceType)
    try bluez.bus.serve(at: Self.path) { [state] in
      state.withLock { $0.advertisement }.properties(under: uuid)
    }
  }

  private func run() async {
    await bluez.bus.withSignals { signals in
      await withDiscardingTaskGroup { group in
        group.addTask { await Connections.tend(with: self.bluez) }
        group.addTask { try? await self.replaceTokens() }
        group.addTask {
          while let signal = try? await signals.next() {
            guard Self.interrupts(signal) else { continue }
            self.state.withLock { $0.isCurrent = false }
            self.announcement.announceAgain()
          }
        }
        await announcement.follow(announce)
      }
    }
  }

  private func replaceTokens() async throws {
    while true {
      try await Task.sleep(for: BluetoothLimits.tokenLifetime)
      state.withLock { $0.info = nil }
      announcement.announceAgain()
    }
  }

  private func announce(_ info: [String: String]?) async -> NearbyError? {
    guard state.withLock({ !$0.isCurrent || $0.info != info }) else { return nil }
    let earlier = state.withLock { state in
      state.isCurrent = true
      if exchange(&state.info, with: info) != info {
        state.advertisement = Advertisement(psm: announcement.port)
      }
      return state.adapter.take()
    }
    if let earlier { try? await bluez.stopAdvertising(Self.path, on: earlier) }
    guard info != nil else { return nil }
    do {
      let adapter = try await bluez.adapter()
      guard announcement.port != 0 else { throw BluetoothFault.failed("no channel can be opened") }
      state.withLock { $0.adapter = adapter }
      try await bluez.startAdvertising(Self.path, on: adapter)
      return nil
    } catch {
      state.withLock { $0.isCurrent = false }
      return BluetoothFault(error).error
    }
  }

  /// Whether advertising has stopped or can start. An adapter stops when any device connects.
  static func interrupts(_ signal: BusMessage) -> Bool {
    if signal.member == "InterfacesRemoved" {
      return signal.values.last?.elements.contains(.string(BlueZ.adapterInterface)) == true
    }
    return BlueZ.Change.all(in: signal).contains { change in
      switch change.interface {
      case BlueZ.deviceInterface: change.properties["Connected"]?.isTrue == true
      case BlueZ.adapterInterface: change.properties["Powered"] != nil
      case BlueZ.advertisingInterface: signal.member == "InterfacesAdded"
      default: false
      }
    }
  }
}
