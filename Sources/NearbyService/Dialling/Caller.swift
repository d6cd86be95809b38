import Nearby
import NearbySystem

/// The dialling side of a sender or a fetcher: what it knows, and whom it sees. All its calls share that.
struct Caller: Sendable {
  let context: SendingContext
  let directory: DeviceDirectory

  /// The preferred protocol comes first.
  init(_ context: SendingContext, findingBy finders: [(ProtocolName, any DeviceFinder)]) {
    self.context = context
    directory = DeviceDirectory(finders, context: context)
  }

  /// Passes the devices nearby to `show`, now and at each change, until the task is cancelled.
  func watchNearby(_ show: ([RemoteDevice]) -> Void) async throws {
    try await context.refresh()
    try await withThrowingTaskGroup(of: Void.self) { group in
      group.addTask { await directory.look(by: directory.protocols, delay: .zero) }
      defer { group.cancelAll() }
      var shown: [RemoteDevice]?
      while true {
        let seen = try await directory.first(by: directory.protocols) { $0 == shown ? nil : $0 }
        shown = seen
        show(listing(seen))
      }
    }
  }

  func nearby(within time: Duration) async throws -> [RemoteDevice] {
    let latest = Locked<[RemoteDevice]>([])
    try await withTimeout(time) { try await watchNearby { list in latest.withLock { $0 = list } } }
    return latest.withLock { $0 }
  }

  private func listing(_ seen: [RemoteDevice]) -> [RemoteDevice] {
    var listed: [RemoteDevice] = []
    for name in directory.protocols {
      let news = seen.filter { $0.protocolName == name && !listed.contains(where: $0.isAlso) }
      listed += news.map(context.recognising).sorted { $0.name.lowercased() < $1.name.lowercased() }
    }
    return listed.filter { !$0.isThisDevice } + listed.filter(\.isThisDevice)
  }
}
