import Nearby
import Synchronization

/// The advertising behind an advertiser or an assistant.
final class Advertisement: Sendable {
  /// By peer and type. A program changes its info with a new advertiser, which must follow the old one's goodbye.
  private static let latest: Mutex<[String: Task<Void, Never>]> = Mutex([:])

  private let task: StoppableTask = StoppableTask()

  func start(
    _ peer: MCPeerID, info: [String: String]?, serviceType: String,
    serve: @escaping @Sendable (Advertiser) async -> Void, onFailure: @escaping @MainActor (MCError) -> Void
  ) {
    let local = Result(catching: peer.loadLocalPeer)
    let key = "\(peer.id) \(serviceType.lowercased())"
    Self.latest.withLock { latest in
      let previous = latest[key]
      latest[key] = task.start {
        if let previous, previous.isCancelled { await previous.value }
        try await withAdvertiser(local.get(), serviceType: ServiceType(serviceType), info: info ?? [:], serve)
      } onFailure: {
        onFailure($0)
      }
    }
  }

  func stop() { task.stop() }
}
