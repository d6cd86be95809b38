import Nearby
import NearbyTransfer
import Testing

@testable import NearbyService

@Suite struct ConsentPolicyTests {
  private let stranger: RemoteDevice = RemoteDevice(name: "a", id: deviceID(1))
  private let friend: RemoteDevice = RemoteDevice(KnownDevice(id: deviceID(2), isTrusted: true))

  private func offer(_ intent: Offer.Intent = .save, files: Int = 1, bytes: UInt64 = 1) throws -> Offer {
    var offer = Offer()
    (offer.names, offer.intent, offer.fileCount, offer.byteCount) = (
      [try FileName("f")], intent, files, bytes
    )
    return offer
  }

  private func policy(
    _ strangers: Receiver.StrangerPolicy = .ask, _ change: (inout Receiver.Options) -> Void = { _ in }
  )
    -> ConsentPolicy
  {
    var options = Receiver.Options()
    options.strangers = strangers
    change(&options)
    return ConsentPolicy(options: options)
  }

  @Test func strangersAreAskedAboutUnlessAnOptionDecides() throws {
    #expect(try policy().decide(offer(), from: stranger) == .ask(otherwise: .nobodyToAsk))
    #expect(try policy(.accept).decide(offer(), from: stranger) == .accept(.options))
    #expect(try policy(.decline).decide(offer(), from: stranger) == .decline(.notTrusted))
    #expect(try policy(.decline).decide(offer(), from: friend) == .accept(.trust))
  }

  @Test(arguments: [Offer.Intent.mirror, .preview])
  func aMirrorNeedsAYesOrBothTrustAndItsOption(intent: Offer.Intent) throws {
    let (offer, asking) = (try offer(intent), ConsentPolicy.Decision.ask(otherwise: .notAllowed(intent)))
    let allowing = policy(.accept) { $0.allowsMirrors = true }
    #expect(allowing.decide(offer, from: friend) == .accept(.trust))
    #expect(
      allowing.decide(offer, from: stranger) == asking && policy().decide(offer, from: friend) == asking)
    #expect(policy().refusal(of: offer, given: .accept(allowing: .update)) == .notAllowed(intent))
    #expect(policy().refusal(of: offer, given: .accept(allowing: intent)) == nil)
  }

  @Test func fromAdmitsThatSenderAndNoOther() throws {
    let policy = policy(.accept) { $0.onlyFrom = [deviceID(1)] }
    #expect(try policy.decide(offer(), from: stranger) == .accept(.options))
    #expect(try policy.decide(offer(), from: friend) == .decline(.notTheExpectedSender))
    #expect(try policy.decide(offer(), from: phone("a", id: nil)) == .decline(.notTheExpectedSender))
  }

  @Test func aSenderWithoutAKeyIsNeverTrusted() throws {
    let known = KnownDevices(entries: [KnownDevice(id: deviceID(2), name: "a", isTrusted: true)])
    #expect(
      try policy().decide(offer(), from: known.recognising(phone("a", id: nil)))
        == .ask(otherwise: .nobodyToAsk))
  }

  @Test func anUpdateNeedsMoreThanYes() throws {
    let update = try offer(.update)
    #expect(policy(.accept).decide(update, from: stranger) == .ask(otherwise: .notAllowed(.update)))
    #expect(
      policy(.accept) { $0.inbox.conflictPolicy = .overwrite }.decide(update, from: stranger)
        == .accept(.options))
    #expect(policy().decide(update, from: friend) == .accept(.trust))
  }

  @Test func anArchiveIsRefusedAsAnArchive() throws {
    var archive = try offer()
    archive.features = .archive
    #expect(policy(.accept).decide(archive, from: stranger) == .ask(otherwise: .archiveNotAllowed))
    #expect(policy().refusal(of: archive, given: .accept) == .archiveNotAllowed)
    #expect(policy().refusal(of: archive, given: .accept(allowing: archive.permission)) == nil)
  }

  @Test(arguments: [Offer.Intent.update, .check])
  func aYesCoversOnlyTheIntentThatItNames(intent: Offer.Intent) throws {
    let offer = try offer(intent)
    #expect(policy().refusal(of: offer, given: .accept) == .notAllowed(intent))
    #expect(policy().refusal(of: offer, given: .accept(allowing: intent)) == nil)
    #expect(policy { $0.strangerIntents = [intent] }.refusal(of: offer, given: .accept) == nil)
    #expect(policy().refusal(of: offer, given: .decline) == .byUser)
  }

  @Test func replacingIsKnownByThePolicyAsWellAsTheIntent() throws {
    let cases: [(Inbox.ConflictPolicy, [Offer.Intent])] = [
      (.rename, [.update]), (.overwrite, [.save, .update]), (.skip, []),
    ]
    for (conflicts, replacing) in cases {
      let policy = policy { $0.inbox.conflictPolicy = conflicts }
      #expect(try [.save, .update, .check].filter { try policy.replacesFiles(offer($0)) } == replacing)
    }
  }

  @Test func limitsHoldForTrustedSendersToo() throws {
    var policy = policy { $0.sizeLimit = 10 }
    #expect(try policy.decide(offer(.check, bytes: 11), from: friend) == .accept(.trust))
    policy.writesToSink = true
    #expect(try policy.decide(offer(bytes: 10), from: friend) == .accept(.trust))
    #expect(try policy.decide(offer(files: 2, bytes: 10), from: friend) == .decline(.notOneFile))
    #expect(try policy.decide(offer(files: 2, bytes: 11), from: friend) == .decline(.tooLarge(limit: 10)))
  }
}
