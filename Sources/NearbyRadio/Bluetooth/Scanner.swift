import Nearby
import NearbyDBus
import NearbySystem

/// Listens for advertisements, and probes each to learn who is behind it.
final class Scanner: Sendable {
  private let feed: Browser.Feed
  private let sightings: Monitor<Sightings> = Monitor(Sightings())
  private let probes: TaskScope = TaskScope()

  init(feed: Browser.Feed) { self.feed = feed }

  /// Returns once the task is cancelled. Scanning ends with the connection to the bus.
  func run() async {
    while !Task.isCancelled {
      do {
        try await scan(with: BlueZ())
      } catch  where !Task.isCancelled {
        feed.report(BluetoothFault(error).error)
        change { $0.forgetSilent(at: .now) }
        try? await Task.sleep(for: BluetoothLimits.retry)
      } catch {}
    }
    await probes.close()
  }

  private func scan(with bluez: BlueZ) async throws {
    let adapter = try await bluez.adapter()
    try await bluez.bus.withSignals { signals in
      try await withThrowingDiscardingTaskGroup { group in
        group.addTask { try await self.listen(to: signals, of: bluez, on: adapter) }
        group.addTask { try await self.scanAndProbeInTurn(with: bluez, on: adapter) }
      }
    }
  }

  private func listen(to signals: Mailbox<BusMessage>, of bluez: BlueZ, on adapter: Adapter) async throws {
    let uuid = try Advertisement.uuid(for: feed.serviceType)
    while let signal = try await signals.next() {
      for change in BlueZ.Change.all(in: signal) where change.path.hasPrefix(adapter.path + "/") {
        guard let data = change.properties["ServiceData"]?[uuid],
          let advertisement = try? Advertisement(decoding: data.bytes),
          let device = try? await bluez.address(ofDeviceAt: change.path)
        else { continue }
        let route = ChannelRoute(device: device, psm: advertisement.psm, adapter: adapter.address)
        sightings.update { $0.hear(token: advertisement.token, along: route, at: .now) }
      }
    }
  }

  private func scanAndProbeInTurn(with bluez: BlueZ, on adapter: Adapter) async throws {
    // A key of its own, so that looking tells nobody who looks.
    let prober = try LocalPeer(name: "browser")
    while true {
      try await bluez.startScanning(on: adapter)
      try await wait(atMost: BluetoothLimits.scan) { !$0.due.isEmpty }
      try await bluez.stopScanning(on: adapter)
      change { $0.forgetSilent(at: .now) }
      let routes = sightings.update { $0.beginProbes() }
      for route in routes { probes.run { await self.probe(along: route, as: prober) } }
      if !routes.isEmpty { try await wait(atMost: BluetoothLimits.scanPause) { !$0.isProbing } }
    }
  }

  private func probe(along route: ChannelRoute, as prober: LocalPeer) async {
    let found = try? await withProbe(prober, to: Destination(addresses: [route.address]), over: [.bluetooth])
    {
      DiscoveredPeer(peer: $0.peer, info: $0.info, addresses: [$0.address])
    }
    change { $0.endProbe(along: route, finding: found, at: .now) }
  }

  private func wait(atMost limit: Duration, until condition: @escaping @Sendable (Sightings) -> Bool)
    async throws
  {
    try await withTimeout(limit) { try await self.sightings.waitUntil(condition) }
  }

  /// Shows the list under the lock, so that an older one cannot overtake it.
  private func change(_ body: (inout Sightings) -> Void) {
    sightings.update { sightings in
      body(&sightings)
      feed.show(sightings.peers)
    }
  }
}
