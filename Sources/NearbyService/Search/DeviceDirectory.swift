import Nearby
import NearbySystem

/// The devices nearby, by every protocol, for all the calls of one sender or fetcher.
///
/// A protocol discovers only while somebody looks by it: a send by address never pays for discovery, and
/// nothing is announced or asked during a transfer.
final class DeviceDirectory: Sendable {
  private struct Listing {
    var devices: [RemoteDevice] = []
    var lookers: Int = 0
    /// Kept to end the present discovery.
    var ending: Promise<Void>?
    var failure: (any Error)?
  }

  /// The preferred first.
  let protocols: [ProtocolName]
  let context: SendingContext

  private let finders: [ProtocolName: any DeviceFinder]
  private let listings: Monitor<[ProtocolName: Listing]> = Monitor([:])

  init(_ finders: [(ProtocolName, any DeviceFinder)], context: SendingContext) {
    protocols = finders.map(\.0)
    self.finders = Dictionary(finders) { first, _ in first }
    self.context = context
  }

  /// Those by which a name or a group may lead to a device.
  var namingProtocols: [ProtocolName] {
    protocols.filter { $0 == protocols.first || finders[$0]?.holdsNamesToKeys == true }
  }

  func finder(for name: ProtocolName) throws -> any DeviceFinder {
    guard let finder = finders[name] else { throw NearbyError.unlisted(name) }
    return finder
  }

  /// What the protocols have seen, in their order.
  func devices(by names: [ProtocolName]) -> [RemoteDevice] {
    listings.read { Self.devices(by: names, in: $0) }
  }

  /// Waits until `answer` finds something among the devices. Only the first protocol's failure is thrown: the
  /// others are extras, which this machine may lack the libraries for.
  func first<Value>(by names: [ProtocolName], _ answer: ([RemoteDevice]) -> Value?) async throws -> Value {
    try await listings.wait { listings in
      if let failure = names.first.flatMap({ listings[$0]?.failure }) { throw failure }
      return answer(Self.devices(by: names, in: listings))
    }
  }

  /// Has the protocols discover until the task is cancelled, each `delay` after the one before it.
  func look(by names: [ProtocolName], delay: Duration) async {
    var started: [ProtocolName] = []
    defer { started.forEach(stopLooking) }
    for name in names {
      if !started.isEmpty, delay > .zero { try? await Task.sleep(for: delay) }
      guard !Task.isCancelled else { return }
      startLooking(by: name, isExtra: !started.isEmpty)
      started.append(name)
    }
    try? await Promise<Void>().value
  }

  /// Passes the devices nearby to `show`, now and at each change, until the task is cancelled.
  func watchNearby(by names: [ProtocolName]? = nil, _ show: ([RemoteDevice]) -> Void) async throws {
    let protocols = names ?? protocols
    try await context.refresh()
    let distant = DistantDevices(in: context) { self.listings.update { _ in } }
    try await withThrowingTaskGroup(of: Void.self) { group in
      group.addTask { await self.look(by: protocols, delay: .zero) }
      if protocols.contains(.nearby) { group.addTask { await distant.run() } }
      defer { group.cancelAll() }
      var shown: [RemoteDevice]?
      while true {
        let seen = try await first(by: protocols) { discovered in
          let all = distant.added(to: discovered)
          return all == shown ? nil : all
        }
        shown = seen
        show(listing(seen))
      }
    }
  }

  func nearby(within time: Duration) async throws -> [RemoteDevice] {
    let latest = Locked<[RemoteDevice]>([])
    try await withTimeout(time) { try await self.watchNearby { list in latest.withLock { $0 = list } } }
    return latest.withLock { $0 }
  }

  private func listing(_ seen: [RemoteDevice]) -> [RemoteDevice] {
    var listed: [RemoteDevice] = []
    for name in protocols {
      let news = seen.filter { $0.protocolName == name && !listed.contains(where: $0.isAlso) }
      listed += news.map(context.recognising).sorted { $0.name.lowercased() < $1.name.lowercased() }
    }
    return listed.filter { !$0.isThisDevice } + listed.filter(\.isThisDevice)
  }

  private static func devices(by names: [ProtocolName], in listings: [ProtocolName: Listing])
    -> [RemoteDevice]
  {
    names.flatMap { listings[$0]?.devices ?? [] }
  }

  private func startLooking(by name: ProtocolName, isExtra: Bool) {
    let ending = Promise<Void>()
    let isFirst = listings.update { listings in
      var listing = listings[name] ?? Listing()
      defer { listings[name] = listing }
      listing.lookers += 1
      guard listing.lookers == 1, listing.failure == nil else { return false }
      listing.ending = ending
      return true
    }
    guard isFirst, let finder = finders[name] else { return }
    context.tasks.run { [self] in
      do {
        try await cancelling {
          try await finder.discover { devices in self.listings.update { $0[name]?.devices = devices } }
        } when: {
          try await ending.value
        }
      } catch is CancellationError {
      } catch {
        listings.update { $0[name]?.failure = error }
        guard isExtra else { return }
        let sentence = "not looking for \(finder.title) devices: \(error)"
        context.events.send(
          [.damagedFile, .systemPolicy].contains(NearbyError(wrapping: error).code)
            ? .notice(sentence) : .trace(sentence))
      }
    }
  }

  private func stopLooking(by name: ProtocolName) {
    listings.update { listings in
      listings[name]?.lookers -= 1
      return listings[name]?.lookers == 0 ? listings[name]?.ending.take() : nil
    }?.succeed(())
  }
}

extension NearbyError {
  static func unlisted(_ name: ProtocolName) -> NearbyError {
    NearbyError(.invalidArgument, "the sender's options do not list the protocol '\(name)'")
  }
}
