public import Foundation
import Nearby
import NearbyTerminal
import Synchronization

/// Hears how a picker ends, on the main queue.
public protocol MCBrowserViewControllerDelegate: NSObjectProtocol {
  /// The chosen peers have answered, and the session has at least its minimum.
  func browserViewControllerDidFinish(_ browserViewController: MCBrowserViewController)
  /// The user pressed Escape, or there is no terminal.
  func browserViewControllerWasCancelled(_ browserViewController: MCBrowserViewController)
  /// Asks whether to list a peer.
  func browserViewController(
    _ browserViewController: MCBrowserViewController, shouldPresentNearbyPeer peerID: MCPeerID,
    withDiscoveryInfo info: [String: String]?
  ) -> Bool
}

extension MCBrowserViewControllerDelegate {
  /// Lists everyone.
  public func browserViewController(
    _ browserViewController: MCBrowserViewController, shouldPresentNearbyPeer peerID: MCPeerID,
    withDiscoveryInfo info: [String: String]?
  ) -> Bool { true }
}

/// A picker on the terminal that invites the chosen peers. It is no view controller: show it with ``present()``.
open class MCBrowserViewController: NSObject, MCNearbyServiceBrowserDelegate, @unchecked Sendable {
  /// What finds the peers. If it has a delegate of its own, that must pass found and lost peers on to this.
  public let browser: MCNearbyServiceBrowser?
  /// The session that the chosen peers join.
  public let session: MCSession
  /// The fewest peers wanted, the local one included. Set it before presenting.
  open var minimumNumberOfPeers: Int = kMCSessionMinimumNumberOfPeers
  /// The most peers wanted, the local one included. Set it before presenting.
  open var maximumNumberOfPeers: Int = kMCSessionMaximumNumberOfPeers

  private let weakDelegate: Weak<any MCBrowserViewControllerDelegate> = Weak()
  private let showing: StoppableTask = StoppableTask()
  private let list: Mutex<(peers: [MCPeerID], picker: AsyncStream<[PickerItem<MCPeerID>]>.Continuation?)> =
    Mutex(
      ([], nil))

  /// Makes a picker with a browser of its own.
  public convenience init(serviceType: String, session: MCSession) {
    self.init(
      browser: MCNearbyServiceBrowser(peer: session.myPeerID, serviceType: serviceType), session: session)
  }

  /// Makes a picker, which becomes the browser's delegate unless that has one.
  public init(browser: MCNearbyServiceBrowser, session: MCSession) {
    self.browser = browser
    self.session = session
    super.init()
    if browser.delegate == nil { browser.delegate = self }
  }

  /// Who hears how it ends.
  open weak var delegate: (any MCBrowserViewControllerDelegate)? {
    get { weakDelegate.value }
    set { weakDelegate.value = newValue }
  }

  /// Browses and shows the picker, again and again until enough peers have joined. Keep a reference meanwhile.
  open func present() {
    let most = min(max(maximumNumberOfPeers, kMCSessionMinimumNumberOfPeers), kMCSessionMaximumNumberOfPeers)
    let fewest = min(max(minimumNumberOfPeers, kMCSessionMinimumNumberOfPeers), most)
    browser?.startBrowsingForPeers()
    showing.start { [weak self, driver = session.driver] in
      repeat {
        let room = most - 1 - driver.members.count
        guard room > 0, let lists = self?.makeLists() else { break }
        let chosen = try await Console.shared.pick(Picker(title: "Invite", maximum: room), from: lists)
        for (peerID, invitation) in zip(chosen, chosen.compactMap { self?.invite($0) }) {
          if case .failure(let error) = await invitation.result {
            Console.shared.log("\(peerID.displayName) did not join: \(error.localizedDescription)")
          }
        }
        try await driver.catchUp()
      } while driver.members.count + 1 < fewest
      await unlessStopped { [self] in self?.end { $0.browserViewControllerDidFinish($1) } }
    } onFailure: { [weak self] _ in
      self?.end { $0.browserViewControllerWasCancelled($1) }
    }
  }

  /// Takes the picker down and stops browsing.
  open func dismiss(animated flag: Bool, completion: (() -> Void)? = nil) {
    showing.stop()
    browser?.stopBrowsingForPeers()
    list.withLock { $0 = ([], nil) }
    completion?()
  }

  /// Lists a peer, if the delegate agrees.
  open func browser(
    _ browser: MCNearbyServiceBrowser, foundPeer peerID: MCPeerID, withDiscoveryInfo info: [String: String]?
  ) {
    if delegate?.browserViewController(self, shouldPresentNearbyPeer: peerID, withDiscoveryInfo: info)
      != false
    {
      changeList { $0.append(peerID) }
    }
  }

  /// Takes a peer off the list.
  open func browser(_ browser: MCNearbyServiceBrowser, lostPeer peerID: MCPeerID) {
    changeList { $0.removeAll { $0 == peerID } }
  }

  /// Says why on standard error, and ends as cancelled.
  open func browser(_ browser: MCNearbyServiceBrowser, didNotStartBrowsingForPeers error: any Error) {
    Console.shared.log("cannot browse: \(error.localizedDescription)")
    end { $0.browserViewControllerWasCancelled($1) }
  }

  private func end(_ tell: (any MCBrowserViewControllerDelegate, MCBrowserViewController) -> Void) {
    dismiss(animated: false)
    if let delegate { tell(delegate, self) }
  }

  private func invite(_ peerID: MCPeerID) -> Task<Void, any Error> {
    session.driver.invite(peerID, at: browser?.destination(of: peerID), context: nil, timeout: 0) {
      Console.shared.log("Waiting for \($0.peer.name, .bold), code \($0.code, .accent)")
    }
  }

  private func makeLists() -> AsyncStream<[PickerItem<MCPeerID>]> {
    let (lists, picker) = AsyncStream<[PickerItem<MCPeerID>]>.makeStream(bufferingPolicy: .bufferingNewest(1))
    list.withLock { $0.picker = picker }
    changeList { _ in }
    return lists
  }

  private func changeList(_ change: (inout [MCPeerID]) -> Void) {
    let connected = session.connectedPeers
    list.withLock { list in
      change(&list.peers)
      list.picker?.yield(
        list.peers.filter { !connected.contains($0) }.map {
          PickerItem(
            $0, id: "\($0.id)", title: TerminalText($0.displayName), detail: TerminalText($0.id.short))
        })
    }
  }
}
