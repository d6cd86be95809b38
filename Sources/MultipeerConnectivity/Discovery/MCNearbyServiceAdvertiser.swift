public import Foundation
import Nearby

/// Hears of an advertiser's invitations, on the main queue.
public protocol MCNearbyServiceAdvertiserDelegate: NSObjectProtocol {
  /// A peer invites this one. Call the handler, from any thread, with the answer and the session to join.
  func advertiser(
    _ advertiser: MCNearbyServiceAdvertiser, didReceiveInvitationFromPeer peerID: MCPeerID,
    withContext context: Data?, invitationHandler: @escaping (Bool, MCSession?) -> Void)

  /// Advertising could not start.
  func advertiser(_ advertiser: MCNearbyServiceAdvertiser, didNotStartAdvertisingPeer error: any Error)
}

extension MCNearbyServiceAdvertiserDelegate {
  /// Does nothing.
  public func advertiser(_ advertiser: MCNearbyServiceAdvertiser, didNotStartAdvertisingPeer error: any Error)
  {}
}

/// Lets browsers find a peer and invite it.
open class MCNearbyServiceAdvertiser: NSObject, @unchecked Sendable {
  /// The peer that is advertised.
  public let myPeerID: MCPeerID
  /// What browsers see beside the name. Anyone on the network can read it.
  public let discoveryInfo: [String: String]?
  /// The kind of program, as it was given.
  public let serviceType: String

  private let weakDelegate: Weak<any MCNearbyServiceAdvertiserDelegate> = Weak()
  private let advertisement: Advertisement = Advertisement()

  /// Makes an advertiser. Bad arguments are reported to the delegate when it starts.
  public init(peer myPeerID: MCPeerID, discoveryInfo info: [String: String]?, serviceType: String) {
    self.myPeerID = myPeerID
    self.serviceType = serviceType
    discoveryInfo = info
  }

  /// Who answers invitations. Without one they are declined.
  open weak var delegate: (any MCNearbyServiceAdvertiserDelegate)? {
    get { weakDelegate.value }
    set { weakDelegate.value = newValue }
  }

  /// Starts advertising.
  open func startAdvertisingPeer() {
    advertisement.start(myPeerID, info: discoveryInfo, serviceType: serviceType) { [weak self] advertiser in
      let accepting = DispatchGroup()
      for await invitation in advertiser.invitations {
        await unlessStopped { [self] in self?.ask(about: invitation, accepting: accepting) }
      }
      // Programs stop advertising right after a yes, which must not turn into a no.
      await withCheckedContinuation { done in accepting.notify(queue: .global()) { done.resume() } }
    } onFailure: { [weak self] error in
      if let self { delegate?.advertiser(self, didNotStartAdvertisingPeer: error) }
    }
  }

  /// Stops advertising, and declines the invitations that have no answer yet.
  open func stopAdvertisingPeer() { advertisement.stop() }

  private func ask(about invitation: Invitation, accepting: DispatchGroup) {
    guard let delegate else { return invitation.decline() }
    let context = invitation.context.isEmpty ? nil : Data(invitation.context)
    delegate.advertiser(self, didReceiveInvitationFromPeer: MCPeerID(invitation.peer), withContext: context) {
      @Sendable isAccepted, session in
      guard isAccepted, let driver = session?.driver else { return invitation.decline() }
      accepting.enter()
      Task {
        await driver.accept(invitation)
        accepting.leave()
      }
    }
  }
}
