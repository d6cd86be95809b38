import MultipeerConnectivity
import Testing

@Suite struct ValueTests {
  @Test func namesAreMadeToFitAndDoNotMakePeersEqual() {
    #expect(MCPeerID(displayName: "").displayName == ProcessInfo.processInfo.hostName)
    #expect(MCPeerID(displayName: String(repeating: "é", count: 99)).displayName.utf8.count == 62)
    #expect(MCPeerID(displayName: "a") != MCPeerID(displayName: "a"))
  }

  @Test func anErrorMatchesItsCodeAndBridges() {
    let error: any Error = MCError(.timedOut, userInfo: [NSLocalizedDescriptionKey: "too slow"])
    #expect(MCError.timedOut ~= error && !(MCError.cancelled ~= error))
    #expect((error as NSError).domain == MCErrorDomain && (error as NSError).code == 4)
    #expect(error.localizedDescription == "too slow")
  }

  @Test(.timeLimit(.minutes(1))) func aBadServiceTypeReachesTheDelegates() async {
    final class Listener: NSObject, MCNearbyServiceAdvertiserDelegate, MCNearbyServiceBrowserDelegate {
      let (errors, input) = AsyncStream<any Error>.makeStream()

      func advertiser(_: MCNearbyServiceAdvertiser, didNotStartAdvertisingPeer error: any Error) {
        input.yield(error)
      }
      func browser(_: MCNearbyServiceBrowser, didNotStartBrowsingForPeers error: any Error) {
        input.yield(error)
      }
      func advertiser(
        _: MCNearbyServiceAdvertiser, didReceiveInvitationFromPeer: MCPeerID, withContext: Data?,
        invitationHandler: @escaping (Bool, MCSession?) -> Void
      ) {}
      func browser(_: MCNearbyServiceBrowser, foundPeer: MCPeerID, withDiscoveryInfo: [String: String]?) {}
      func browser(_: MCNearbyServiceBrowser, lostPeer: MCPeerID) {}
    }
    let (peer, listener) = (MCPeerID(displayName: "a"), Listener())
    let advertiser = MCNearbyServiceAdvertiser(peer: peer, discoveryInfo: nil, serviceType: "_no._tcp")
    let browser = MCNearbyServiceBrowser(peer: peer, serviceType: "_no._tcp")
    for passing in [Listener()] { advertiser.delegate = passing }
    #expect(advertiser.delegate == nil)
    (advertiser.delegate, browser.delegate) = (listener, listener)
    advertiser.startAdvertisingPeer()
    browser.startBrowsingForPeers()
    let codes = await listener.errors.prefix(2).reduce([]) { $0 + [($1 as? MCError)?.code] }
    #expect(codes == [.invalidParameter, .invalidParameter])
    withExtendedLifetime((advertiser, browser, listener)) {}
  }

  @Test func theExampleInTheDocumentationIsCompiled() throws {
    let tests = URL(fileURLWithPath: #filePath).deletingLastPathComponent()
    func read(_ path: String) throws -> String {
      try String(contentsOf: tests.appending(path: path), encoding: .utf8)
    }
    let page = try read(
      "../../Sources/MultipeerConnectivity/MultipeerConnectivity.docc/MultipeerConnectivity.md")
    let listing = try #require(
      page.components(separatedBy: "```swift\n").last?.components(separatedBy: "```").first)
    #expect(try read("../MultipeerSamples/Greeter.swift").hasSuffix(listing))
  }
}
