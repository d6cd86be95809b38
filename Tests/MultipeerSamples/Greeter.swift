// The example of MultipeerConnectivity.md, which a test keeps equal to it.

import MultipeerConnectivity

final class Greeter: NSObject {
  let me = MCPeerID(displayName: "")
  lazy var session = MCSession(peer: me)
  lazy var advertiser = MCNearbyServiceAdvertiser(peer: me, discoveryInfo: nil, serviceType: "greeter")
  lazy var browser = MCNearbyServiceBrowser(peer: me, serviceType: "greeter")

  func run() {
    (session.delegate, advertiser.delegate, browser.delegate) = (self, self, self)
    advertiser.startAdvertisingPeer()
    browser.startBrowsingForPeers()
    RunLoop.main.run()
  }
}

extension Greeter: MCNearbyServiceBrowserDelegate, MCNearbyServiceAdvertiserDelegate, MCSessionDelegate {
  func browser(_: MCNearbyServiceBrowser, foundPeer peer: MCPeerID, withDiscoveryInfo: [String: String]?) {
    browser.invitePeer(peer, to: session, withContext: nil, timeout: 10)
  }

  func advertiser(
    _: MCNearbyServiceAdvertiser, didReceiveInvitationFromPeer: MCPeerID, withContext: Data?,
    invitationHandler: @escaping (Bool, MCSession?) -> Void
  ) {
    invitationHandler(true, session)
  }

  func session(_ session: MCSession, peer: MCPeerID, didChange state: MCSessionState) {
    if state == .connected { try? session.send(Data("hello".utf8), toPeers: [peer], with: .reliable) }
  }

  func session(_: MCSession, didReceive data: Data, fromPeer peer: MCPeerID) {
    debugPrint(peer.displayName, String(decoding: data, as: UTF8.self))
  }

  func browser(_: MCNearbyServiceBrowser, lostPeer: MCPeerID) {}
  func session(_: MCSession, didReceive: InputStream, withName: String, fromPeer: MCPeerID) {}
  func session(_: MCSession, didStartReceivingResourceWithName: String, fromPeer: MCPeerID, with: Progress) {}
  func session(
    _: MCSession, didFinishReceivingResourceWithName: String, fromPeer: MCPeerID, at: URL?, withError: Error?
  ) {}
}
