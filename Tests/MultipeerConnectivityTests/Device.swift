import MultipeerConnectivity
import Synchronization
import Testing

/// A session and its delegate, which joins others by custom discovery and so multicasts nothing.
final class Device: NSObject, MCSessionDelegate, @unchecked Sendable {
  enum Call: Equatable {
    case state(MCSessionState)
    case data(Data)
    case resource(String, Data?)
  }

  let peerID: MCPeerID
  var session: MCSession!
  var admitsPeers = true
  /// While it is locked, the delegate is stuck in a message.
  let gate = DispatchSemaphore(value: 1)
  let certificates = Mutex<[String]>([])
  private let changed = NSCondition()
  private var calls: [Call] = []
  private var streams: [InputStream] = []

  init(_ name: String) {
    peerID = MCPeerID(displayName: name)
    session = MCSession(peer: peerID)
    super.init()
    session.delegate = self
  }

  static func pair() throws -> (Device, Device) {
    let (one, other) = (Device("one"), Device("other"))
    try one.connect(to: other)
    for device in [one, other] { #expect(try device.next(2) == [.state(.connecting), .state(.connected)]) }
    return (one, other)
  }

  func connectionData(for other: Device) throws -> Data {
    let result = Mutex<Data?>(nil)
    let done = DispatchSemaphore(value: 0)
    session.nearbyConnectionData(forPeer: other.peerID) { data, _ in
      result.withLock { $0 = data }
      done.signal()
    }
    _ = done.wait(timeout: .now() + 30)
    return try #require(result.withLock { $0 })
  }

  func connect(to other: Device) throws {
    let (mine, theirs) = try (connectionData(for: other), other.connectionData(for: self))
    session.connectPeer(other.peerID, withNearbyConnectionData: theirs)
    other.session.connectPeer(peerID, withNearbyConnectionData: mine)
  }

  func next(_ count: Int = 1) throws -> [Call] {
    try take { calls.count < count ? nil : (0..<count).map { _ in calls.removeFirst() } }
  }

  func nextStream() throws -> InputStream { try take { streams.popLast() } }

  private func take<Value>(_ attempt: () -> Value?) throws -> Value {
    let deadline = Date(timeIntervalSinceNow: 30)
    return try changed.withLock {
      repeat { if let value = attempt() { return value } } while changed.wait(until: deadline)
      throw MCError(.timedOut)
    }
  }

  private func note(_ change: () -> Void) {
    changed.withLock {
      change()
      changed.broadcast()
    }
  }

  func session(_ session: MCSession, peer peerID: MCPeerID, didChange state: MCSessionState) {
    note { calls.append(.state(state)) }
  }

  func session(_ session: MCSession, didReceive data: Data, fromPeer peerID: MCPeerID) {
    gate.wait()
    gate.signal()
    note { calls.append(.data(data.prefix(4))) }
  }

  func session(
    _ session: MCSession, didReceive stream: InputStream, withName streamName: String,
    fromPeer peerID: MCPeerID
  ) {
    note { streams.append(stream) }
  }

  func session(
    _ session: MCSession, didStartReceivingResourceWithName resourceName: String, fromPeer peerID: MCPeerID,
    with progress: Progress
  ) {}

  func session(
    _ session: MCSession, didFinishReceivingResourceWithName resourceName: String, fromPeer peerID: MCPeerID,
    at localURL: URL?, withError error: (any Error)?
  ) {
    note { calls.append(.resource(resourceName, localURL.flatMap { try? Data(contentsOf: $0) })) }
  }

  func session(
    _ session: MCSession, didReceiveCertificate certificate: [Any]?, fromPeer peerID: MCPeerID,
    certificateHandler: @escaping (Bool) -> Void
  ) {
    certificates.withLock { $0 += certificate as? [String] ?? [] }
    certificateHandler(admitsPeers)
  }
}
