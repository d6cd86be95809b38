public import Foundation
import Nearby
import NearbyTerminal

/// Hears when an assistant's question comes and goes, on the main queue.
public protocol MCAdvertiserAssistantDelegate: NSObjectProtocol {
  /// The question is about to show.
  func advertiserAssistantWillPresentInvitation(_ advertiserAssistant: MCAdvertiserAssistant)
  /// The question has been answered or withdrawn.
  func advertiserAssistantDidDismissInvitation(_ advertiserAssistant: MCAdvertiserAssistant)
}

extension MCAdvertiserAssistantDelegate {
  /// Does nothing.
  public func advertiserAssistantWillPresentInvitation(_ advertiserAssistant: MCAdvertiserAssistant) {}
  /// Does nothing.
  public func advertiserAssistantDidDismissInvitation(_ advertiserAssistant: MCAdvertiserAssistant) {}
}

/// Advertises a session's peer, and asks on the terminal about each invitation. With no terminal it declines.
open class MCAdvertiserAssistant: NSObject, @unchecked Sendable {
  /// The session that inviters join.
  public let session: MCSession
  /// What browsers see beside the name.
  public let discoveryInfo: [String: String]?
  /// The kind of program, as it was given.
  public let serviceType: String

  private let weakDelegate: Weak<any MCAdvertiserAssistantDelegate> = Weak()
  private let advertisement: Advertisement = Advertisement()

  /// Makes an assistant. Bad arguments are reported on standard error when it starts.
  public init(serviceType: String, discoveryInfo info: [String: String]?, session: MCSession) {
    self.serviceType = serviceType
    self.session = session
    discoveryInfo = info
  }

  /// Who hears of the questions.
  open weak var delegate: (any MCAdvertiserAssistantDelegate)? {
    get { weakDelegate.value }
    set { weakDelegate.value = newValue }
  }

  /// Starts advertising.
  open func start() {
    advertisement.start(session.myPeerID, info: discoveryInfo, serviceType: serviceType) {
      [weak self, driver = session.driver] advertiser in
      for await invitation in advertiser.invitations {
        await unlessStopped { [self] in
          if let self { self.delegate?.advertiserAssistantWillPresentInvitation(self) }
        }
        do { try await Console.shared.answer(invitation, into: driver.session) } catch {
          invitation.decline()
        }
        await MainActor.run { [self] in
          if let self { self.delegate?.advertiserAssistantDidDismissInvitation(self) }
        }
      }
    } onFailure: {
      Console.shared.log("cannot advertise: \($0.description)")
    }
  }

  /// Stops advertising, and takes down the question.
  open func stop() { advertisement.stop() }
}
