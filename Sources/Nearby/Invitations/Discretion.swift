import NearbySystem

/// Decides what a listener says of itself to each dialler, who has seen its key by then.
package final class Discretion: Sendable {
  private struct State {
    var exposure: Exposure
    var isListed: Bool = true
  }

  private let state: Locked<State>
  private let confidesIn: @Sendable (DeviceID) async -> Bool

  /// Outside `exposure`, only the devices that it `confidesIn` are told the name.
  package init(
    _ exposure: Exposure, confidesIn: @escaping @Sendable (DeviceID) async -> Bool = { _ in false }
  ) {
    (state, self.confidesIn) = (Locked(State(exposure: exposure)), confidesIn)
  }

  var exposure: Exposure {
    get { state.withLock { $0.exposure } }
    set { state.withLock { $0.exposure = newValue } }
  }

  var isListed: Bool {
    get { state.withLock { $0.isListed } }
    set { state.withLock { $0.isListed = newValue } }
  }

  /// `local`, as `peer` may know it.
  func showing(_ local: Peer, to peer: Peer, at address: PeerAddress) async -> Peer {
    if exposure.covers(Exposure.Origin(of: address)) || peer.id == local.id { return local }
    if await confidesIn(peer.id) { return local }
    return Peer(id: local.id, instance: local.instance, name: Peer.withheldName)
  }
}
