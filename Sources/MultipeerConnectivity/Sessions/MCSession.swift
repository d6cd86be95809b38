public import Foundation
import Nearby

/// A group of up to eight peers, each with an encrypted link to every other. Dropping it disconnects.
open class MCSession: NSObject, @unchecked Sendable {
  /// The local peer.
  public let myPeerID: MCPeerID
  /// What was passed in. It is not used: the peer ID's own key is the identity.
  public let securityIdentity: [Any]?
  /// What was passed in. Links are encrypted whatever it is.
  public let encryptionPreference: MCEncryptionPreference

  let driver: SessionDriver
  private let customDiscovery: CustomDiscovery = CustomDiscovery()
  private let weakDelegate: Weak<any MCSessionDelegate> = Weak()

  /// Makes a session with no other peer in it.
  public convenience init(peer myPeerID: MCPeerID) {
    self.init(peer: myPeerID, securityIdentity: nil, encryptionPreference: .required)
  }

  /// Makes a session with no other peer in it. The security settings are kept, and change nothing.
  public init(
    peer myPeerID: MCPeerID, securityIdentity identity: [Any]?, encryptionPreference: MCEncryptionPreference
  ) {
    self.myPeerID = myPeerID
    self.encryptionPreference = encryptionPreference
    securityIdentity = identity
    driver = SessionDriver(myPeerID)
    super.init()
    driver.start(for: self)
  }

  deinit { driver.disconnect(forGood: true) }

  /// Who hears of the session.
  open weak var delegate: (any MCSessionDelegate)? {
    get { weakDelegate.value }
    set { weakDelegate.value = newValue }
  }

  /// The other peers that are connected, in the order in which they joined.
  open var connectedPeers: [MCPeerID] { driver.members.map(\.peerID) }

  /// Queues a message of at most 16 MiB for all of `peerIDs`, or throws and queues it for none.
  ///
  /// It blocks while 32 MiB wait for one of them, and throws ``MCError/timedOut`` after 10 seconds of that.
  /// An unreliable message of more than 1,100 bytes goes reliably.
  open func send(_ data: Data, toPeers peerIDs: [MCPeerID], with mode: MCSessionSendDataMode) throws {
    let members = try Set(peerIDs).map(driver.member)
    guard !members.isEmpty else { throw MCError(.invalidParameter, "a message needs at least one recipient") }
    guard data.count <= Message.Delivery.reliable.maximumSize else {
      throw MCError(
        .invalidParameter, "\(data.count) bytes are too many for a message; send them as a resource")
    }
    let bytes = [UInt8](data)
    if mode == .unreliable, bytes.count <= Message.Delivery.unreliable.maximumSize {
      return driver.send(datagram: bytes, to: members.map(\.peer))
    }
    let deadline = Date(timeIntervalSinceNow: MultipeerLimits.sendWait)
    for member in members where !member.messages.waitForRoom(until: deadline) {
      throw MCError(.timedOut, "\(member.peer.name) is not taking its messages; send this one again later")
    }
    for member in members { member.messages.append(bytes) }
  }

  /// Sends the file or download at `resourceURL`. The handler is called on the delegate's queue.
  ///
  /// - Returns: The progress in bytes, whose `cancel()` stops both ends. Nil when the peer is not connected.
  @discardableResult
  open func sendResource(
    at resourceURL: URL, withName resourceName: String, toPeer peerID: MCPeerID,
    withCompletionHandler completionHandler: (((any Error)?) -> Void)? = nil
  ) -> Progress? {
    nonisolated(unsafe) let completionHandler = completionHandler
    do {
      return try driver.sendResource(at: resourceURL, named: resourceName, to: peerID) {
        completionHandler?($0)
      }
    } catch {
      driver.queue.async { completionHandler?(error) }
      return nil
    }
  }

  /// Starts a one-way stream, whose name has at most 255 bytes. Open it before writing.
  open func startStream(withName streamName: String, toPeer peerID: MCPeerID) throws -> OutputStream {
    let member = try driver.member(peerID)
    let stream = PeerOutputStream(named: streamName, to: member.peer, on: member.session)
    driver.flushAtDisconnect(stream.unsent, to: peerID)
    return stream
  }

  /// Leaves, after sending what was queued for up to two seconds. The session can then be used again.
  open func disconnect() {
    customDiscovery.forget(nil)
    driver.disconnect(forGood: false)
  }

  /// Makes the data with which `peerID` can connect, for you to pass on. It holds no secret.
  open func nearbyConnectionData(forPeer peerID: MCPeerID) async throws -> Data {
    do { return try await customDiscovery.connectionData(for: peerID, of: driver) } catch {
      throw MCError(wrapping: error)
    }
  }

  /// Makes the data with which `peerID` can connect. The handler is called on the delegate's queue.
  open func nearbyConnectionData(
    forPeer peerID: MCPeerID, withCompletionHandler completionHandler: @escaping (Data?, (any Error)?) -> Void
  ) {
    nonisolated(unsafe) let completionHandler = completionHandler
    let answer: @Sendable (Data?, (any Error)?) -> Void = { [queue = driver.queue] data, error in
      queue.async { completionHandler(data, error) }
    }
    Task { do { answer(try await nearbyConnectionData(forPeer: peerID), nil) } catch { answer(nil, error) } }
  }

  /// Connects with the data that `peerID` made for this peer. Both ends call it, within 30 seconds.
  open func connectPeer(_ peerID: MCPeerID, withNearbyConnectionData data: Data) {
    customDiscovery.connect(peerID, with: data, to: driver)
  }

  /// Gives up connecting to `peerID`, or disconnects it.
  open func cancelConnectPeer(_ peerID: MCPeerID) {
    customDiscovery.forget(peerID.id)
    driver.cancel(peerID)
  }
}
