import NearbySystem

/// The part of an announcement or a browser that owns sockets and reads the clock.
protocol DiscoveryDriver: AnyObject {
  /// Does all that can be done now, and returns the times at which there will be more.
  func step(at now: ContinuousClock.Instant) -> [ContinuousClock.Instant?]

  /// Says goodbye and lets go of everything, within a short bound.
  func stop() async
}

extension DiscoveryDriver {
  /// Runs until the task is cancelled.
  func run(wokenBy waker: DriverWaker) async {
    while !Task.isCancelled { await waker.wait(until: step(at: .now)) }
    await stop()
  }
}

/// The discovery of `Medium.ip`: DNS-SD over multicast DNS.
struct MulticastDNSSource: DiscoverySource {
  func announce(_ announcement: Announcement) async {
    await AnnouncementDriver(options: announcement.options, waker: announcement.waker) {
      announcement.presence
    } settle: {
      announcement.settle($0.subject, problem: $1)
    }.run(wokenBy: announcement.waker)
  }

  func browse(into feed: Browser.Feed) async {
    let waker = DriverWaker()
    var list = PeerList(excluding: feed.browser.excluded)
    await BrowserDriver(for: feed.serviceType, options: feed.options, waker: waker) { instances in
      list.update(from: instances.compactMap(Sighting.init))
      feed.show(list.peers)
      feed.browser.show(veiled: Set(instances.compactMap(VeiledPeer.init)))
    } onStart: {
      feed.browser.started.succeed($0)
    }.run(wokenBy: waker)
  }
}

/// Wakes a driver from any thread. A wake-up is remembered until the driver next waits.
final class DriverWaker: Sendable {
  private let isWoken: Monitor<Bool> = Monitor(false)

  func wake() { isWoken.update { $0 = true } }

  /// Returns at a wake-up, at the earliest of `deadlines`, or when the task is cancelled.
  func wait(until deadlines: [ContinuousClock.Instant?]) async {
    let limit = deadlines.compactMap { $0 }.min().map { $0 - .now }
    _ = try? await withTimeout(limit) { try await self.isWoken.waitUntil { $0 } }
    isWoken.update { $0 = false }
  }
}
