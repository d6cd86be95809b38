import MultipeerConnectivity

/// A list of devices, invitations that the user answers, and a chat.
final class DeviceListChat: Sample, MCNearbyServiceAdvertiserDelegate, MCNearbyServiceBrowserDelegate {
  private var devices: [MCPeerID] = []
  private var advertiser: MCNearbyServiceAdvertiser?
  private var browser: MCNearbyServiceBrowser?
  private var answer: ((Bool, MCSession?) -> Void)?

  override func start() {
    advertise(mood: "calm")
    browser = MCNearbyServiceBrowser(peer: peerID, serviceType: Self.serviceType.lowercased())
    browser?.delegate = self
    browser?.startBrowsingForPeers()
  }

  override func obey(_ words: [String]) {
    switch words[0] {
    case "invite":
      let device = devices.first { $0.displayName == words[1] }!
      browser?.invitePeer(device, to: session, withContext: Data("tea?".utf8), timeout: Double(words[2])!)
    case "accept":
      answer?(true, session)
      advertiser?.stopAdvertisingPeer()
    case "decline": answer?(false, nil)
    case "mood": advertise(mood: words[1])
    case "hide": advertiser = nil
    case "leave": session.disconnect()
    default:
      do {
        try session.send(
          Data(words.joined(separator: " ").utf8), toPeers: session.connectedPeers, with: .reliable)
      } catch {
        say("not sent: \(error.localizedDescription)")
      }
    }
  }

  private func advertise(mood: String) {
    advertiser?.stopAdvertisingPeer()
    advertiser = MCNearbyServiceAdvertiser(
      peer: peerID, discoveryInfo: ["mood": mood], serviceType: Self.serviceType)
    advertiser?.delegate = self
    advertiser?.startAdvertisingPeer()
  }

  func advertiser(
    _ advertiser: MCNearbyServiceAdvertiser, didReceiveInvitationFromPeer peerID: MCPeerID,
    withContext context: Data?, invitationHandler: @escaping (Bool, MCSession?) -> Void
  ) {
    answer = invitationHandler
    say("\(peerID.displayName) asks: \(String(decoding: context ?? Data(), as: UTF8.self))")
  }

  func browser(
    _ browser: MCNearbyServiceBrowser, foundPeer peerID: MCPeerID, withDiscoveryInfo info: [String: String]?
  ) {
    devices.append(peerID)
    say("found \(peerID.displayName) \(peerID.hashValue) \(info?["mood"] ?? "")")
  }

  func browser(_ browser: MCNearbyServiceBrowser, lostPeer peerID: MCPeerID) {
    devices.removeAll { $0 == peerID }
    say("lost \(peerID.displayName), leaving \(devices.count)")
  }

  override func session(_ session: MCSession, didReceive data: Data, fromPeer peerID: MCPeerID) {
    say("\(peerID.displayName): \(String(decoding: data, as: UTF8.self))")
  }
}
