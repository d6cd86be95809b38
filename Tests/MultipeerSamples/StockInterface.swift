import MultipeerConnectivity

/// Prints no changes, which would land in the middle of a dialog.
class StockSample: Sample {
  override func session(_ session: MCSession, peer peerID: MCPeerID, didChange state: MCSessionState) {}
}

/// Hosts a session behind the stock question.
final class StockHost: StockSample, MCAdvertiserAssistantDelegate {
  private lazy var assistant = MCAdvertiserAssistant(
    serviceType: Self.serviceType, discoveryInfo: nil, session: session)

  override func start() {
    assistant.delegate = self
    assistant.start()
  }

  func advertiserAssistantDidDismissInvitation(_ advertiserAssistant: MCAdvertiserAssistant) {
    say("question gone")
  }
}

/// Joins a host from the stock picker, which leaves out carol.
final class StockGuest: StockSample, MCBrowserViewControllerDelegate {
  private lazy var picker = MCBrowserViewController(serviceType: Self.serviceType, session: session)

  override func start() {
    picker.delegate = self
    picker.maximumNumberOfPeers = 2
    picker.present()
  }

  func browserViewController(
    _ browserViewController: MCBrowserViewController, shouldPresentNearbyPeer peerID: MCPeerID,
    withDiscoveryInfo info: [String: String]?
  ) -> Bool {
    peerID.displayName != "carol"
  }

  func browserViewControllerDidFinish(_ browserViewController: MCBrowserViewController) {
    say("done with \(session.connectedPeers.map(\.displayName))")
    browserViewController.dismiss(animated: true) { exit(0) }
  }

  func browserViewControllerWasCancelled(_ browserViewController: MCBrowserViewController) { exit(1) }
}
