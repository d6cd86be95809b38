public import Foundation
import Nearby
import Synchronization

/// Hears what a browser finds, on the main queue.
public protocol MCNearbyServiceBrowserDelegate: NSObjectProtocol {
  /// A peer has appeared. One whose info changes is lost and found again.
  func browser(
    _ browser: MCNearbyServiceBrowser, foundPeer peerID: MCPeerID, withDiscoveryInfo info: [String: String]?)

  /// A peer no longer advertises. It may still be connected.
  func browser(_ browser: MCNearbyServiceBrowser, lostPeer peerID: MCPeerID)

  /// Browsing could not start.
  func browser(_ browser: MCNearbyServiceBrowser, didNotStartBrowsingForPeers error: any Error)
}

extension MCNearbyServiceBrowserDelegate {
  /// Does nothing.
  public func browser(_ browser: MCNearbyServiceBrowser, didNotStartBrowsingForPeers error: any Error) {}
}

/// Finds the peers that advertise one service type, and invites them.
open class MCNearbyServiceBrowser: NSObject, @unchecked Sendable {
  /// The peer that browses, which is never found.
  public let myPeerID: MCPeerID
  /// The kind of program, as it was given.
  public let serviceType: String

  private let weakDelegate: Weak<any MCNearbyServiceBrowserDelegate> = Weak()
  private let browsing: StoppableTask = StoppableTask()
  /// The latest listing of each peer. It outlasts a stop, since programs stop browsing and then invite.
  private let listings: Mutex<[DeviceID: DiscoveredPeer]> = Mutex([:])

  /// Makes a browser. A bad service type is reported to the delegate when it starts.
  public init(peer myPeerID: MCPeerID, serviceType: String) {
    self.myPeerID = myPeerID
    self.serviceType = serviceType
  }

  /// Who hears of peers.
  open weak var delegate: (any MCNearbyServiceBrowserDelegate)? {
    get { weakDelegate.value }
    set { weakDelegate.value = newValue }
  }

  /// Starts browsing. Every peer that is nearby is reported as found.
  open func startBrowsingForPeers() {
    browsing.start { [weak self, serviceType, own = myPeerID.id] in
      try await withBrowser(for: ServiceType(serviceType)) { browser in
        var shown: [DeviceID: DiscoveredPeer] = [:]
        for await event in browser.events {
          var found: DiscoveredPeer?
          let id: DeviceID
          switch event {
          case .found(let listing), .changed(let listing): (id, found) = (listing.peer.id, listing)
          case .lost(let listing):
            // After a crash and a restart, one ID is listed twice for a while.
            (id, found) = (listing.peer.id, browser.peers.first { $0.peer.id == listing.peer.id })
          }
          guard id != own else { continue }
          let old = shown[id]
          shown[id] = found
          await unlessStopped { [self, found] in self?.report(id, from: old, to: found) }
        }
      }
    } onFailure: { [weak self] error in
      if let self { delegate?.browser(self, didNotStartBrowsingForPeers: error) }
    }
  }

  /// Stops browsing. Peers that were found can still be invited.
  open func stopBrowsingForPeers() { browsing.stop() }

  /// Invites a peer that was found. The outcome reaches the session's delegate as a change of state.
  open func invitePeer(
    _ peerID: MCPeerID, to session: MCSession, withContext context: Data?, timeout: TimeInterval
  ) {
    session.driver.invite(peerID, at: destination(of: peerID), context: context, timeout: timeout)
  }

  func destination(of peerID: MCPeerID) -> Destination? {
    listings.withLock { $0[peerID.id] }.map(Destination.init) ?? peerID.destination
  }

  private func report(_ id: DeviceID, from old: DiscoveredPeer?, to new: DiscoveredPeer?) {
    listings.withLock { $0[id] = new }
    guard old?.peer != new?.peer || old?.info != new?.info else { return }
    if let old { delegate?.browser(self, lostPeer: MCPeerID(old.peer)) }
    guard let new else { return }
    let info = new.info.isEmpty ? nil : new.info
    delegate?.browser(self, foundPeer: MCPeerID(new.peer, at: Destination(new)), withDiscoveryInfo: info)
  }
}
