import MultipeerConnectivity.MCPeerID

func say(_ line: String) { FileHandle.standardOutput.write(Data("\(line)\n".utf8)) }

/// What the samples share: a peer ID that is kept between runs, and a session whose changes are printed.
class Sample: NSObject, MCSessionDelegate {
  static let serviceType = "MPC-Sample"

  let peerID: MCPeerID
  let session: MCSession

  override init() {
    let archive = URL(fileURLWithPath: "peer-id")
    let stored = try? NSKeyedUnarchiver.unarchivedObject(
      ofClass: MCPeerID.self, from: Data(contentsOf: archive))
    peerID = stored ?? MCPeerID(displayName: Host.current().localizedName ?? "")
    try! NSKeyedArchiver.archivedData(withRootObject: peerID, requiringSecureCoding: true).write(to: archive)
    session = MCSession(peer: peerID, securityIdentity: nil, encryptionPreference: .none)
    super.init()
    session.delegate = self
    say("I am \(peerID.displayName) \(peerID.hashValue)")
  }

  func start() {}

  func obey(_ words: [String]) {}

  func connectedPeer(named name: String) -> MCPeerID {
    session.connectedPeers.first { $0.displayName == name }!
  }

  func session(_ session: MCSession, peer peerID: MCPeerID, didChange state: MCSessionState) {
    switch state {
    case .connecting: say("\(peerID.displayName) is connecting")
    case .connected: say("\(peerID.displayName) is connected")
    case .notConnected: say("\(peerID.displayName) is not connected")
    @unknown default: break
    }
  }

  func session(_ session: MCSession, didReceive data: Data, fromPeer peerID: MCPeerID) {}

  func session(
    _ session: MCSession, didReceive stream: InputStream, withName streamName: String,
    fromPeer peerID: MCPeerID
  ) {}

  func session(
    _ session: MCSession, didStartReceivingResourceWithName resourceName: String, fromPeer peerID: MCPeerID,
    with progress: Progress
  ) {}

  func session(
    _ session: MCSession, didFinishReceivingResourceWithName resourceName: String, fromPeer peerID: MCPeerID,
    at localURL: URL?, withError error: Error?
  ) {}
}

/// Invites everyone that it finds, and accepts everyone.
class OpenSample: Sample, MCNearbyServiceAdvertiserDelegate, MCNearbyServiceBrowserDelegate {
  lazy var advertiser = MCNearbyServiceAdvertiser(
    peer: peerID, discoveryInfo: nil, serviceType: Self.serviceType)
  lazy var browser = MCNearbyServiceBrowser(peer: peerID, serviceType: Self.serviceType)

  override func start() {
    advertiser.delegate = self
    advertiser.startAdvertisingPeer()
    browser.delegate = self
    browser.startBrowsingForPeers()
  }

  func advertiser(
    _ advertiser: MCNearbyServiceAdvertiser, didReceiveInvitationFromPeer peerID: MCPeerID,
    withContext context: Data?, invitationHandler: @escaping (Bool, MCSession?) -> Void
  ) {
    invitationHandler(true, session)
  }

  func browser(
    _ browser: MCNearbyServiceBrowser, foundPeer peerID: MCPeerID, withDiscoveryInfo info: [String: String]?
  ) {
    browser.invitePeer(peerID, to: session, withContext: nil, timeout: 10)
  }

  func browser(_ browser: MCNearbyServiceBrowser, lostPeer peerID: MCPeerID) {}
}
