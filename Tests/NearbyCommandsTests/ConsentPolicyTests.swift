import Nearby
import Testing

@testable import NearbyCommands

@Suite struct ConsentPolicyTests {
  private typealias Case = ConsentPolicy.Case
  private let stranger: Case = Case(sender: deviceID(1))
  private let friend: Case = Case(sender: deviceID(2), isTrusted: true)

  @Test func strangersAreAskedAboutUnlessAnOptionDecides() {
    #expect(ConsentPolicy().decide(stranger) == .ask(otherwise: .nobodyToAsk))
    #expect(ConsentPolicy(strangers: .accept).decide(stranger) == .accept)
    #expect(ConsentPolicy(strangers: .decline).decide(stranger) == .decline(.notTrusted))
    #expect(ConsentPolicy(strangers: .decline).decide(friend) == .accept)
  }

  @Test func fromAdmitsThatSenderAndNoOther() {
    let policy = ConsentPolicy(strangers: .accept, onlyFrom: [deviceID(1)])
    #expect(policy.decide(stranger) == .accept)
    #expect(policy.decide(friend) == .decline(.notTheExpectedSender))
    #expect(policy.decide(Case(sender: nil)) == .decline(.notTheExpectedSender))
  }

  @Test func aSenderWithoutAKeyIsNeverTrusted() {
    #expect(ConsentPolicy().decide(Case(sender: nil, isTrusted: true)) == .ask(otherwise: .nobodyToAsk))
  }

  @Test func anUpdateNeedsMoreThanYes() {
    let update = Case(sender: deviceID(1), replacesFiles: true)
    #expect(ConsentPolicy(strangers: .accept).decide(update) == .ask(otherwise: .updateNeedsTrust))
    #expect(ConsentPolicy(strangers: .accept, overwrites: true).decide(update) == .accept)
    #expect(
      ConsentPolicy().decide(Case(sender: deviceID(2), isTrusted: true, replacesFiles: true)) == .accept)
  }

  @Test func limitsHoldForTrustedSendersToo() {
    let policy = ConsentPolicy(maximumBytes: 10, writesToStandardOutput: true)
    var offer = friend
    offer.bytes = 10
    #expect(policy.decide(offer) == .accept)
    offer.fitsStandardOutput = false
    #expect(policy.decide(offer) == .decline(.notOneFile))
    offer.bytes = 11
    #expect(policy.decide(offer) == .decline(.tooLarge(limit: 10)))
  }
}
