import NearbySystem

/// Follows the interfaces on which discovery runs, as they come, go and change.
final class InterfaceTracker {
  private let options: DiscoveryOptions
  /// Nil where a sandbox forbids netlink. No interface can be listed there either.
  private let monitor: InterfaceMonitor?
  private var isStale: Bool = true

  /// By index.
  private(set) var interfaces: [UInt32: NetworkInterface] = [:]
  /// Why the interfaces could not be listed.
  private(set) var problem: NearbyError?

  init(options: DiscoveryOptions, waker: DriverWaker) {
    self.options = options
    monitor = try? InterfaceMonitor(wake: waker.wake)
  }

  /// Updates `interfaces`, and returns the indices of those that came, went or changed.
  func refresh() -> Set<UInt32> {
    guard monitor?.takeChange() == true || isStale else { return [] }
    let earlier = interfaces
    do {
      let usable = try options.usableInterfaces()
      interfaces = Dictionary(usable.map { ($0.index, $0) }) { first, _ in first }
      problem = nil
    } catch {
      problem = NearbyError(.systemFailure, "cannot list the network interfaces: \(error)", cause: error)
    }
    isStale = problem != nil
    return Set(earlier.keys).union(interfaces.keys).filter { earlier[$0] != interfaces[$0] }
  }
}
